from playwright.sync_api import expect

from tests.console.browsing import card, press
from tests.hands.drawn import hand_joints, hand_picture

RESULTS = {"paper": "You win", "rock": "The computer wins", "scissors": "A draw"}


def test_five_rounds_are_played_scored_and_checked(visit, film):
    film(hand_picture(hand_joints("vee"), (640, 360), (320, 270)))
    page = visit("play")
    press(page, "Start a game")
    expect(page.get_by_role("button", name="Play again")).to_be_focused()
    board = card(page, "The game")
    moves = [text.split()[-1] for text in board.locator("li p").all_text_contents()]
    assert len(moves) == 5
    expect(board.get_by_role("listitem")).to_have_text(
        [f"{n}Scissors against {m}Seal checked{RESULTS[m]}" for n, m in enumerate(moves, 1)]
    )
    expect(board.locator(".score")).to_have_text(f"{moves.count('paper')} : {moves.count('rock')}")
