import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from kinesia.formats.angles import ANGLE_NAMES, joint_angles
from kinesia.formats.keypoints import Keypoints
from kinesia.formats.skeletons import BLAZEPOSE33, COCO17, OPENPOSE18, SKELETONS

layouts = st.sampled_from([layout for layout in SKELETONS.values() if layout.name != "hand21"])
seeds = st.integers(0, 2**32 - 1)


def random_body(layout, seed):
    return Keypoints.of(layout, np.random.default_rng(seed).uniform(0, 500, (len(layout), 3)))


@pytest.mark.parametrize("layout", SKELETONS.values(), ids=SKELETONS)
def test_a_layout_is_whole(layout):
    assert layout.name.endswith(str(len(set(layout.joints))))
    assert {joint for bone in layout.bones for joint in bone} == set(layout.joints)
    assert [layout.mirror[twin] for twin in layout.mirror] == list(range(len(layout)))


@given(source=layouts, target=layouts, seed=seeds)
def test_conversion_keeps_shared_joints_and_angles(source, target, seed):
    body = random_body(source, seed)
    converted = body.to(target)
    for name in set(source.joints) & set(target.joints):
        assert (converted.joint(name) == body.joint(name)).all()
    # Not every layout has heels or toes, so an ankle's angle may be lost.
    kept = ["ankle" not in name for name in ANGLE_NAMES]
    assert np.allclose(joint_angles(converted)[..., kept], joint_angles(body)[..., kept])


def test_a_neck_lies_between_the_shoulders_unless_one_is_unknown():
    points = np.zeros((2, 17, 2))
    points[:, 5], points[:, 6] = (10, 20), [(30, 40), (np.nan, np.nan)]
    converted = Keypoints.of(COCO17, points).to(OPENPOSE18)
    assert converted.joint("neck")[0, :2].tolist() == [20, 30]
    assert np.isnan(converted.joint("neck")[1]).all()
    assert converted.scores[:, 1].tolist() == [1, 0]


@given(seed=seeds, scale=st.floats(0.01, 100))
def test_the_angles_at_joints_do_not_depend_on_the_view(seed, scale):
    body = random_body(BLAZEPOSE33, seed)
    moved = Keypoints.of(BLAZEPOSE33, Rotation.random(rng=seed).apply(body.points) * scale + 7)
    assert np.allclose(joint_angles(moved)[:-1], joint_angles(body)[:-1], atol=0.1)


def test_a_right_angle_and_an_unseen_one():
    points, scores = np.zeros((17, 2)), np.zeros(17)
    leg = [COCO17.index[f"left_{joint}"] for joint in ("hip", "knee", "ankle")]
    points[leg], scores[leg] = [(400, 1000), (600, 1200), (400, 1400)], 1
    angles = dict(zip(ANGLE_NAMES, joint_angles(Keypoints.of(COCO17, points, scores)), strict=True))
    assert angles["left_knee"] == pytest.approx(90)
    assert np.isnan(angles["left_hip"])
