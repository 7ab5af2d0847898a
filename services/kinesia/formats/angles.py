"""Interior angles at the joints of a body."""

from functools import cache

import numpy as np

from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.formats.skeletons import Skeleton

# Each angle lies at its joint, between the two that follow.
_ARMS_OF_ANGLE = {
    "shoulder": ("elbow", "hip"),
    "elbow": ("shoulder", "wrist"),
    "hip": ("shoulder", "knee"),
    "knee": ("hip", "ankle"),
}
ANGLE_NAMES = tuple(f"{side}_{joint}" for joint in _ARMS_OF_ANGLE for side in ("left", "right"))
_LIMBS = Skeleton("limbs", (*ANGLE_NAMES, "left_wrist", "right_wrist", "left_ankle", "right_ankle"))


@cache
def _ends() -> list[list[int]]:
    sides_and_joints = (name.split("_") for name in ANGLE_NAMES)
    return [
        [_LIMBS.index[f"{side}_{end}"] for end in _ARMS_OF_ANGLE[joint]]
        for side, joint in sides_and_joints
    ]


def joint_angles(body: Keypoints) -> Floats:
    """Degrees, (..., `ANGLE_NAMES`): 180 when straight, NaN when a joint is unseen.

    Fractions give no angles, because the picture's proportions change every one of them.
    """
    if body.space == "fractions":
        return np.full((*body.scores.shape[:-1], len(ANGLE_NAMES)), np.nan)
    points = body.to(_LIMBS).seen().points.astype(np.float64)
    arms = points[..., _ends(), :] - points[..., : len(ANGLE_NAMES), None, :]
    # An angle is flat unless all three of its joints have depth.
    depth = arms[..., 2]
    arms[..., 2] = np.where(np.isnan(depth).any(axis=-1, keepdims=True), 0, depth)
    lengths = np.sqrt((arms * arms).sum(axis=-1)).prod(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        cosines = arms.prod(axis=-2).sum(axis=-1) / lengths
    degrees: Floats = np.degrees(np.arccos(cosines.clip(-1, 1)))
    return degrees
