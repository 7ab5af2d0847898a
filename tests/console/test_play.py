from playwright.sync_api import expect

from tests.console.browsing import OUTAGE, PHONE, card, press
from tests.hands.drawn import hand_joints, hand_picture

RESULTS = {"paper": "You win", "rock": "The computer wins", "scissors": "A draw"}


def test_a_game_fits_a_phone_outlasts_outages_and_can_be_given_up(visit, network, film):
    film(hand_picture(hand_joints("vee"), (640, 360), (320, 270)))
    page = visit("play", url=network.url, refusals=[OUTAGE], **PHONE)
    with page.expect_websocket() as first:
        press(page, "Start a game")
    call, rounds = page.locator(".call"), page.get_by_text("Seal checked")
    expect(rounds.first).to_be_attached()
    for part in (call, page.locator(".score"), page.locator("video")):
        expect(part).to_be_in_viewport(ratio=1)

    with page.expect_websocket() as second, network.cut():
        expect(call).to_contain_text("Paused")
        played = rounds.count()
    assert second.value.url.partition("?")[0] == first.value.url.partition("?")[0]
    expect(call).to_contain_text("Hold it")
    assert rounds.count() >= played > 0

    press(page, "Give up")
    expect(call).to_have_text("You gave up")


def test_five_rounds_are_played_scored_and_checked(visit, film):
    film(hand_picture(hand_joints("vee"), (640, 360), (320, 270)))
    page = visit("play")
    press(page, "Start a game")
    expect(page.get_by_role("button", name="Play again")).to_be_focused()
    board = card(page, "The game")
    moves = [text.split()[-1] for text in board.locator("li p").all_text_contents()]
    assert len(moves) == 5
    expect(board.get_by_role("listitem").filter(has_text="against")).to_have_text(
        [f"{n}Scissors against {m}Seal checked{RESULTS[m]}" for n, m in enumerate(moves, 1)]
    )
    expect(board.locator(".score")).to_have_text(f"{moves.count('paper')} : {moves.count('rock')}")
