"""Upright boxes around the people in pictures, from either detector."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinesia.formats.keypoints import Floats
from kinesia_workers.perception.blazepose import BODY_DETECTOR
from kinesia_workers.perception.detection import Detection
from kinesia_workers.perception.landmarks import Bounds
from kinesia_workers.perception.pictures import Picture, View
from kinesia_workers.runtime.engine import Engine
from kinesia_workers.runtime.networks.accurate import PERSON_DETECTOR

_MIN_FAST_SCORE = 0.3
_MIN_ACCURATE_SCORE = 0.5
_SIGNS = np.array([[-1], [1]])


class PersonBox(NamedTuple):
    box: Bounds
    score: float


def fast_boxes(engine: Engine, pictures: Sequence[Picture]) -> list[list[PersonBox]]:
    """From BlazePose's detector, which sees a face and guesses the body. Largest first."""
    views = [View(picture, picture.whole) for picture in pictures]
    return [
        _largest_first([_around_body(found, picture) for found in detections])
        for picture, detections in zip(
            pictures, BODY_DETECTOR.detect(engine, views, _MIN_FAST_SCORE), strict=True
        )
    ]


def accurate_boxes(engine: Engine, pictures: Sequence[Picture]) -> list[list[PersonBox]]:
    """From DETR, which also sees small, hidden and turned-away people. Largest first."""
    crops = [picture.crop(picture.whole, PERSON_DETECTOR.side) for picture in pictures]
    found = []
    for picture, scores, boxes in zip(
        pictures, *engine.network(PERSON_DETECTOR)(crops), strict=True
    ):
        sure = scores >= _MIN_ACCURATE_SCORE
        corners = boxes[sure, None, :2] + boxes[sure, None, 2:] / 2 * _SIGNS
        corners = picture.whole.to_picture(corners, 1)
        people = [
            PersonBox(Bounds.around(pair, 0, picture), score)
            for pair, score in zip(corners, scores[sure].tolist(), strict=True)
        ]
        found.append(_largest_first(people))
    return found


def _around_body(detection: Detection, picture: Picture) -> PersonBox:
    """A body reaches as far below the hips as above them, and is half as wide as it is long."""
    hips, top = detection.points[:2]
    reach: Floats = np.maximum(np.abs(top - hips), np.hypot(*(top - hips)) / 2)
    return PersonBox(Bounds.around(hips + reach * _SIGNS, 0, picture), detection.score)


def _largest_first(people: list[PersonBox]) -> list[PersonBox]:
    return sorted((p for p in people if p.box.area >= 1), key=lambda person: -person.box.area)
