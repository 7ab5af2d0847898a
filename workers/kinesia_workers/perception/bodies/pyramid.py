"""The sizes at which a detector is shown a picture, and the tiles that each size is cut into."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kinesia_workers.perception.regions import Region

# The inputs of the first two levels, for pictures that are 4:3 and 16:9, either way up. There are
# few, since each that is used holds about 35 MB.
_WHOLE_SHAPES = (
    ((192, 256), (256, 192), (160, 288), (288, 160)),
    ((384, 512), (512, 384), (288, 512), (512, 288)),
)
_TILE_SHAPE = (384, 512)
# Neighbouring tiles share this much of their shorter side, so a small person is whole in one.
_OVERLAP = 0.25
# Of these factors from one level to the next, the one that fills its tiles best is taken.
_STEPS = (1.65, 1.8, 2, 2.2)
MAX_TILES = 90
# A panorama is tiled, and not shrunk until it covers less of the input than this.
_MIN_COVERAGE = 0.4
_MAX_ASPECT = 12


class Level(NamedTuple):
    shape: tuple[int, int]
    # Pixels of the input for each pixel of the picture.
    scale: float
    tiles: tuple[Region, ...]


@lru_cache(256)
def pyramid(width: int, height: int) -> tuple[Level, ...]:
    """From the coarsest level on. Each is about twice as fine as the one before."""
    area = max(width * height, max(width, height) ** 2 / _MAX_ASPECT)
    levels = []
    for shapes in _WHOLE_SHAPES:
        rows, columns = max(shapes, key=lambda s: (min(s[0] / height, s[1] / width), -s[0] * s[1]))
        fitting = min(rows / height, columns / width)
        scale = max(fitting, math.sqrt(_MIN_COVERAGE * rows * columns / area))
        levels.append(_tiled(width, height, (rows, columns), scale))
    while True:
        choices = (_tiled(width, height, _TILE_SHAPE, step * levels[-1].scale) for step in _STEPS)
        finer = min(choices, key=lambda level: len(level.tiles) / level.scale**2)
        if len(finer.tiles) > MAX_TILES:
            return tuple(levels)
        levels.append(finer)


def _tiled(width: int, height: int, shape: tuple[int, int], scale: float) -> Level:
    overlap = _OVERLAP * min(shape) / scale

    def centres(length: int, side: float) -> list[float]:
        steps = math.ceil((length - side) / (side - overlap) - 1e-6)
        if steps < 1:
            return [length / 2]
        return list(np.linspace(side / 2, length - side / 2, steps + 1).tolist())

    down, across = centres(height, shape[0] / scale), centres(width, shape[1] / scale)
    return Level(
        shape, scale, tuple(Region(x, y, max(shape) / scale) for y in down for x in across)
    )
