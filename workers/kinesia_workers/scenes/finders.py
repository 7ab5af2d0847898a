"""How each kind of figure is searched for, and followed."""

from collections.abc import Mapping, Sequence
from functools import partial

from kinesia.contracts.models import ModelIds
from kinesia.contracts.pose import PoseOptions, Quality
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

_MIN_CLARITY = 0.5


def body_finder(worker: Worker, quality: Quality, models: ModelIds) -> Finder[Figure]:
    def search(pictures: Sequence[Picture], wanted: Sequence[int]) -> list[list[Figure]]:
        options = [PoseOptions(max_people=most, quality=quality) for most in wanted]
        return find_people(worker, pictures, options, [models] * len(pictures))

    landmarker = BODY_LANDMARKER if quality == "fast" else HEAVY_LANDMARKER
    locate = None if pose_model(worker, models) else partial(landmarker.locate, worker.engine)
    return Finder(search, locate, _is_a_body, same_body, reach=0.9, clothed=True)


def hand_finder(engine: Engine, bodies: Mapping[Picture, list[Figure]]) -> Finder[HandFigure]:
    """`bodies` are those of the pictures in which they are known."""

    def search(pictures: Sequence[Picture], wanted: Sequence[int]) -> list[list[HandFigure]]:
        return find_hands(engine, pictures, wanted, [bodies.get(picture) for picture in pictures])

    locate = partial(HAND_LANDMARKER.locate, engine)
    return Finder(search, locate, _is_present, same_hand, reach=1.2)


def face_finder(engine: Engine) -> Finder[Figure]:
    def same(one: Figure, other: Figure) -> bool:
        return same_place(one.region, other.region)

    search = partial(find_faces, engine, tilings=1)
    return Finder(search, partial(FACE_LANDMARKER.locate, engine), _is_present, same, reach=1.2)


def _is_a_body(body: Figure) -> bool:
    """Presence alone would let a track stay on the chair that its person has left."""
    return isinstance(body, Body) and body.score >= MIN_PRESENCE and body.clarity >= _MIN_CLARITY


def _is_present(figure: Figure) -> bool:
    return figure.score >= 0.5
