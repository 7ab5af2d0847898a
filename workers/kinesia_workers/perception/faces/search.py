"""Finding every face in a picture, near and far."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kinesia_workers.perception.detection import Detection, Detector
from kinesia_workers.perception.faces.outputs import (
    FACE_LANDMARKER,
    FAR_FACES,
    NEAR_FACES,
    face_region,
)
from kinesia_workers.perception.landmarks import Figure, largest_first
from kinesia_workers.perception.pictures import Picture, View
from kinesia_workers.perception.regions import Region
from kinesia_workers.runtime.engine import Engine

_MIN_PRESENCE = 0.5
_MAX_TILINGS = 3
_MIN_NEAR, _MIN_FAR = 0.6, 0.45
_PADDING = 2
# The far detector sees a face a twentieth as wide as its view. Views larger than this are tiled.
_LARGEST_VIEW = 720
# Tiles overlap by a sixth, which holds any face that was too small for the view before.
_TILE_SCALE, _TILE_STEP = 0.55, 5 / 6


@dataclass
class _Search:
    picture: Picture
    candidates: list[Region]
    found: list[Figure] = field(default_factory=list)

    def next_regions(self) -> list[Region]:
        """The surest candidate at each place. The others there wait, in case it fails."""
        waiting: list[Region] = []
        chosen: list[Region] = []
        for region in self.candidates:
            if self._is_new(region):
                is_taken = any(same_place(region, other) for other in chosen)
                (waiting if is_taken else chosen).append(region)
        self.candidates = waiting
        return chosen

    def consider(self, figures: Sequence[Figure]) -> None:
        for face in figures:
            if face.score >= _MIN_PRESENCE and face.box.area and self._is_new(face.region):
                self.found.append(face)

    def _is_new(self, region: Region) -> bool:
        return not any(same_place(region, face.region) for face in self.found)


def find_faces(
    engine: Engine,
    pictures: Sequence[Picture],
    max_faces: Sequence[int],
    tilings: int = _MAX_TILINGS,
) -> list[list[Figure]]:
    """The faces in each picture, largest first. Each tiling finds faces about half as wide."""
    places = likely_faces(engine, pictures, tilings)
    searches = [_Search(*asked) for asked in zip(pictures, places, strict=True)]
    FACE_LANDMARKER.pursue(engine, searches)
    return [
        largest_first(search.found)[:wanted]
        for search, wanted in zip(searches, max_faces, strict=True)
    ]


def likely_faces(
    engine: Engine, pictures: Sequence[Picture], tilings: int = _MAX_TILINGS, doubt: float = 0
) -> list[list[Region]]:
    """Wherever a detector sees a face, surest first. One face may be listed several times.

    `doubt` lowers the score that is asked for.
    """
    found: dict[Picture, list[Detection]] = {picture: [] for picture in pictures}

    def look(detector: Detector, min_score: float, views: list[View]) -> None:
        seen = detector.detect(engine, views, min_score - doubt)
        for view, detections in zip(views, seen, strict=True):
            found[view.picture] += detections

    look(FAR_FACES, _MIN_FAR, [view for picture in found for view in _views(picture, tilings)])
    # The far detector doubts a face that fills its picture. One that overflows needs a margin too.
    for padding in (1, _PADDING):
        lost = [p for p in found if not any(face.score >= _MIN_NEAR for face in found[p])]
        look(NEAR_FACES, _MIN_NEAR, [View(p, p.whole.scaled(padding)) for p in lost])
    return [
        [face_region(face) for face in sorted(found[picture], key=lambda face: -face.score)]
        for picture in pictures
    ]


def same_place(one: Region, other: Region) -> bool:
    """Whether two faces' regions hold the same face."""
    return math.hypot(one.x - other.x, one.y - other.y) < max(one.size, other.size) / 4


def _views(picture: Picture, tilings: int) -> list[View]:
    regions, size = [picture.whole], picture.whole.size
    for _ in range(tilings):
        if size > _LARGEST_VIEW:
            size *= _TILE_SCALE
            across, down = (_tile_centres(length, size) for length in picture.size)
            regions += [Region(x, y, size) for y in down for x in across]
    return [View(picture, region) for region in regions]


def _tile_centres(length: int, size: float) -> list[float]:
    steps = math.ceil((length - size) / (size * _TILE_STEP) - 0.05)
    return (
        np.linspace(size / 2, length - size / 2, steps + 1).tolist() if steps > 0 else [length / 2]
    )
