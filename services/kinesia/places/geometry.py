"""From pixels to the floor.

Pixels are measured from the frame's centre, in frame widths, so that a calibration holds at any
frame size.
"""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np
from msgspec import Struct

from kinesia.contracts.cameras import Calibration, Measurements, Placement, Sighting, Sightings
from kinesia.contracts.common import Box
from kinesia.errors import InvalidError
from kinesia.formats.keypoints import Floats
from kinesia.places.estimates import Estimate
from kinesia.places.similarity import Similarity

_NOISE = 2 / 1280  # of any point in a frame
_FACE_VARIETY = 0.06  # how much faces differ in width
_AIM = math.radians(2)  # how well a camera's heading is known
_STANCE = 0.05  # metres, from the point that is seen to the middle of the person
_FARTHEST = 100
_WORST_FIT = 0.5


class Floor(Struct):
    homography: list[list[float]]
    error: float


class Optics(Struct):
    """A camera's placement and calibration: all that it takes to place what it sees."""

    placement: Placement
    face: float | None = None  # a face's width in the frame, at a depth of 1 m
    floor: Floor | None = None

    @property
    def focal_length(self) -> float:
        return 0.5 / math.tan(math.radians(self.placement.field_of_view) / 2)

    def move(self, placement: Placement) -> None:
        """A calibration that no longer holds is dropped."""
        changed = {
            name
            for name in Placement.__struct_fields__
            if getattr(placement, name) != getattr(self.placement, name)
        }
        if changed - {"room", "identify"}:
            self.floor = None
        if "field_of_view" in changed:
            self.face = None
        self.placement = placement

    def transform(self, similarity: Similarity) -> None:
        """A face's calibration comes from a measured distance, so it stays as it is."""
        self.placement.x, self.placement.y = similarity.apply(self.placement.x, self.placement.y)
        if self.floor:
            scale, x, y = similarity
            moved = np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]]) @ self.floor.homography
            self.floor = Floor(moved.tolist(), scale * self.floor.error)

    def calibrate(self, given: Measurements) -> Calibration:
        if given.points and not (given.box or given.distance):
            self.floor = _fit_floor(given)
            return Calibration("feet", round(self.floor.error, 3))
        if given.points or not (given.box and given.distance):
            raise InvalidError(
                "Give either four floor `points` or more, or a face's `distance` with its `image` "
                "or its `box`."
            )
        right, down, width = self._sight(given.box, given)
        self.face = width * given.distance / math.hypot(1, right, down)
        error = given.distance * math.sqrt(2) * _NOISE / width
        return Calibration("face", round(error, 3), round(self.face / self.focal_length, 3))

    def locate(self, person: Sighting, frame: Sightings) -> Estimate | None:
        clues: list[Estimate | None] = []
        if self.face and person.box:
            clues.append(self._by_face(self.face, person.box, frame))
        if self.floor and person.feet:
            clues.append(_by_feet(self.floor, _centred(person.feet, frame)))
        camera = Estimate(self.placement.x, self.placement.y)
        usable = [clue for clue in clues if clue and clue.distance(camera) < _FARTHEST]
        return reduce(Estimate.fused, usable) if usable else None

    def _sight(self, face: Box, frame: Sightings | Measurements) -> tuple[float, float, float]:
        """How far right and down a face is for each metre of depth, and its width in the frame."""
        if face.width < 1 or face.height < 1:
            raise InvalidError("A face's `box` is in pixels, and at least 1 wide and high.")
        u, v = _centred((face.x + face.width / 2, face.y + face.height / 2), frame)
        return u / self.focal_length, v / self.focal_length, face.width / frame.width

    def _by_face(self, scale: float, face: Box, frame: Sightings) -> Estimate:
        right, down, width = self._sight(face, frame)
        camera, depth = self.placement, scale / width
        heading, tilt = math.radians(camera.heading), math.radians(camera.tilt)
        ahead = depth * (math.cos(tilt) - down * math.sin(tilt))
        left = depth * (right if frame.mirrored else -right)
        dx = ahead * math.cos(heading) - left * math.sin(heading)
        dy = ahead * math.sin(heading) + left * math.cos(heading)
        doubt = math.hypot(math.sqrt(2) * _NOISE / width, _FACE_VARIETY)
        place = Estimate(camera.x + dx, camera.y + dy).doubted(_STANCE)
        return place.doubted_along(doubt * dx, doubt * dy).doubted_along(-_AIM * dy, _AIM * dx)


