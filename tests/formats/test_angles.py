import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinesia.formats.angles import ANGLE_NAMES, joint_angles
from kinesia.formats.keypoints import Keypoints
from kinesia.formats.skeletons import BLAZEPOSE33, BODY25, COCO17, HALPE26, KINECT20


def side_on(lean=0, shin=0):
    """Someone whose flat feet point right, with the trunk and the shins leaning forwards."""
    trunk, lower_leg = (np.array([np.sin(a), -np.cos(a), 0]) for a in np.radians([lean, shin]))
    ankle = np.array([500, 900, 0])
    hip = (knee := ankle + 200 * lower_leg) - (0, 200, 0)
    at = {"ankle": ankle, "knee": knee, "hip": hip, "shoulder": hip + 250 * trunk}
    at |= {"heel": (480, 930, 0), "foot_index": (590, 930, 0)}
    points = [at.get(joint.partition("_")[2], [np.nan] * 3) for joint in BLAZEPOSE33.joints]
    return Keypoints.of(BLAZEPOSE33, np.array(points))


def named(body):
    return dict(zip(ANGLE_NAMES, joint_angles(body), strict=True))


@given(
    lean=st.integers(0, 180),
    shin=st.integers(-40, 40),
    layout=st.sampled_from([BLAZEPOSE33, BODY25, HALPE26]),
    turn=st.floats(0, 6.3),
)
def test_the_ankle_and_the_lean_from_any_side(lean, shin, layout, turn):
    body = side_on(lean, shin).to(layout)
    x, y, _ = body.points.T
    angles = named(Keypoints.of(layout, np.column_stack([x * np.cos(turn), y, x * np.sin(turn)])))
    found = [angles[name] for name in ("left_ankle", "right_ankle", "trunk_lean")]
    assert found == pytest.approx([90 - shin, 90 - shin, lean], abs=0.1)


def test_a_sensors_trunk_leans_from_its_own_up_and_its_feet_run_from_the_ankles():
    points = side_on(lean=30).to(KINECT20).points * (1, -1, 1)
    angles = named(Keypoints.of(KINECT20, points, space="world"))
    assert angles["trunk_lean"] == pytest.approx(30, abs=0.1)
    assert angles["left_ankle"] == pytest.approx(90 + np.degrees(np.arctan(30 / 90)), abs=0.1)


def test_one_side_gives_the_lean_but_a_guessed_heel_or_no_foot_gives_no_ankle():
    body = side_on(lean=30)
    body.scores[[BLAZEPOSE33.index[joint] for joint in ("right_hip", "left_heel")]] = 0.1
    assert named(body)["trunk_lean"] == pytest.approx(30, abs=0.1)
    assert np.isnan([named(body)["left_ankle"], named(body.to(COCO17))["right_ankle"]]).all()


def test_the_posture_route_measures_the_feet_that_it_is_sent(client):
    body = side_on(lean=20, shin=15).to(HALPE26)
    rows = np.column_stack([np.nan_to_num(body.xy), body.scores])
    [person] = client.posture([rows.tolist()], skeleton="halpe26").people
    assert (person.angles["left_ankle"], person.angles["trunk_lean"]) == (75, 20)
