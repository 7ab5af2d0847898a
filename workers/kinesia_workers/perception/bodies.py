"""Finding everyone in a picture."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kinesia_workers.perception.blazepose import BODY_DETECTOR, BODY_LANDMARKER, body_region
from kinesia_workers.perception.detection import Detection
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture, View
from kinesia_workers.perception.regions import Region
from kinesia_workers.runtime.engine import Engine

MIN_PRESENCE = 0.5
_MIN_DETECTION = 0.25
_SURE_DETECTION = 0.5
# Two figures whose joints lie this close, as a share of their size, are one person.
_SAME_BODY_DISTANCE = 0.04


@dataclass
class _Search:
    picture: Picture
    wanted: int
    candidates: list[Region]
    found: list[Figure] = field(default_factory=list)

    def next_regions(self) -> list[Region]:
        missing = self.wanted - len(self.found)
        regions, self.candidates = self.candidates[:missing], self.candidates[missing:]
        return regions

    def consider(self, body: Figure) -> None:
        is_new = not any(same_body(body, other) for other in self.found)
        if body.score >= MIN_PRESENCE and body.box.area and is_new:
            self.found.append(body)


def find_bodies(
    engine: Engine, pictures: Sequence[Picture], max_people: Sequence[int]
) -> list[list[Figure]]:
    """The people in each picture, largest first. Only as many as are wanted are looked at."""
    views = [View(picture, picture.whole) for picture in pictures]
    detections = BODY_DETECTOR.detect(engine, views, _MIN_DETECTION)
    searches = [
        _Search(picture, wanted, _candidates(found))
        for picture, wanted, found in zip(pictures, max_people, detections, strict=True)
    ]
    while looks := [(search, region) for search in searches for region in search.next_regions()]:
        views = [View(search.picture, region) for search, region in looks]
        for (search, _), body in zip(looks, BODY_LANDMARKER.locate(engine, views), strict=True):
            search.consider(body)
    return [sorted(search.found, key=lambda body: -body.box.area) for search in searches]


def same_body(one: Figure, other: Figure) -> bool:
    gaps = np.hypot(*(one.keypoints.xy - other.keypoints.xy).T)
    weights = one.keypoints.scores * other.keypoints.scores + 1e-6
    size = min(one.region.size, other.region.size)
    return bool(gaps @ weights < _SAME_BODY_DISTANCE * size * weights.sum())


def _candidates(detections: list[Detection]) -> list[Region]:
    """Where to look: sure detections from the largest down, and then the doubtful ones."""
    ranked = sorted(
        detections, key=lambda found: -found.size if found.score >= _SURE_DETECTION else 0
    )
    return [body_region(found.points[0], found.points[1]) for found in ranked]
