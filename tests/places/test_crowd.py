from itertools import count

import numpy as np
import pytest

from kinesia.contracts.faces import NamedIdentity
from kinesia.places.crowd import Crowd, View
from kinesia.places.estimates import Estimate

ADA = NamedIdentity("ada", "Ada")


class Room:
    def __init__(self):
        self.crowd, self.tracks = Crowd(), count(1)

    def see(self, time, camera, *people, room=None):
        """Each person is a track, x and y; and, if their face was compared, an id or None."""
        views = [
            View(track, room, Estimate(x, y).doubted(0.07), time, *who, *[time] * len(who))
            for track, x, y, *who in people
        ]
        self.crowd.expire(time)
        self.crowd.observe(camera, views, time, self.tracks.__next__)
        return self.crowd.people({"ada": ADA})


@pytest.fixture
def room():
    return Room()


def test_two_who_pass_each_other_keep_their_dots_under_three_cameras(room):
    random = np.random.default_rng(0)
    for step in range(120):
        along = step / 30 * 1.5
        ada, stranger = np.array([[along, 0], [6 - along, 0.6]]) + random.normal(0, 0.05, (2, 2))
        people = room.see(step / 30, "abc"[step % 3], (1, *ada, "ada"), (2, *stranger, None))
        assert [(person.track, person.identity) for person in people] == [(1, ADA), (2, None)]
    assert [person.moved for person in people] == pytest.approx([6, 6], abs=0.5)
    assert [(person.heading + 90) % 360 for person in people] == pytest.approx([90, 270], abs=25)


def test_noise_is_not_movement(room):
    for step, (x, y) in enumerate(np.random.default_rng(0).normal(0, 0.05, (600, 2))):
        [person] = room.see(step / 10, "a", (1, x, y))
    assert (person.moved, person.heading) == (0, None)


def test_people_leave_after_one_and_a_half_seconds(room):
    room.see(0, "a", (1, 0, 0))
    assert len(room.see(1.4, "a")) == 1
    assert room.see(1.5, "a") == []


def test_a_cameras_two_tracks_are_two_people_however_close(room):
    room.see(0, "a", (1, 0, 0), (2, 0.1, 0))
    assert len(room.see(0.1, "a", (1, 0, 0))) == 2


def test_a_wall_keeps_people_apart(room):
    room.see(0, "a", (1, 0, 0), room="lab")
    assert [person.room for person in room.see(0, "b", (1, 0, 0), room="hall")] == ["lab", "hall"]


def test_views_that_drift_apart_become_two_people(room):
    for step in range(20):
        room.see(step / 10, "a", (1, 0, 0))
        people = room.see(step / 10, "b", (1, step / 10, 0))
        assert step > 3 or len(people) == 1
    assert [person.cameras for person in people] == [["a"], ["b"]]


def test_a_name_joins_cameras_that_disagree_and_is_never_on_two_dots(room):
    room.see(0, "a", (1, 0, 0, "ada"))
    assert len(room.see(0, "b", (1, 1.2, 0, "ada"))) == 1
    assert [person.identity for person in room.see(0, "c", (1, 9, 0, "ada"))] == [ADA, None]


def test_a_name_outlasts_a_turned_head_for_ten_seconds(room):
    room.see(0, "a", (1, 0, 0, "ada"))
    names = [room.see(second, "a", (1, 0, 0))[0].identity for second in range(1, 12)]
    assert names == [ADA] * 9 + [None] * 2


@pytest.mark.parametrize("successor", [(2, 0, 0), (1, 0, 0, None), (1, 4, 0)])
def test_a_name_does_not_pass_to_whoever_comes_next(room, successor):
    room.see(0, "a", (1, 0, 0, "ada"))
    assert [person.identity for person in room.see(0.1, "a", successor)] == [None]
