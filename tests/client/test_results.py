"""Joints by name, as arrays, and for supervision."""

import subprocess
import sys

import numpy as np
import supervision as sv
from PIL import Image

from tests.images import side_by_side


def test_joints_by_name_and_as_an_array(client, astronaut):
    result = client.pose(side_by_side(astronaut, astronaut), skeleton="body25")
    person, joints = result.people[1], result.to_numpy()
    assert joints.shape == (2, 25, 4)
    nose, toe = person.joints["nose"], person.joints["left_small_toe"]
    assert (nose.name, toe.x) == ("nose", None)
    np.testing.assert_allclose(joints[1, 0], [nose.x, nose.y, nose.z, nose.score], 1e-6)
    np.testing.assert_array_equal(joints[1, 20], [np.nan, np.nan, np.nan, 0])


def test_faces_and_nobody_are_arrays_too(client, photo):
    [face] = (faces := client.faces(photo)).faces
    np.testing.assert_array_equal(faces.to_numpy(), [face.to_numpy()])
    np.testing.assert_array_equal(client.analyze(photo).to_numpy("faces"), faces.to_numpy())
    nobody = client.pose(Image.new("RGB", (64, 64)))
    assert len(nobody.to_numpy()) == len(nobody.to_supervision()) == 0


def test_supervision_draws_the_joints_that_were_seen_and_no_others(client, photo):
    with client.streams.open(skeleton="body25") as stream:
        frame = stream.send(photo)
    [person], points = frame.people, frame.to_supervision()
    assert points.data["tracker_id"].tolist() == [person.track]
    drawn = sv.VertexAnnotator(radius=2).annotate(np.zeros((512, 512, 3), np.uint8), points)
    nose = person.joints["nose"]
    assert drawn[round(nose.y), round(nose.x)].any()
    assert not drawn[:5, :5].any()
    assert not points.visible[0, [*person.joints].index("left_ankle")]


def test_only_arrays_need_numpy(stack, photo, tmp_path):
    (tmp_path / "a.jpg").write_bytes(photo)
    program = f"""
import sys
sys.modules.update(numpy=None, PIL=None, yaml=None, supervision=None)
from kinesia_client import Kinesia, imap
client = Kinesia({stack.url!r})
[result] = imap(client.pose, [{str(tmp_path / "a.jpg")!r}])
with client.exporter("yolo", {str(tmp_path / "out")!r}) as exporter:
    exporter.add("a.jpg", result)
print(result.people[0].joints["nose"].name)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "nose\n"
