"""Floors on public data, a little under the published figures."""

from functools import partial

from benchmarks import face_accuracy as scoring
from benchmarks.lfw import is_held_out, person


def test_group_photos(client, test_data):
    folder = test_data / "group_faces"
    parts = [scoring.score_groups(client, folder / f"{p}.xml") for p in ("training", "testing")]
    labelled, found, false = map(sum, zip(*parts, strict=True))
    assert labelled == 43
    assert found >= 41
    assert false <= 2


def test_verification(client, test_data):
    pairs = scoring.read_pairs(test_data / "lfw")[::6]
    assert sum(scoring.each(partial(scoring.is_verified, client), pairs)) >= 0.97 * len(pairs)


def test_the_enrolled_are_named_and_strangers_are_not(client, identities, test_data):
    lfw = test_data / "lfw"
    known = [photo for photo in scoring.enrol_known(client, lfw) if is_held_out(photo)]
    strangers = [photo for photo in scoring.listed(lfw, "strangers.txt") if is_held_out(photo)]
    name = partial(scoring.name_in, client)
    right = [
        told == person(photo) for photo, told in zip(known, scoring.each(name, known), strict=True)
    ]
    assert sum(right) >= 0.94 * len(right)
    assert sum(map(bool, scoring.each(name, strangers))) <= 1
