"""Finding every hand in a picture, with further looks where the first finds none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kinesia.formats.keypoints import SEEN_SCORE
from kinesia.formats.skeletons import COCO17
from kinesia_workers.perception.bodies import find_bodies
from kinesia_workers.perception.hands_reading import HAND_LANDMARKER, PALMS, HandFigure, palm_region
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture, View
from kinesia_workers.perception.regions import Region
from kinesia_workers.runtime.engine import Engine

MIN_PRESENCE = 0.5
_MIN_PALM = 0.4
_PADDING = 2
# Two figures whose joints lie this close, as a share of their size, are one hand.
_SAME_HAND_DISTANCE = 0.2


@dataclass
class _Search:
    picture: Picture
    wanted: int
    found: list[HandFigure] = field(default_factory=list)

    def consider(self, hand: HandFigure) -> None:
        is_new = not any(same_hand(hand, other) for other in self.found)
        if hand.score >= MIN_PRESENCE and hand.box.area and is_new:
            self.found.append(hand)


def find_hands(
    engine: Engine,
    pictures: Sequence[Picture],
    max_hands: Sequence[int],
    bodies: Sequence[Sequence[Figure] | None] | None = None,
) -> list[list[HandFigure]]:
    """The hands in each picture, largest first. `bodies` are its people, if they are known."""
    searches = [_Search(*asked) for asked in zip(pictures, max_hands, strict=True)]
    _look(engine, [(search, search.picture.whole) for search in searches])
    lost = [search for search in searches if not search.found]
    _look(engine, [(search, search.picture.whole.scaled(_PADDING)) for search in lost])
    known = dict(enumerate(bodies or [None] * len(searches)))
    rows = [row for row, search in enumerate(searches) if known[row] is None and not search.found]
    sought = find_bodies(engine, [pictures[row] for row in rows], [max_hands[row] for row in rows])
    known.update(zip(rows, sought, strict=True))
    wrists = [
        (searches[row], region)
        for row, people in known.items()
        for body in people or ()
        for region in _around_wrists(body)
    ]
    _look(engine, wrists)
    return [sorted(s.found, key=lambda hand: -hand.box.area)[: s.wanted] for s in searches]


def same_hand(one: Figure, other: Figure) -> bool:
    gap = np.hypot(*(one.keypoints.xy - other.keypoints.xy).T).mean()
    return bool(gap < _SAME_HAND_DISTANCE * max(one.region.size, other.region.size))


def _look(engine: Engine, places: Sequence[tuple[_Search, Region]]) -> None:
    views = [View(search.picture, region) for search, region in places]
    palms = PALMS.detect(engine, views, _MIN_PALM)
    looks = [
        (search, palm_region(palm))
        for (search, _), found in zip(places, palms, strict=True)
        for palm in found
    ]
    views = [View(search.picture, region) for search, region in looks]
    for (search, _), hand in zip(looks, HAND_LANDMARKER.locate(engine, views), strict=True):
        search.consider(hand)


def _around_wrists(body: Figure) -> list[Region]:
    joints = body.keypoints.to(COCO17)
    size = 1.5 * math.dist(joints.joint("left_shoulder"), joints.joint("right_shoulder"))
    return [
        Region(*joints.joint(wrist)[:2].tolist(), size)
        for wrist in ("left_wrist", "right_wrist")
        if joints.scores[joints.skeleton.index[wrist]] >= SEEN_SCORE
    ]
