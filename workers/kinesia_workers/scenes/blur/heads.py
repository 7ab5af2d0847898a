"""Finding every head in a picture. It errs towards listing too much."""

import math
from typing import NamedTuple

import numpy as np

from kinesia.contracts.presets import BLUR_PRESET, MAX_PEOPLE, PeopleOptions
from kinesia.errors import UnavailableError
from kinesia.formats.skeletons import COCO17
from kinesia_workers.perception.bodies.multipose import SURE_SCORE
from kinesia_workers.perception.bodies.pipeline import Pipeline
from kinesia_workers.perception.bodies.stages import Query
from kinesia_workers.perception.faces.search import likely_faces
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.regions import Region
from kinesia_workers.runtime.engine import Engine
from kinesia_workers.runtime.networks.movenet import WITHOUT_MOVENET

_MIN_BODY_SCORE = 0.1
_FACE_DOUBT = 0.1
_FACE_JOINTS = [COCO17.index[joint] for joint in ("nose", "left_ear", "right_ear")]
_SHOULDERS = [COCO17.index["left_shoulder"], COCO17.index["right_shoulder"]]
_MIN_SIZE = 8


class Head(NamedTuple):
    """The upright square to blur, and whether there is little doubt that it holds a head."""

    region: Region
    is_sure: bool


def check_networks(engine: Engine) -> None:
    """Without MoveNet a quarter of the faces would stay clear, so blur has no fallback."""
    if not all(map(engine.has, Pipeline.of(engine, BLUR_PRESET).detector.networks)):
        raise UnavailableError(WITHOUT_MOVENET)


def find_heads(engine: Engine, picture: Picture) -> list[Head]:
    """Bodies give away small and turned heads, and the face detectors those in a dense crowd."""
    query = Query(picture, PeopleOptions(max_people=MAX_PEOPLE))
    [bodies] = Pipeline.of(engine, BLUR_PRESET).detector.detect(engine, [query])
    [faces] = likely_faces(engine, [picture], doubt=_FACE_DOUBT)
    heads = [
        Head(head_of(body), body.score >= SURE_SCORE)
        for body in bodies
        if body.score >= _MIN_BODY_SCORE
    ]
    return _merged(heads + [Head(face, False) for face in faces])


def head_of(body: Figure) -> Region:
    """A user's own model may have few of the head's joints, or none."""
    joints = body.keypoints.to(COCO17).xy
    face = joints[_FACE_JOINTS][np.isfinite(joints[_FACE_JOINTS, 0])]
    if not len(face):
        x, y, width, height = body.box
        size = max(width, height / 3, _MIN_SIZE)
        return Region(x + width / 2, y + min(size, height) / 2, size)
    middle, neck = face.mean(axis=0), joints[_SHOULDERS].mean(axis=0)
    sizes = [2 * np.ptp(face, axis=0).max(), 1.2 * math.dist(middle, neck), body.box.size / 6]
    return Region(float(middle[0]), float(middle[1]), float(np.nanmax([*sizes, _MIN_SIZE])))


def is_same_head(one: Region, other: Region) -> bool:
    smaller, larger = sorted((one.size, other.size))
    return math.dist(one[:2], other[:2]) < 0.3 * smaller and larger < 2 * smaller


def around(one: Region, other: Region) -> Region:
    """The smallest upright square that holds both."""
    left, top = (min(one[at] - one.size / 2, other[at] - other.size / 2) for at in (0, 1))
    right, bottom = (max(one[at] + one.size / 2, other[at] + other.size / 2) for at in (0, 1))
    return Region((left + right) / 2, (top + bottom) / 2, max(right - left, bottom - top))


def _merged(heads: list[Head]) -> list[Head]:
    """Each head once, in a square that holds every guess at it."""
    kept: list[Head] = []
    for new in heads:
        for at, old in enumerate(kept):
            if is_same_head(old.region, new.region):
                kept[at] = Head(around(old.region, new.region), old.is_sure or new.is_sure)
                break
        else:
            kept.append(new)
    return kept
