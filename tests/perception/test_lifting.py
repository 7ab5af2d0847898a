import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.angles import tracks_in
from kinesia.formats.angles import ANGLE_NAMES, joint_angles
from kinesia.formats.keypoints import Keypoints
from kinesia.formats.skeletons import BLAZEPOSE33
from kinesia_workers.perception.bodies.lifting import with_corrected_depth

KNEES = [ANGLE_NAMES.index(f"{side}_knee") for side in ("left", "right")]


def facing(bend, misread=0):
    """Someone who faces the camera with bent knees. Their depth says `misread` degrees more."""
    half, read = np.radians([bend / 2, (bend + misread) / 2])
    leg, forwards = 80 * np.cos(half), 80 * np.cos(half) * np.tan(read)
    at = {"shoulder": (34, -100, 0), "elbow": (42, -45, 0), "wrist": (45, 3, -10)}
    at |= {"hip": (20, 0, 0), "knee": (21, leg, -forwards), "ankle": (22, 2 * leg, 0)}
    at |= {"heel": (21, 2 * leg + 8, 5), "foot_index": (28, 2 * leg + 16, -28)}
    points = [
        np.multiply(at.get(part, (0, -130, -15)), (-1 if side == "right" else 1, 1, 1))
        for side, _, part in (joint.partition("_") for joint in BLAZEPOSE33.joints)
    ]
    return Keypoints.of(BLAZEPOSE33, np.array(points) + np.array([300, 300, 0]))


@pytest.mark.parametrize("misread", [0, 15, 25])
def test_straight_knees_read_straight_although_their_depth_bends_them(misread):
    assert (joint_angles(with_corrected_depth(facing(0, misread)))[KNEES] >= 170).all()


@pytest.mark.parametrize("bend", [60, 90, 120])
def test_bent_knees_stay_bent_although_they_look_straight(bend):
    knees = joint_angles(with_corrected_depth(facing(bend)))[KNEES]
    assert knees == pytest.approx([180 - bend] * 2, abs=12)


@given(seed=st.integers(0, 1000), scale=st.floats(0.1, 20))
def test_only_depth_changes_and_it_is_the_same_at_any_size(seed, scale):
    random = np.random.default_rng(seed)
    points = facing(40).points + random.normal(0, 8, (33, 3))
    body = Keypoints.of(BLAZEPOSE33, points, random.random(33) ** 0.5)
    corrected = with_corrected_depth(body)
    assert (corrected.xy == body.xy).all()
    scaled = with_corrected_depth(Keypoints.of(BLAZEPOSE33, scale * points, body.scores))
    np.testing.assert_allclose(scaled.points / scale, corrected.points, atol=0.05)


def test_a_bent_elbow_keeps_its_angle():
    body, elbow = facing(0), ANGLE_NAMES.index("left_elbow")
    body.points[BLAZEPOSE33.index["left_wrist"]] = body.joint("left_elbow") + np.array([3, 9, -48])
    assert joint_angles(with_corrected_depth(body))[elbow] == pytest.approx(
        joint_angles(body)[elbow], abs=0.01
    )


def test_guessed_joints_keep_their_depth():
    body = facing(0, 25)
    body.scores[:] = 0.1
    assert (with_corrected_depth(body).points == body.points).all()


def test_a_lifters_locked_knees_are_straight_and_his_dip_is_bent(client, test_data):
    [lifter] = tracks_in(client, test_data / "videos/one_person/clean_and_jerk.mp4", "fast")
    times, knees = lifter[:, 0], lifter[:, 1:][:, KNEES]
    assert (np.median(knees[(times > 1.5) & (times < 4.2)], axis=0) >= 170).all()
    assert knees[(times > 4.4) & (times < 5.1)].min() < 125
