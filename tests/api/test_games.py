import hashlib

import pytest

from kinesia.games import advance, describe_game, new_play
from kinesia_client import NotFoundError


def show(play, *signs):
    """Each sign for half a second."""
    for sign in signs:
        advance(play, [sign], (play.time or 0) + 0.5)
    return describe_game("game", play)


def test_five_rounds_against_moves_that_were_fixed_beforehand():
    play = new_play()
    rounds = [
        ("fist", "scissors", "player"),
        ("stop_inverted", "rock", "player"),
        ("peace_inverted", "rock", "computer"),
        ("palm", "paper", "draw"),
        ("peace", "paper", "player"),
    ]
    for sign, play.computer, winner in rounds:
        promised = show(play, *[None] * 4).commitment
        game = show(play, *[sign] * 7)
        last = game.rounds[-1]
        assert last.winner == winner
        assert hashlib.sha256(f"{last.computer}:{last.nonce}".encode()).hexdigest() == promised
    assert (game.state, game.winner) == ("finished", "player")
    assert (game.score.player, game.score.computer) == (3, 1)
    assert show(play, *["fist"] * 20).rounds == game.rounds[:5]


def test_the_majority_decides_with_the_signs_of_one_move_counted_together():
    play = new_play()
    assert show(play, "rock", None, "like").state == "waiting"
    game = show(play, "fist", "palm", "stop", "fist", "stop_inverted", "palm")
    assert (game.state, game.seconds_left, game.rounds) == ("playing", 0.5, [])
    game = show(play, "fist")
    assert (game.state, game.rounds[0].player) == ("resting", "paper")


@pytest.mark.parametrize("signs", [["fist"] + [None] * 6, ["fist", "palm"] * 3 + [None]])
def test_a_round_with_no_clear_move_is_played_again(signs):
    play = new_play()
    before = describe_game("game", play)
    assert show(play, *signs) == before


def test_a_game_is_read_from_its_stream_and_keeps_its_secret(client, http, photo):
    with client.games.start() as stream:
        reply = http.post(f"/v1/streams/{stream.id}/frames", content=photo)
        assert reply.json()["game"]["commitment"] == client.games.get(stream.id).commitment
        assert "nonce" not in reply.text
        assert http.delete(f"/v1/games/{stream.id}").status_code == 204
    with client.streams.open() as stream, pytest.raises(NotFoundError, match="not a game"):
        client.games.get(stream.id)


def test_a_whole_game_from_photos_of_a_hand(client, test_data):
    photos = sorted((test_data / "hagrid_crops" / "peace").iterdir())
    photo = next(p for p in photos if [h.gesture.label for h in client.hands(p).hands] == ["peace"])
    with client.games.start() as stream:
        game = [stream.send(photo, time=second).game for second in range(26)][-1]
    assert game.state == "finished"
    assert [played.player for played in game.rounds] == ["scissors"] * 5
