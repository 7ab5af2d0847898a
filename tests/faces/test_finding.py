import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from kinesia_client import InvalidRequestError
from tests.images import encode, joints, side_by_side

HEAD = (150, 40, 300, 200)


def test_finds_the_face_and_its_points(client, photo):
    [face] = client.faces(photo).faces
    points = joints(face, "right_eye_outer", "left_eye_outer", "nose", "chin")
    assert np.abs(points - [(194, 100), (256, 104), (224, 124), (221, 176)]).max() < 7
    assert (face.identity, face.distance) == (None, None)


def test_a_selfie_view_swaps_names_and_not_coordinates(client, astronaut):
    [face] = client.faces(ImageOps.mirror(astronaut), mirrored=True).faces
    assert np.abs(joints(face, "right_eye_outer") - (512 - 194, 100)).max() < 7


def test_an_empty_room_has_no_faces(client):
    assert client.faces(Image.new("RGB", (1280, 720), "tan")).faces == []


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 3000)])
def test_a_sliver_has_no_faces(client, size):
    assert client.faces(Image.new("RGB", size)).faces == []


@pytest.mark.parametrize("crop", [(165, 45, 285, 205), (185, 75, 265, 181)])
def test_a_face_that_fills_a_large_selfie_is_found(client, astronaut, crop):
    [face] = client.faces(astronaut.crop(crop).resize((3000, 4000))).faces
    assert face.box.width > 1800


def test_far_faces_are_found_once_each_beside_a_near_one(client, astronaut):
    hall = Image.new("RGB", (4000, 3000), "grey")
    hall.paste(astronaut.crop(HEAD).resize((1200, 1280)), (0, 1700))
    places = [(x, y) for x in range(1300, 3900, 333) for y in (100, 590, 1460)]
    for place in places:
        hall.paste(astronaut.crop(HEAD).resize((90, 96)), place)
    near, *far = client.faces(hall).faces
    assert near.box.width > 600
    assert len(far) == len(places)
    assert len(client.faces(hall, max_faces=3).faces) == 3


def test_verifies_the_main_faces(client, astronaut, other_astronaut, admiral):
    same = client.verify(astronaut, other_astronaut)
    different = client.verify(astronaut, admiral)
    assert (same.same, different.same) == (True, False)
    assert same.distance < same.threshold < different.distance
    aside = admiral.resize((256, 300))
    assert client.verify(side_by_side(aside, astronaut, aside), other_astronaut).same


def test_verification_names_the_photo_that_it_cannot_use(client, http, photo):
    with pytest.raises(InvalidRequestError, match=r"`other`.*No face"):
        client.verify(photo, Image.new("RGB", (200, 200)))
    with pytest.raises(InvalidRequestError, match=r"`image`.*not an image"):
        client.verify(b"text", photo)
    assert "`other`" in http.post("/v1/faces/verify", files={"image": photo}).json()["detail"]


def test_faces_are_tied_to_their_bodies(client, identities, astronaut, admiral):
    identities.create("Eileen", astronaut, consent=True)
    analysis = client.analyze(side_by_side(astronaut, admiral))
    assert [face.identity and face.identity.name for face in analysis.faces] == [None, "Eileen"]
    for face in analysis.faces:
        body = analysis.people[face.person]
        assert np.abs(joints(body, "nose") - joints(face, "nose")).max() < 25
    assert client.analyze(astronaut, include=["faces"]).faces[0].person is None
    assert client.analyze(astronaut, include=["pose"]).faces == []


@pytest.mark.parametrize("include", [["faces"], ["hands"]])
def test_an_overlay_blurs_strangers_only(client, identities, astronaut, admiral, include):
    identities.create("李雷", astronaut, consent=True)
    pair = encode(side_by_side(astronaut, admiral))
    stranger, enrolled = client.faces(pair).faces
    overlay = client.overlay(pair, blur=True, include=include, max_faces=1)

    def detail(image, face):
        left, top, width, height = face.box.x, face.box.y, face.box.width, face.box.height
        inside = (left + 8, top + 8, left + width - 8, top + height - 8)
        grey = np.asarray(Image.open(io.BytesIO(image)).convert("L").crop(inside), float)
        return np.abs(np.diff(grey, 2)).mean()

    assert detail(overlay, stranger) < 0.15 * detail(pair, stranger)
    assert detail(overlay, enrolled) > 0.8 * detail(pair, enrolled)
