"""The picture of a hand that a network sees, in training and in use. Needs no torch."""

import cv2
import numpy as np
from numpy.typing import NDArray

from kinesia.formats.keypoints import Floats
from kinesia.formats.skeletons import HAND21
from kinesia_workers.perception.regions import Region

# The crop's side over the joints' extent. It stays upright: `like` and `dislike` differ by a turn.
PADDING = 1.6
_PALM = [at for at, joint in enumerate(HAND21.joints) if joint.endswith(("wrist", "cmc", "mcp"))]
_BONES = [[HAND21.index[joint] for joint in bone] for bone in HAND21.bones]


def crop_region(joints: Floats) -> Region:
    """The square around a hand's (21, 2) joints."""
    low, high = joints.min(axis=0), joints.max(axis=0)
    x, y = ((low + high) / 2).tolist()
    return Region(x, y, float(max(*(high - low), 1)) * PADDING)


def draw_mask(joints: Floats, size: int) -> NDArray[np.uint8]:
    """A stand-in for the hand's outline in its crop: a palm and thick fingers."""
    x, y, side, *_ = crop_region(joints)
    points = np.round((joints - (x, y)) / side * size + (size - 1) / 2).astype(np.int32)
    palm = cv2.convexHull(points[_PALM])
    finger_width = max(1, round(cv2.arcLength(palm, closed=True) / 11))
    mask = np.zeros((size, size), np.uint8)
    cv2.fillConvexPoly(mask, palm, 255)
    cv2.polylines(mask, [*points[_BONES], palm], True, 255, finger_width)
    return mask
