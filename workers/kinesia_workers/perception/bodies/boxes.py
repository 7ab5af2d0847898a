"""Upright boxes around the people in pictures, from either detector, in the order to look."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinesia.formats.keypoints import Floats
from kinesia_workers.perception.bodies.outputs import BODY_DETECTOR
from kinesia_workers.perception.detection import Detection, box_overlaps
from kinesia_workers.perception.landmarks import Bounds
from kinesia_workers.perception.pictures import Picture, View
from kinesia_workers.runtime.engine import Engine
from kinesia_workers.runtime.networks.accurate import PERSON_DETECTOR

_MIN_FAST_SCORE = 0.3
_MIN_ACCURATE_SCORE = 0.6
_SURE_FAST_SCORE, _SURE_ACCURATE_SCORE = 0.5, 0.85
_SAME_PERSON_OVERLAP = 0.7
_SIGNS = np.array([[-1], [1]])


class PersonBox(NamedTuple):
    box: Bounds
    score: float


def fast_boxes(engine: Engine, pictures: Sequence[Picture]) -> list[list[PersonBox]]:
    """From BlazePose's detector, which sees a face and guesses the body."""
    views = [View(picture, picture.whole) for picture in pictures]
    detections = BODY_DETECTOR.detect(engine, views, _MIN_FAST_SCORE)
    return [
        _ranked([_around_body(one, picture) for one in found], _SURE_FAST_SCORE)
        for picture, found in zip(pictures, detections, strict=True)
    ]


def accurate_boxes(engine: Engine, pictures: Sequence[Picture]) -> list[list[PersonBox]]:
    """From DETR, which also sees small, hidden and turned-away people."""
    crops = [picture.crop(picture.whole, PERSON_DETECTOR.side) for picture in pictures]
    return list(map(_read_detr, pictures, *engine.network(PERSON_DETECTOR)(crops)))


def _read_detr(picture: Picture, scores: Floats, boxes: Floats) -> list[PersonBox]:
    centres, sizes = boxes[:, :2], boxes[:, 2:]
    outdone = (box_overlaps(centres, sizes) > _SAME_PERSON_OVERLAP) & (scores[:, None] < scores)
    corners = picture.whole.to_picture(centres[:, None] + sizes[:, None] / 2 * _SIGNS, 1)
    people = [
        PersonBox(Bounds.around(corners[row], 0, picture), float(scores[row]))
        for row in np.flatnonzero((scores >= _MIN_ACCURATE_SCORE) & ~outdone.any(axis=1))
    ]
    return _ranked(people, _SURE_ACCURATE_SCORE)


def _around_body(detection: Detection, picture: Picture) -> PersonBox:
    """A body reaches as far below the hips as above them, and is half as wide as it is long."""
    hips, top = detection.points[:2]
    reach: Floats = np.maximum(np.abs(top - hips), np.hypot(*(top - hips)) / 2)
    return PersonBox(Bounds.around(hips + reach * _SIGNS, 0, picture), detection.score)


def _ranked(people: list[PersonBox], sure: float) -> list[PersonBox]:
    """The sure ones from the largest down, and then the doubtful ones."""
    visible = (person for person in people if person.box.area >= 1)
    return sorted(visible, key=lambda person: (person.score < sure, -person.box.area))
