"""Keeping a person's left and right through a frame in which the detector exchanges them."""

from dataclasses import replace
from functools import cache

import numpy as np

from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.formats.skeletons import Skeleton

_LEG_WORDS = {"hip", "knee", "ankle", "heel", "foot", "toe"}
# Someone who turns round is side on for a while. Only a pair of joints that is this share of their
# size apart, both before and after, has jumped.
_APART = 0.08


def without_flips(joints: Keypoints, before: Floats, size: float) -> Keypoints:
    """The sides are swapped back in whichever half of the body has flipped since `before`.

    With no flip, the result is `joints` itself.
    """
    for left, right, order in _halves(joints.skeleton):
        now, then = joints.xy[left] - joints.xy[right], before[left, :2] - before[right, :2]
        widths = np.hypot(*now), np.hypot(*then)
        if min(widths) > _APART * size and now @ then < -0.5 * widths[0] * widths[1]:
            joints = replace(joints, points=joints.points[order], scores=joints.scores[order])
    return joints


@cache
def _halves(skeleton: Skeleton) -> list[tuple[int, int, list[int]]]:
    """For the upper and the lower body: the pair that tells its sides, and the swapped order."""
    is_leg = [not _LEG_WORDS.isdisjoint(joint.split("_")) for joint in skeleton.joints]
    halves = []
    for pair, of_legs in (("shoulder", False), ("hip", True)):
        left, right = (skeleton.index.get(f"{side}_{pair}") for side in ("left", "right"))
        if left is not None and right is not None:
            order = [m if is_leg[at] == of_legs else at for at, m in enumerate(skeleton.mirror)]
            halves.append((left, right, order))
    return halves
