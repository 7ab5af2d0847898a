import io
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from kinesia_client import Kinesia, NotFoundError, UnreachableError
from tests.figures import json_lines
from tests.images import joints
from tools.stack import free_port


def test_an_image_in_any_form(client, astronaut, photo, tmp_path):
    (path := tmp_path / "Zoë's photo.jpg").write_bytes(photo)
    expected = client.pose(photo)
    for image in (path, str(path), io.BytesIO(photo), astronaut, np.asarray(astronaut)):
        assert client.pose(image) == expected
    [person] = client.pose(astronaut.convert("RGBA")).people
    assert np.abs(joints(person, "nose") - joints(expected.people[0], "nose")).max() < 8


@pytest.mark.parametrize("form", [str, Path.read_bytes, lambda path: io.BytesIO(path.read_bytes())])
def test_a_file_in_any_form(client, form, tmp_path):
    (path := tmp_path / "one.jsonl").write_text(json_lines(["standing"], 1))
    assert client.posture(form(path)).people[0].posture.label == "standing"
    dataset = client.datasets.create(form(path), kind="postures")
    assert client.datasets.add(dataset, form(path), label="up").counts == {"standing": 1, "up": 1}
    client.datasets.delete(dataset)


def test_a_model_in_any_form(client, photo):
    model = client.models.get("builtin-postures")
    for choice in (model, [model], model.name, (name for name in [model.name])):
        assert client.pose(photo, model=choice).people
    with pytest.raises(NotFoundError, match="gone"):
        client.pose(photo, model=replace(model, name="gone"))


@pytest.mark.parametrize("name", ["", ".", ".."])
def test_a_name_never_leads_to_another_route(client, name):
    with pytest.raises(ValueError, match="no name"):
        client.cameras.delete(name)


def test_an_array_of_floats_is_not_guessed_at(client):
    with pytest.raises(TypeError, match="uint8"):
        client.pose(np.zeros((8, 8, 3)))


def test_no_service_is_said_plainly(photo):
    with pytest.raises(UnreachableError, match="kinesia serve"):
        Kinesia(f"127.0.0.1:{free_port()}").pose(photo)
