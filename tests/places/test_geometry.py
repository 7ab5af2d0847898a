import math
from dataclasses import replace

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.positions import errors
from kinesia.contracts.cameras import Measurements, Placement, Sightings
from kinesia.errors import InvalidError
from kinesia.places.geometry import Optics
from tools.lenses import Lens


def calibrated(lens, measurements):
    optics = Optics(Placement(**lens.placement))
    optics.calibrate(msgspec.convert(measurements, Measurements))
    return optics


def located(optics, lens, mirrored=False, **person):
    frame = msgspec.convert(lens.frame(people=[{"track": 1, **person}]), Sightings)
    frame.mirrored = mirrored
    return optics.locate(frame.people[0], frame)


lenses = st.builds(
    Lens,
    *[st.floats(-50, 50)] * 2,
    st.floats(-360, 360),
    st.floats(50, 100),
    tilt=st.floats(0, 30),
    height=st.floats(1.5, 3),
)
sizes = st.sampled_from([(640, 360), (640, 480), (3840, 2160)])


@given(lenses, sizes, st.floats(1.5, 9), st.floats(-1, 1))
def test_face_and_feet_give_the_true_place_at_any_frame_size(lens, size, ahead, left):
    spot, later = lens.spot(ahead, left), replace(lens, size=size)
    by_face = located(calibrated(lens, lens.face_calibration()), later, box=later.face(spot))
    by_feet = located(calibrated(lens, lens.floor_calibration()), later, feet=later.feet(spot))
    assert math.dist(by_face[:2], spot) < 1e-3
    assert math.dist(by_feet[:2], spot) < 1e-3


def test_left_in_the_frame_is_anticlockwise_unless_it_is_mirrored():
    lens = Lens(0, 0, heading=90, field_of_view=90)
    optics = calibrated(lens, lens.face_calibration())
    box = {"x": 320 - 24, "y": 360 - 24, "width": 48, "height": 48}
    assert located(optics, lens, box=box)[:2] == pytest.approx((-1, 2))
    assert located(optics, lens, mirrored=True, box=box)[:2] == pytest.approx((1, 2))


def test_feet_above_the_horizon_are_nowhere():
    lens = Lens(0, 0, 0)
    assert located(calibrated(lens, lens.floor_calibration()), lens, feet=[640, 100]) is None


@pytest.mark.parametrize(
    ("pixels", "floor"),
    [
        ([(3, 1), (3, -1), (7, -2), (7, 2)], [(3, 1), (3, -1), (7, 2), (7, -2)]),
        ([(3, 1), (3, -1), (7, -2), (7, 2)], [(300, 100), (300, -100), (700, -200), (700, 200)]),
        ([(3, 0), (4, 0), (5, 0), (7, 2)],) * 2,
        ([(3, 0), (4, 0), (5, 0), (6, 0)],) * 2,
        ([(3, 0), (3, 0), (5, 1), (6, -1)],) * 2,
        ([(3, 0)] * 4,) * 2,
    ],
    ids=["crossed", "centimetres", "three in a line", "four in a line", "one twice", "all alike"],
)
def test_points_that_do_not_fix_the_floor_are_refused(pixels, floor):
    lens = Lens(0, 0, 0, tilt=25, height=2.5)
    points = [{"pixel": lens.feet(at), "floor": to} for at, to in zip(pixels, floor, strict=True)]
    with pytest.raises(InvalidError, match="do not fix the floor"):
        calibrated(lens, lens.frame(points=points))


@pytest.mark.parametrize(
    "case", [{"by": "face", "distance": 2}, {"by": "feet", "distance": 6, "height": 1, "tilt": 5}]
)
def test_the_error_is_under_15_cm_and_two_cameras_beat_either(case):
    one, other, both = errors(trials=40, **case).mean(axis=0)
    assert both < min(one, other) <= max(one, other) < 0.15
