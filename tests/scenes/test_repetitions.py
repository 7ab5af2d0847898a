from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.repetitions import TRUTH, counts
from kinesia.contracts.streams import Exercise
from kinesia.formats.keypoints import Keypoints
from kinesia.formats.skeletons import COCO17
from kinesia_workers.scenes.tracking.exercises import EXERCISES
from kinesia_workers.scenes.tracking.repetitions import Counting, RepetitionCounter
from tests.footage import dips, side_view, squats


def count(frames, exercise="auto", fps=30):
    counter = RepetitionCounter(exercise, Counting(), track=1)
    bodies = Keypoints.of(COCO17, np.asarray(frames))
    return counter.follow(bodies, np.arange(len(bodies)) / fps) + counter.finish()


def test_every_exercise_in_the_contract_is_known():
    assert {*get_args(Exercise)} == {*EXERCISES}


def test_a_repetition_has_its_range_and_tempo():
    first, second = count(squats(2, low=80, down=2, up=1), "squat")
    assert (first.label, first.count, second.count) == ("squat", 1, 2)
    assert (first.min_angle, first.max_angle) == pytest.approx((80, 175), abs=2)
    assert (first.down_seconds, first.up_seconds) == pytest.approx((2, 1), rel=0.12)
    assert second.start - first.start == pytest.approx(3.5, abs=0.1)


@given(
    total=st.integers(0, 6),
    low=st.integers(50, 105),
    seconds=st.floats(0.4, 3),
    rest=st.sampled_from([0, 0.1, 3]),
    fps=st.sampled_from([10, 15, 30, 60]),
    noise=st.floats(0, 2),
)
def test_squats_are_counted_at_any_depth_pace_and_rate(total, low, seconds, rest, fps, noise):
    frames = [side_view()] * 3 + [*squats(total, low, down=seconds, up=seconds, rest=rest, fps=fps)]
    jitter = np.random.default_rng(0).normal(0, noise, np.shape(frames))
    assert len(count(frames + jitter, fps=fps)) == total


def test_one_cycle_of_the_body_counts_once():
    both = [side_view((a, a), (a - 20, a - 20)) for a in dips(3, 60)]
    assert [event.label for event in count(both)] == ["knee"] * 3
    curls = [side_view(elbows=(a, a)) for a in dips(3, 40)]
    assert [event.label for event in count(curls)] == ["elbow"] * 3
    assert not count(curls, "squat")
    assert not count(both, "none")


def test_alternating_curls_count_for_each_arm():
    angles = dips(3, 40, down=1, up=1, rest=0)
    left, right = np.pad(angles, (0, 30), "edge"), np.pad(angles, (30, 0), "edge")
    events = count([side_view(elbows=pair) for pair in zip(left, right, strict=True)], "arm_curl")
    assert [event.joint for event in events] == ["left_elbow", "right_elbow"] * 3


def test_a_lifted_knee_counts_only_when_that_joint_is_asked_for():
    frames = [side_view(knees=(angle, 178)) for angle in dips(2, 90)]
    assert [len(count(frames, name)) for name in ("auto", "left_knee", "right_knee")] == [0, 2, 0]


def test_sitting_for_a_while_is_no_repetition():
    down_and_up = squats(1, down=1, up=1)
    assert not count([*down_and_up[:45], *[down_and_up[45]] * 900, *down_and_up[45:]])


def test_the_counts_of_people_that_it_was_not_tuned_on(client, test_data):
    found = counts(client, test_data)
    exact = [
        n == TRUTH[label] for (label, _), clips in found.items() for n in clips if TRUTH[label]
    ]
    assert np.mean(exact) >= 0.9
    assert not any(n for (label, _), clips in found.items() for n in clips if label == "walk")
