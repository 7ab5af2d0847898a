"""Making the images that tests send."""

import io

import numpy as np
from PIL import Image


def encode(image, file_format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, file_format, **{"quality": 95} | options)
    return file.getvalue()


def side_by_side(*images):
    sheet = Image.new("RGB", (sum(i.width for i in images), max(i.height for i in images)), "grey")
    left = 0
    for image in images:
        sheet.paste(image, (left, sheet.height - image.height))
        left += image.width
    return sheet


def joints(person, *names):
    """The (x, y) of some of an SDK result's joints."""
    by_name = {joint.name: (joint.x, joint.y) for joint in person.keypoints}
    return np.array([by_name[name] for name in names], dtype=float)
