"""The bodies in a detector's boxes, found with care."""

import cv2
import numpy as np

from kinesia_workers.perception.bodies.boxes import PersonBox
from kinesia_workers.perception.bodies.consensus import (
    HEAVY_LANDMARKER,
    MAIN_JOINTS,
    consensus,
    trust,
)
from kinesia_workers.perception.bodies.outputs import BODY_DETECTOR, body_region
from kinesia_workers.perception.bodies.search import same_body
from kinesia_workers.perception.landmarks import Bounds, Figure, largest_first
from kinesia_workers.perception.pictures import Picture, View
from kinesia_workers.perception.regions import Region
from kinesia_workers.runtime.engine import Engine, Pixels

_MIN_SCORE = 0.2
_PADDING = 1.3
# The box says that someone is there, so even a faint detection is worth a look.
_MIN_DETECTION, _MOST_DETECTIONS = 0.1, 2
_BOX_MARGIN = 0.05
_GREY = 114


class _Isolated(Picture):
    """A picture that is grey outside a box, so that a network cannot drift to a neighbour."""

    def __init__(self, picture: Picture, box: Bounds) -> None:
        vars(self).update(vars(picture))
        margin = _BOX_MARGIN * max(box.width, box.height)
        left, right = box.x - margin, box.x + box.width + margin
        top, bottom = box.y - margin, box.y + box.height + margin
        self._corners = [[left, top, 1], [right, top, 1], [right, bottom, 1], [left, bottom, 1]]

    def crop(self, region: Region, side: int, *, border: int = cv2.BORDER_CONSTANT) -> Pixels:
        pixels = super().crop(region, side, border=border)
        outline = self._corners @ cv2.invertAffineTransform(region.matrix(side)).T
        mask = cv2.fillConvexPoly(np.zeros((side, side), np.uint8), outline.astype(np.int32), 1)
        return np.asarray(cv2.copyTo(pixels, mask, np.full_like(pixels, _GREY)))


def bodies_in_boxes(
    engine: Engine, picture: Picture, people: list[PersonBox], max_people: int
) -> list[Figure]:
    """Largest first. Only as many as are wanted are looked at."""
    found: list[Figure] = []
    for person in people:
        body = _body_in(engine, picture, person)
        twins = [other for other in found if same_body(body, other)]
        if body.score >= max([_MIN_SCORE, *(twin.score for twin in twins)]):
            found = [body, *(other for other in found if not same_body(body, other))]
        if len(found) == max_people:
            break
    return largest_first(found)


def _body_in(engine: Engine, picture: Picture, person: PersonBox) -> Figure:
    """Try a few ways of framing the body, and look twice more where the best one says."""
    (x, y, width, height), alone = person.box, _Isolated(picture, person.box)
    upright = View(alone, Region(x + width / 2, y + height / 2, _PADDING * max(width, height)))
    # BlazePose's detector tells how a body is turned, and how far it reaches out of the picture.
    [detections] = BODY_DETECTOR.detect(engine, [upright], _MIN_DETECTION)
    turned = [View(alone, body_region(*found.points[:2])) for found in detections]
    looks = HEAVY_LANDMARKER.locate(engine, [upright, *turned[:_MOST_DETECTIONS]])
    best = max(looks, key=trust).region
    mirrored = View(alone, best._replace(flipped=True))
    looks += HEAVY_LANDMARKER.locate(engine, [mirrored, View(picture, best)])

    joints, peaks = consensus(looks)
    xy = joints.xy[MAIN_JOINTS]
    in_view = peaks[MAIN_JOINTS][((xy >= 0) & (xy <= picture.size)).all(axis=1)]
    score = person.score * float(in_view.sum()) / max(len(in_view), 1)
    return Figure(joints, score, person.box, best)
