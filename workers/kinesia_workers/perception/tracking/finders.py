"""How each kind of figure is searched for, and followed."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from kinesia.formats.skeletons import Skeleton
from kinesia_workers.perception.bodies.consensus import HEAVY_LANDMARKER
from kinesia_workers.perception.bodies.outputs import BODY_LANDMARKER, Body
from kinesia_workers.perception.bodies.search import MIN_PRESENCE, find_bodies, same_body
from kinesia_workers.perception.detection import box_overlaps
from kinesia_workers.perception.faces.outputs import FACE_LANDMARKER
from kinesia_workers.perception.faces.search import find_faces, same_place
from kinesia_workers.perception.hands.outputs import HAND_LANDMARKER, HandFigure
from kinesia_workers.perception.hands.search import find_hands, same_hand
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.tracking.steps import Finder
from kinesia_workers.runtime.engine import Engine

BODY_LANDMARKERS = {"fast": BODY_LANDMARKER, "accurate": HEAVY_LANDMARKER}
_TRUNK = Skeleton("trunk", ("head", "neck", "mid_hip"))
_SAME_PLACE = 0.07  # of a body's size
_SAME_BOX = 0.65


def body_finder(engine: Engine, quality: str = "fast") -> Finder[Figure]:
    """Its search is the fast one. Replace that for the accurate one, or for a pose model's."""
    locate = partial(BODY_LANDMARKERS[quality].locate, engine)
    search = partial(find_bodies, engine)
    return Finder(search, locate, _body_confidence, _same_body, reach=0.9, clothed=True)


def hand_finder(engine: Engine, bodies: Mapping[Picture, list[Figure]]) -> Finder[HandFigure]:
    """`bodies` are those of the pictures in which they are known."""

    def search(pictures: Sequence[Picture], wanted: Sequence[int]) -> list[list[HandFigure]]:
        return find_hands(engine, pictures, wanted, [bodies.get(picture) for picture in pictures])

    locate = partial(HAND_LANDMARKER.locate, engine)
    return Finder(search, locate, _presence, same_hand, reach=1.2)


def face_finder(engine: Engine) -> Finder[Figure]:
    def same(one: Figure, other: Figure) -> bool:
        return same_place(one.region, other.region)

    search = partial(find_faces, engine, tilings=1)
    return Finder(search, partial(FACE_LANDMARKER.locate, engine), _presence, same, reach=1.2)


def _body_confidence(body: Figure) -> float:
    """Presence alone would let a track stay on the chair that its person has left."""
    return body.clarity * (body.score >= MIN_PRESENCE) if isinstance(body, Body) else 1


def _same_body(one: Figure, other: Figure) -> bool:
    """Two looks at one person may disagree on the limbs, the sides and even which way is up."""
    boxes = np.array([one.box, other.box])
    overlap = box_overlaps(boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:])[0, 1]
    if not overlap:
        return False
    gaps = np.hypot(*(one.keypoints.to(_TRUNK).xy - other.keypoints.to(_TRUNK).xy).T)
    together = gaps < _SAME_PLACE * min(one.region.size, other.region.size)
    return bool(overlap > _SAME_BOX or together.sum() >= 2) or same_body(one, other)


def _presence(figure: Figure) -> float:
    return figure.score
