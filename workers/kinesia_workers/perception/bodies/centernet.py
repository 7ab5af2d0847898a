"""Decoding MoveNet's heads, which follow CenterNet (Zhou et al., 2019).

A person is a peak in the map of centres. The cell there holds a rough place for each joint, and the
joint itself is the best peak of its own heatmap near that place. Cells are (y, x), as the heads
give them, and results are (x, y) in pixels of the network's input.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from kinesia.formats.keypoints import Floats
from kinesia.formats.skeletons import COCO17
from kinesia_workers.perception.detection import sigmoid

Cells = NDArray[np.intp]

STRIDE = 4
_JOINTS = np.arange(len(COCO17))
_MIN_JOINT_PEAK = 0.05
# How far a joint may lie from its rough place: a Gaussian's deviation, as a share of the body.
_SPREAD = 0.15


def peaks(logits: Floats, min_score: float, window: int) -> tuple[Cells, ...]:
    """The indices of the values that reach a score, and are the highest in a window around them."""
    highest = cv2.dilate(logits, np.ones((window, window), np.uint8)).reshape(logits.shape)
    floor = math.log(min_score / (1 - min_score))
    return np.unravel_index(np.flatnonzero(logits >= np.maximum(highest, floor)), logits.shape)


def clarity(joint_scores: Floats, count: int = 12) -> Floats:
    """The mean of a person's best joint scores. Leaving out the worst allows for hidden legs."""
    means: Floats = np.sort(joint_scores, axis=-1)[..., -count:].mean(axis=-1)
    return means


def regressed_joints(regressions: Floats, centres: Cells) -> Floats:
    """(people, joints, 2) cells: where each centre says that its joints roughly are."""
    steps = regressions[centres[:, 0], centres[:, 1]].reshape(len(centres), len(_JOINTS), 2)
    rough: Floats = centres[:, None].astype(np.float32) + steps
    return rough


def locate_joints(
    heatmaps: Floats, offsets: Floats, rough: Floats, sizes: Floats
) -> tuple[Floats, Floats]:
    """Each person's joints and their scores, from their rough joints and their size in cells."""
    # Without a peak nearby, a joint stays at its rough place, with the score that it has there.
    cells = np.rint(rough).astype(np.intp).clip(0, np.array(heatmaps.shape[:2]) - 1)
    scores = sigmoid(heatmaps[cells[..., 0], cells[..., 1], _JOINTS])
    points = rough.copy()

    rows, columns, joints = peaks(heatmaps, _MIN_JOINT_PEAK, 3)
    if len(joints):
        heights = sigmoid(heatmaps[rows, columns, joints])
        places = (
            np.stack([rows, columns], axis=1)
            + offsets.reshape(*heatmaps.shape, 2)[rows, columns, joints]
        )
        gaps = np.square(rough[:, joints] - places).sum(axis=-1)
        weights = heights * np.exp(gaps / (-2 * np.square(_SPREAD * sizes[:, None])))
        of_joint = _peaks_of_each_joint(joints)
        best = of_joint[_JOINTS, weights[:, of_joint].argmax(axis=-1)]
        weights = np.take_along_axis(weights, best, axis=1)
        is_better = (joints[best] == _JOINTS) & (weights >= scores / 2)
        points[is_better] = places[best[is_better]]
        scores = np.where(is_better, np.sqrt(weights * heights[best]), scores)
    return STRIDE * points[..., ::-1], scores


def _peaks_of_each_joint(joints: Cells) -> Cells:
    """(joints, most peaks) indices. A short row repeats its last; an empty one holds another's."""
    order, counts = np.argsort(joints, kind="stable"), np.bincount(joints, minlength=len(_JOINTS))
    ends = counts.cumsum()[:, None]
    indices: Cells = order[np.minimum(ends - counts[:, None] + np.arange(counts.max()), ends - 1)]
    return indices
