"""Several looks at one body with the heavy BlazePose, and what they agree on."""

from collections.abc import Sequence

import numpy as np

from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.formats.skeletons import BLAZEPOSE33, COCO17
from kinesia_workers.perception.bodies.outputs import Body, read_body
from kinesia_workers.perception.landmarks import Landmarker
from kinesia_workers.runtime.networks.accurate import HEAVY_POSE_LANDMARKS

_JOINTS = np.arange(len(BLAZEPOSE33))
# Without the many points of the face and hands, which would outvote the limbs.
MAIN_JOINTS = [BLAZEPOSE33.index[joint] for joint in COCO17.joints]
# Estimates of a joint that lie this close, as a share of the crop, support each other.
_AGREEMENT = 0.04

HEAVY_LANDMARKER = Landmarker(HEAVY_POSE_LANDMARKS, read_body)


def trust(look: Body) -> float:
    """The heatmaps' peaks foretell a look's error far better than its own scores do."""
    return float(look.peaks[MAIN_JOINTS].mean())


def consensus(looks: Sequence[Body]) -> tuple[Keypoints, Floats]:
    """The joints and their peaks, each averaged over the estimates near its best supported one.

    A plain mean would put a wrist halfway between two arms whenever one look swaps the sides.
    """
    points = np.array([look.keypoints.points for look in looks])
    scores = np.array([look.keypoints.scores for look in looks])
    peaks = np.array([look.peaks for look in looks])
    votes = peaks * [[trust(look)] for look in looks] + 1e-9
    reach = _AGREEMENT * max(looks, key=trust).region.size
    gaps = np.square(points[:, None, :, :2] - points[..., :2]).sum(axis=-1)
    support = np.exp(gaps / (-2 * reach**2)) * votes
    weights = support[support.sum(axis=1).argmax(axis=0), :, _JOINTS].T
    weights /= weights.sum(axis=0)
    joints = (points * weights[..., None]).sum(axis=0)
    return Keypoints(BLAZEPOSE33, joints, (scores * weights).sum(axis=0)), (peaks * weights).sum(0)