def _centred(pixel: Sequence[float], frame: Sightings | Measurements) -> tuple[float, float]:
    return pixel[0] / frame.width - 0.5, (pixel[1] - frame.height / 2) / frame.width


def _by_feet(floor: Floor, feet: tuple[float, float]) -> Estimate | None:
    to_x, to_y, to_w = floor.homography
    x, y, w = (row[0] * feet[0] + row[1] * feet[1] + row[2] for row in floor.homography)
    if w < 1e-6:  # at the horizon or above it
        return None
    place = Estimate(x / w, y / w).doubted(math.hypot(_STANCE, floor.error / math.sqrt(2)))
    for axis in (0, 1):
        place = place.doubted_along(
            _NOISE * (to_x[axis] - place.x * to_w[axis]) / w,
            _NOISE * (to_y[axis] - place.y * to_w[axis]) / w,
        )
    return place


def _fit_floor(given: Measurements) -> Floor:
    """Four points always fit exactly, so the error comes from fitting them again with noise."""
    if len(given.points) < 4:
        raise InvalidError(
            f"A floor takes at least four points, and there are {len(given.points)}."
        )
    pixels = np.array([_centred(point.pixel, given) for point in given.points])
    floor = np.array([point.floor for point in given.points])
    between = ((pixels[:, None] + pixels) / 2).reshape(-1, 2)
    shaken = pixels + np.random.default_rng(0).normal(0, _NOISE, (32, *pixels.shape))
    with np.errstate(all="ignore"):
        fit = _homography(pixels, floor)
        others = np.array([_apply(_homography(each, floor), between) for each in shaken])
        spread = _rms(others - _apply(fit, between))
        misfit = _rms(_apply(fit, pixels) - floor)
    depths = _lifted(pixels) @ fit[2]
    error = math.hypot(spread, misfit)
    is_flat = np.linalg.matrix_rank(floor - floor[0], 0.01) < 2
    if is_flat or not (error < _WORST_FIT and (depths * depths[0] > 0).all()):
        raise InvalidError(
            f"These points do not fix the floor to within {_WORST_FIT} m. Spread them over it, "
            "with no three in a line, and check that each `pixel` has its own `floor`, in metres."
        )
    return Floor((fit / depths.mean()).tolist(), error)


def _homography(pixels: Floats, floor: Floats) -> Floats:
    """The direct linear transform, on points that are centred and scaled to keep it stable."""
    from_pixels, from_floor = _normaliser(pixels), _normaliser(floor)
    source, target = _lifted(pixels) @ from_pixels.T, _apply(from_floor, floor)
    zeros = np.zeros_like(source)
    equations = np.block(
        [[source, zeros, -target[:, :1] * source], [zeros, source, -target[:, 1:] * source]]
    )
    solution = np.linalg.eigh(equations.T @ equations).eigenvectors[:, 0].reshape(3, 3)
    return np.asarray(np.linalg.inv(from_floor) @ solution @ from_pixels)


def _normaliser(points: Floats) -> Floats:
    (x, y), size = points.mean(axis=0), points.std(axis=0).max() + 1e-6
    return np.array([[1 / size, 0, -x / size], [0, 1 / size, -y / size], [0, 0, 1]])


def _lifted(points: Floats) -> Floats:
    return np.column_stack([points, np.ones(len(points))])


def _apply(homography: Floats, points: Floats) -> Floats:
    mapped = _lifted(points) @ homography.T
    return mapped[:, :2] / mapped[:, 2:]


def _rms(offsets: Floats) -> float:
    return math.sqrt(np.square(offsets).sum(axis=-1).mean())
