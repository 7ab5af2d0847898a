import io

import numpy as np
import pytest

from kinesia_client import Kinesia, UnreachableError
from tests.images import joints
from tools.stack import free_port


def test_an_image_in_any_form(client, astronaut, photo, tmp_path):
    (path := tmp_path / "Zoë's photo.jpg").write_bytes(photo)
    expected = client.pose(photo)
    for image in (path, str(path), io.BytesIO(photo), astronaut, np.asarray(astronaut)):
        assert client.pose(image) == expected
    [person] = client.pose(astronaut.convert("RGBA")).people
    assert np.abs(joints(person, "nose") - joints(expected.people[0], "nose")).max() < 8


def test_an_array_of_floats_is_not_guessed_at(client):
    with pytest.raises(TypeError, match="uint8"):
        client.pose(np.zeros((8, 8, 3)))


def test_no_service_is_said_plainly(photo):
    with pytest.raises(UnreachableError, match="kinesia serve"):
        Kinesia(f"127.0.0.1:{free_port()}").pose(photo)
