import numpy as np
import pytest
from PIL import Image, ImageOps

from benchmarks import coco, flic
from tests.images import joints, side_by_side

FACE = "right_eye", "left_eye", "nose"
PLACES = np.array([(204, 101), (247, 103), (224, 126)])


def find(client, image, **options):
    return client.pose(image, quality="accurate", **options).people


def test_finds_the_joints_where_they_are(client, photo):
    [person] = find(client, photo)
    assert np.abs(joints(person, *FACE) - PLACES).max() < 12
    assert person.score > 0.5
    assert person.angles["left_knee"] is None
    assert all(joint.z is not None for joint in person.keypoints)


def test_finds_someone_too_small_for_the_fast_detector(client, astronaut):
    wide = Image.new("RGB", (1600, 1200), "grey")
    wide.paste(astronaut.resize((160, 160)), (1200, 300))
    assert client.pose(wide).people == []
    [person] = find(client, wide)
    assert np.abs(joints(person, *FACE) - (1200, 300) - PLACES * 160 / 512).max() < 6


def test_lists_each_person_once_and_largest_first(client, astronaut):
    pair = side_by_side(astronaut.resize((384, 384)), astronaut)
    large, small = find(client, pair)
    assert joints(small, "nose")[0, 0] < 384 < joints(large, "nose")[0, 0]
    assert find(client, pair, max_people=1) == [large]


def test_a_face_that_fills_a_large_selfie_keeps_its_own_sides(client, astronaut):
    selfie = ImageOps.mirror(astronaut.crop((150, 25, 300, 225)).resize((3000, 4000)))
    [person] = find(client, selfie, mirrored=True)
    assert np.abs(joints(person, *FACE) / (-20, 20) + (300, 25) - PLACES).max() < 15


@pytest.mark.parametrize("size", [(640, 480), (1, 1), (3000, 1), (2, 900)])
def test_an_empty_room_of_any_size_has_nobody(client, size):
    assert find(client, Image.linear_gradient("L").resize(size)) == []


def test_floors_on_the_public_sets(http, test_data):
    def ask(photo):
        path = "/v1/pose?quality=accurate&skeleton=coco17"
        return http.post(path, content=photo.read_bytes()).json()

    frames = flic.read_frames(test_data / "flic")[::16]
    assert min(flic.score(frames, [flic.arms_in(ask(frame.path)) for frame in frames])) >= 90
    replies = {photo: ask(photo) for photo in coco.photos_in(test_data / "coco")[:25]}
    assert coco.average_precision(test_data / "coco", replies) >= 40
