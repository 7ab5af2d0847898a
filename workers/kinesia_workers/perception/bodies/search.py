"""Finding everyone in a picture."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from kinesia_workers.perception.bodies.outputs import (
    BODY_DETECTOR,
    BODY_LANDMARKER,
    Body,
    body_region,
)
from kinesia_workers.perception.detection import Detection
from kinesia_workers.perception.landmarks import Figure, largest_first
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.regions import Region
from kinesia_workers.runtime.engine import Engine

MIN_PRESENCE = 0.3
# The detector doubts many real people, so weak detections are tried, and must then show clearly:
# a body's clarity, plus a share of the two networks' own scores, has to reach the bar.
_MIN_DETECTION = 0.15
_DETECTION_SHARE = 0.4
_EVIDENCE_BAR = 0.8
# A second look, mirrored and better placed, is spared for what is too faint to be anyone, and for
# the most prominent person when they are clear.
_FAINT, _CLEAR = 0.45, 0.8
# Two figures whose joints lie this close, as a share of their size, are one person.
_SAME_BODY_DISTANCE = 0.04


class _Lead(NamedTuple):
    """A place where someone may be. `first` is what an earlier look made of them."""

    region: Region
    score: float
    prominent: bool
    first: Body | None = None


@dataclass
class _Search:
    picture: Picture
    wanted: int
    leads: list[_Lead]
    found: list[Figure] = field(default_factory=list)
    _trying: list[_Lead] = field(default_factory=list)

    def next_regions(self) -> list[Region]:
        missing = self.wanted - len(self.found)
        self._trying, self.leads = self.leads[:missing], self.leads[missing:]
        return [lead.region for lead in self._trying]

    def consider(self, figures: Sequence[Body]) -> None:
        for lead, body in zip(self._trying, figures, strict=True):
            self._weigh(lead, body)

    def _weigh(self, lead: _Lead, body: Body) -> None:
        if lead.first:
            body = _combined(lead.first, body)
        if any(same_body(body, other) for other in self.found):
            return
        evidence = body.clarity + _DETECTION_SHARE * lead.score * body.score
        spared = body.clarity < _FAINT or (lead.prominent and body.clarity > _CLEAR)
        if not lead.first and not spared:
            mirrored = body.region._replace(flipped=True)
            self.leads.insert(0, lead._replace(region=mirrored, first=body))
        elif body.score >= MIN_PRESENCE and evidence >= _EVIDENCE_BAR and body.box.area:
            self.found.append(body)


def find_bodies(
    engine: Engine, pictures: Sequence[Picture], max_people: Sequence[int]
) -> list[list[Figure]]:
    """The people in each picture, largest first. Only as many as are wanted are looked at."""
    detections = BODY_DETECTOR.scan(engine, pictures, _MIN_DETECTION)
    searches = [
        _Search(picture, wanted, _leads(found))
        for picture, wanted, found in zip(pictures, max_people, detections, strict=True)
    ]
    BODY_LANDMARKER.pursue(engine, searches)
    return [largest_first(search.found) for search in searches]


def same_body(one: Figure, other: Figure) -> bool:
    gaps = np.hypot(*(one.keypoints.xy - other.keypoints.xy).T)
    weights = one.keypoints.scores * other.keypoints.scores + 1e-6
    size = min(one.region.size, other.region.size)
    return bool(gaps @ weights < _SAME_BODY_DISTANCE * size * weights.sum())


def _combined(*looks: Body) -> Body:
    """The clearer look. Where the two agree, each joint leans to the one that saw it better."""
    worse, better = sorted(looks, key=lambda look: look.clarity)
    if not same_body(worse, better):
        return better
    weights = (np.array([worse.peaks, better.peaks])[..., None] + 0.01) ** 6
    points = (weights * [worse.keypoints.points, better.keypoints.points]).sum(0) / weights.sum(0)
    return replace(better, keypoints=replace(better.keypoints, points=points))


def _leads(detections: list[Detection]) -> list[_Lead]:
    """The most prominent first: large counts, and plainly seen counts for much more."""
    places = [(body_region(*found.points[:2]), found.score) for found in detections]
    places.sort(key=lambda place: -place[0].size * place[1] ** 4)
    return [_Lead(region, score, rank == 0) for rank, (region, score) in enumerate(places)]
