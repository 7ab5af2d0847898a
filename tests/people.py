"""Running the pose pipelines in the test's own process, and pictures of several people."""

import numpy as np
import skimage.data
from PIL import Image

from kinesia.contracts.presets import PRESETS
from kinesia_workers.perception.bodies.pipeline import Pipeline
from kinesia_workers.perception.pictures import Picture


def picture_of(image):
    if isinstance(image, Picture):
        return image
    pixels = np.asarray(image)
    return Picture(np.ascontiguousarray(pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)))


def people_in(engine, image, quality="fast", **options):
    return Pipeline.of(engine, PRESETS[quality]).find_in(picture_of(image), **options)


def crowd(size, height, places):
    """Copies of one person on a grey ground, with their top left corners at some places."""
    person = Image.fromarray(skimage.data.astronaut()).crop((0, 0, 400, 512))
    person = person.resize((round(height * 400 / 512), height))
    ground = Image.new("RGB", size, "grey")
    for place in places:
        ground.paste(person, place)
    return ground


def noses_of(height, places):
    """Where the noses in such a crowd are."""
    return np.array(places) + np.array([224, 126]) * height / 512
