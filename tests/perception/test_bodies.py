import numpy as np
import pytest
import skimage.data
from PIL import Image

from benchmarks import flic
from kinesia.formats.skeletons import BLAZEPOSE33
from kinesia_workers.perception.bodies.search import find_bodies
from kinesia_workers.perception.pictures import Picture


@pytest.mark.parametrize("name", ["brick", "chelsea", "coffee", "coins", "rocket", "text"])
def test_things_are_not_people(engine, name):
    pixels = getattr(skimage.data, name)()
    picture = Picture(pixels if pixels.ndim == 3 else np.dstack([pixels] * 3))
    assert find_bodies(engine, [picture], [10]) == [[]]


def test_a_batch_gives_what_each_picture_gives_alone(engine, astronaut):
    pictures = [Picture(np.asarray(image)) for image in (astronaut, astronaut.rotate(20))]
    pictures.insert(1, Picture(np.zeros((50, 80, 3), np.uint8)))
    together = find_bodies(engine, pictures, [1, 2, 3])
    alone = [find_bodies(engine, [picture], [3])[0] for picture in pictures]
    assert [len(found) for found in together] == [1, 0, 1]
    assert [[b.box for b in found] for found in together] == [[b.box for b in f] for f in alone]


def test_flic_accuracy_floor(engine, test_data):
    frames = flic.read_frames(test_data / "flic")
    arms = [BLAZEPOSE33.index[name] for name in flic.ARMS]
    found = []
    for frame in frames:
        [bodies] = find_bodies(engine, [Picture.decode(frame.path.read_bytes(), 10**7)], [10])
        found.append(np.array([body.keypoints.xy[arms] for body in bodies]))
    elbows, wrists = flic.score(frames, found)
    assert elbows >= 86
    assert wrists >= 85


def test_legs_behind_a_desk_are_not_seen(engine):
    cameraman = np.dstack([skimage.data.camera()] * 3)
    cameraman[330:] = cameraman[:182, :, :].mean()
    [[body]] = find_bodies(engine, [Picture(cameraman)], [1])
    assert np.isnan(body.keypoints.seen().joint("left_knee")).all()
    assert np.isnan(body.keypoints.seen().joint("right_knee")).all()


@pytest.mark.parametrize("size", [(640, 360), (540, 360), (480, 360), (380, 360), (360, 640)])
def test_a_person_is_found_at_each_end_of_a_picture_of_any_shape(engine, astronaut, size):
    person, noses = astronaut.resize((300, 300)), []
    for corner in [(0, 0), (size[0] - 300, size[1] - 300)]:
        stage = Image.new("RGB", size, "grey")
        stage.paste(person, corner)
        [[body]] = find_bodies(engine, [Picture(np.asarray(stage))], [5])
        noses.append(body.keypoints.joint("nose")[:2] - corner)
    assert np.ravel(noses) == pytest.approx([131, 74] * 2, abs=6)
