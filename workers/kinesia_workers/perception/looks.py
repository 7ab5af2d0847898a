"""Several looks at one body with the heavy BlazePose, and what they agree on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.formats.skeletons import BLAZEPOSE33, COCO17
from kinesia_workers.perception.blazepose import read_body
from kinesia_workers.perception.detection import sigmoid
from kinesia_workers.perception.landmarks import Figure, Landmarker
from kinesia_workers.perception.pictures import View
from kinesia_workers.runtime.networks.accurate import HEAVY_POSE_LANDMARKS

_JOINTS = np.arange(len(BLAZEPOSE33))
# Without the many points of the face and hands, which would outvote the limbs.
MAIN_JOINTS = [BLAZEPOSE33.index[joint] for joint in COCO17.joints]
_NEARBY = np.arange(-2, 3)
# Estimates of a joint that lie this close, as a share of the crop, support each other.
_AGREEMENT = 0.04


class Look(NamedTuple):
    """`heat` is each joint's heatmap where it was placed. It foretells the joint's error."""

    body: Figure
    heat: Floats

    @property
    def trust(self) -> float:
        return float(self.heat[MAIN_JOINTS].mean())


def read_look(view: View, outputs: Sequence[Floats]) -> Look:
    landmarks, _, heatmaps, _ = outputs
    cells = len(heatmaps)
    points = landmarks.reshape(-1, 5)[_JOINTS, :2] * (cells / HEAVY_POSE_LANDMARKS.side)
    near = (points.astype(np.intp)[..., None] + _NEARBY).clip(0, cells - 1)
    windows = heatmaps[near[:, 1, :, None], near[:, 0, None, :], _JOINTS[:, None, None]]
    heat = sigmoid(windows.max(axis=(1, 2)))
    return Look(read_body(view, outputs), heat[BLAZEPOSE33.mirror] if view.region.flipped else heat)


def consensus(looks: Sequence[Look]) -> tuple[Keypoints, Floats]:
    """The joints and their heat, each averaged over the estimates near its best supported one.

    A plain mean would put a wrist halfway between two arms whenever one look swaps the sides.
    """
    points = np.array([look.body.keypoints.points for look in looks])
    scores = np.array([look.body.keypoints.scores for look in looks])
    heat = np.array([look.heat for look in looks])
    votes = heat * [[look.trust] for look in looks] + 1e-9
    reach = _AGREEMENT * max(looks, key=lambda look: look.trust).body.region.size
    gaps = np.square(points[:, None, :, :2] - points[..., :2]).sum(axis=-1)
    support = np.exp(gaps / (-2 * reach**2)) * votes
    weights = support[support.sum(axis=1).argmax(axis=0), :, _JOINTS].T
    weights /= weights.sum(axis=0)
    joints = (points * weights[..., None]).sum(axis=0)
    return Keypoints(BLAZEPOSE33, joints, (scores * weights).sum(axis=0)), (heat * weights).sum(0)


HEAVY_LANDMARKER = Landmarker(HEAVY_POSE_LANDMARKS, read_look)
