"""How each kind of figure is searched for, and followed."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from kinesia.contracts.models import ModelIds
from kinesia.contracts.pose import PoseOptions, Quality
from kinesia.formats.skeletons import Skeleton
from kinesia_workers.perception.accurate_bodies import HEAVY_LANDMARKER
from kinesia_workers.perception.blazepose import BODY_LANDMARKER, Body
from kinesia_workers.perception.bodies import MIN_PRESENCE, same_body
from kinesia_workers.perception.faces import find_faces, same_place
from kinesia_workers.perception.faces_reading import FACE_LANDMARKER
from kinesia_workers.perception.hands import find_hands, same_hand
from kinesia_workers.perception.hands_reading import HAND_LANDMARKER, HandFigure
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.tracking import Finder
from kinesia_workers.pose.people import find_people, pose_model
from kinesia_workers.runtime.engine import Engine
from kinesia_workers.runtime.worker import Worker

_TRUNK = Skeleton("trunk", ("head", "neck", "mid_hip"))
_SAME_PLACE = 0.07  # of a body's size


def body_finder(worker: Worker, quality: Quality, models: ModelIds) -> Finder[Figure]:
    def search(pictures: Sequence[Picture], wanted: Sequence[int]) -> list[list[Figure]]:
        options = [PoseOptions(max_people=most, quality=quality) for most in wanted]
        return find_people(worker, pictures, options, [models] * len(pictures))

    landmarker = BODY_LANDMARKER if quality == "fast" else HEAVY_LANDMARKER
    locate = None if pose_model(worker, models) else partial(landmarker.locate, worker.engine)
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
    """Two looks at one person may disagree on the limbs, and on which side is which."""
    gaps = np.hypot(*(one.keypoints.to(_TRUNK).xy - other.keypoints.to(_TRUNK).xy).T)
    together = gaps < _SAME_PLACE * min(one.region.size, other.region.size)
    return bool(together.sum() >= 2) or same_body(one, other)


def _presence(figure: Figure) -> float:
    return figure.score
