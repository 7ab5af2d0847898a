"""Turned squares in a picture: what a network is shown."""

import math
from typing import NamedTuple, Self

import numpy as np

from kinesia.formats.keypoints import Floats

# A crop's side, or its rows and columns. One that is not square is the middle of its region.
Shape = int | tuple[int, int]


def rows_and_columns(shape: Shape) -> tuple[int, int]:
    return shape if isinstance(shape, tuple) else (shape, shape)


class Region(NamedTuple):
    """A square by its centre, in pixels from the picture's corner, turned clockwise in radians."""

    x: float
    y: float
    size: float
    angle: float = 0.0
    # Shown to the network as in a mirror.
    flipped: bool = False

    @classmethod
    def facing(cls, centre: Floats, size: float, tail: Floats, head: Floats) -> Self:
        """The region in which the way from `tail` to `head` is up."""
        angle = math.atan2(head[0] - tail[0], tail[1] - head[1])
        return cls(float(centre[0]), float(centre[1]), float(size), angle)

    def scaled(self, factor: float) -> Self:
        return self._replace(size=self.size * factor)

    def raised(self, share: float) -> Self:
        """Moved towards its own top by a share of its size."""
        step = share * self.size
        return self._replace(
            x=self.x + step * math.sin(self.angle), y=self.y - step * math.cos(self.angle)
        )

    def distance(self, other: Self) -> float:
        """How far apart two regions are in place, size and turn, as a share of their size."""
        place = math.hypot(self.x - other.x, self.y - other.y) / max(self.size, other.size)
        turn = math.remainder(self.angle - other.angle, math.tau)
        return math.hypot(place, math.log(self.size / other.size) / 2, turn / 4)

    def matrix(self, shape: Shape) -> Floats:
        """The 2×3 map to the picture from a crop."""
        rows, columns = rows_and_columns(shape)
        scale = self.size / max(rows, columns)
        cos, sin = math.cos(self.angle) * scale, math.sin(self.angle) * scale
        across_x, across_y = (-cos, -sin) if self.flipped else (cos, sin)
        return np.array(
            [
                [across_x, -sin, self.x - (across_x * columns - sin * rows) / 2],
                [across_y, cos, self.y - (across_y * columns + cos * rows) / 2],
            ]
        )

    def to_picture(self, points: Floats, shape: Shape) -> Floats:
        """Points of the crop, (..., 2 or 3), in the picture. Depth is scaled with the rest."""
        matrix = self.matrix(shape)
        mapped: Floats = points * (self.size / max(rows_and_columns(shape)))
        mapped[..., :2] = points[..., :2] @ matrix[:, :2].T + matrix[:, 2]
        return mapped


def tile_centres(length: float, side: float, step: float, slack: float = 1e-6) -> list[float]:
    """The middles of the fewest tiles that cover a length, evenly and at most `step` apart.

    They may lie a little farther apart, by `slack` steps in all, if that saves a tile.
    """
    steps = math.ceil((length - side) / step - slack)
    if steps < 1:
        return [length / 2]
    return list(np.linspace(side / 2, length - side / 2, steps + 1).tolist())
