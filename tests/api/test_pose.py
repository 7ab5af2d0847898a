import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageOps

from kinesia.formats.skeletons import SKELETONS
from kinesia_client import InvalidRequestError
from tests.images import encode, joints, side_by_side


def test_finds_the_joints_where_they_are(client, photo):
    result = client.pose(photo)
    [person] = result.people
    assert (result.image.width, result.image.height) == (512, 512)
    assert [joint.name for joint in person.keypoints] == list(SKELETONS["blazepose33"].joints)
    eyes_and_nose = joints(person, "right_eye", "left_eye", "nose")
    assert np.abs(eyes_and_nose - [(204, 101), (247, 103), (224, 126)]).max() < 12
    assert person.box.x < 204 < 247 < person.box.x + person.box.width <= 512
    assert person.box.y < 25  # the top of her hair


def test_joints_outside_the_picture_give_no_angle(client, photo):
    [person] = client.pose(photo).people
    assert person.angles["left_knee"] is None
    assert all(joint.score < 0.3 for joint in person.keypoints if joint.name.endswith("ankle"))


def test_lists_several_people_largest_first(client, astronaut):
    pair = side_by_side(astronaut.resize((384, 384)), astronaut)
    large, small = client.pose(pair).people
    assert joints(small, "nose")[0, 0] < 384 < joints(large, "nose")[0, 0]
    assert client.pose(pair, max_people=1).people == [large]


@pytest.mark.parametrize("layout", ["coco17", "openpose18", "body25", "kinect20"])
def test_layouts_hold_the_same_joints(client, photo, layout):
    [full] = client.pose(photo).people
    [person] = client.pose(photo, skeleton=layout).people
    assert person.skeleton == layout
    assert [joint.name for joint in person.keypoints] == list(SKELETONS[layout].joints)
    assert (joints(person, "left_shoulder") == joints(full, "left_shoulder")).all()
    assert person.angles == full.angles


def test_a_layouts_bones_join_the_joints_that_a_pose_has(client, photo):
    [person] = client.pose(photo, skeleton="coco17").people
    [layout] = [each for each in client.skeletons() if each.name == person.skeleton]
    assert layout.joints == [joint.name for joint in person.keypoints]
    assert ["left_elbow", "left_wrist"] in layout.bones


def test_a_joint_that_the_network_lacks_is_null(client, photo):
    [person] = client.pose(photo, skeleton="body25").people
    assert {joint.name for joint in person.keypoints if joint.x is None} == {
        "left_small_toe",
        "right_small_toe",
    }


def test_a_declared_selfie_keeps_the_persons_own_sides(client, astronaut):
    [plain] = client.pose(astronaut).people
    [selfie] = client.pose(ImageOps.mirror(astronaut), mirrored=True).people
    names = "left_eye", "right_eye", "left_shoulder", "right_shoulder"
    reflected = joints(selfie, *names) * [-1, 1] + [512, 0]
    assert np.abs(reflected - joints(plain, *names)).max() < 30


def test_an_empty_room_has_nobody(client):
    assert client.pose(Image.linear_gradient("L").resize((640, 480))).people == []


@pytest.mark.parametrize("size", [(1, 1), (3000, 1), (2, 900)])
def test_odd_sizes_are_ordinary(client, size):
    assert client.pose(Image.new("RGB", size, "grey")).people == []


def test_a_face_that_fills_a_large_selfie_is_found(client, astronaut):
    selfie = astronaut.crop((150, 25, 300, 225)).resize((3000, 4000))
    [person] = client.pose(selfie).people
    assert np.abs(joints(person, "nose") / 20 + (150, 25) - (224, 126)).max() < 15


def test_concurrent_callers_each_get_their_own_reply(client, astronaut):
    def ask(number):
        if number % 7 == 3:
            with pytest.raises(InvalidRequestError):
                client.pose(b"not a photo")
            return 300 + number
        return client.pose(encode(astronaut.resize((300 + number, 300)))).image.width

    with ThreadPoolExecutor(32) as pool:
        assert list(pool.map(ask, range(96))) == list(range(300, 396))


def test_the_overlay_draws_on_the_joints_and_leaves_the_rest(client, astronaut, photo):
    [person] = client.pose(photo).people
    drawn = Image.open(io.BytesIO(client.overlay(photo)))
    assert (drawn.format, drawn.size) == ("JPEG", (512, 512))
    change = np.abs(np.asarray(drawn, int) - np.asarray(astronaut, int)).max(axis=2)
    [(x, y)] = joints(person, "right_shoulder").astype(int)
    assert change[y - 2 : y + 3, x - 2 : x + 3].max() > 80
    assert np.median(change) < 8
