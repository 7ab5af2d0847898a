import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from kinesia.errors import KinesiaError
from kinesia_workers.perception.decoding import count_marks
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.regions import Region
from tests.images import encode

LIMIT = 10**7
regions = st.builds(
    Region,
    x=st.floats(700, 1300),
    y=st.floats(500, 1000),
    size=st.floats(300, 1500),
    angle=st.floats(-math.pi, math.pi),
    flipped=st.booleans(),
)


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_turned_upright(astronaut, file_format, orientation):
    stored = astronaut.resize((96, 64))
    stored.getexif()[0x0112] = orientation
    expected = np.asarray(ImageOps.exif_transpose(stored), int)
    quality = {"quality": None} if file_format == "TIFF" else {}
    picture = Picture.decode(encode(stored, file_format, exif=stored.getexif(), **quality), LIMIT)
    assert (picture.height, picture.width) == expected.shape[:2]
    assert np.abs(picture.pixels() - expected).mean() < 8


def test_what_is_transparent_is_white():
    hidden = encode(Image.new("RGBA", (4, 4), (200, 0, 0, 0)), "PNG")
    assert (Picture.decode(hidden, LIMIT).pixels() == 255).all()


@pytest.fixture(scope="module")
def spot():
    """A JPEG of odd size with a soft spot centred on (1000.5, 750.5)."""
    y, x = np.mgrid[:1503, :2601]
    glow = 255 * np.exp(-((x - 1000) ** 2 + (y - 750) ** 2) / 200)
    return encode(Image.fromarray(glow.astype(np.uint8)))


@given(region=regions)
def test_a_point_in_a_crop_maps_back_to_its_place(spot, region):
    region = region._replace(size=max(region.size, 3 * math.dist(region[:2], (1000, 750))))
    crop = Picture.decode(spot, LIMIT).crop(region, 256)[..., 0].astype(float)
    weights = np.maximum(crop - 20, 0)
    centre = np.array([np.average(axis, weights=weights) for axis in np.mgrid[:256, :256][::-1]])
    assert np.abs(region.to_picture(centre + 0.5, 256) - (1000.5, 750.5)).max() < 1.5


@given(region=regions)
def test_a_region_faces_the_way_that_it_is_raised(region):
    tail, head = np.array(region[:2]), np.array(region.raised(0.5)[:2])
    assert np.allclose(region.to_picture(np.array([50.0, 0.0]), 100), head)
    turn = Region.facing(tail, 1, tail, head).angle - region.angle
    assert math.remainder(turn, math.tau) == pytest.approx(0, abs=1e-6)


@given(
    file_format=st.sampled_from(["JPEG", "PNG", "WEBP", "GIF", "BMP", "AVIF"]),
    damage=st.dictionaries(st.integers(0, 400), st.integers(0, 255), min_size=1, max_size=6),
)
def test_a_damaged_file_decodes_or_is_refused(astronaut, file_format, damage):
    data = bytearray(encode(astronaut.resize((40, 30)), file_format))
    for position, value in damage.items():
        data[position] = value
    try:
        picture = Picture.decode(bytes(data), LIMIT)
    except KinesiaError as error:
        refusal = error
    else:
        assert picture.pixels().shape == (picture.height, picture.width, 3)
        return
    assert refusal.status in (413, 422)


@given(st.lists(st.sampled_from([b"\xff", b"\xda", b"\0", b"\xff\xda\0", b"Ex", b"Exif\0\0"])))
def test_a_jpegs_parts_are_counted_wherever_they_lie(pieces):
    data = b"".join(pieces)
    for mark in (b"\xff\xda\0", b"Exif\0\0"):
        assert count_marks(mark, data) == data.count(mark)
