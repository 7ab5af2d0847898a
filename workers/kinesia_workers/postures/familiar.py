"""Whether a body is like any that a model was taught.

A network names a class for anything, a handstand included. So a model keeps some of its examples,
and gives no label to a body whose trunk and legs point far from those of all of them.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kinesia.formats.keypoints import Floats
from kinesia_workers.models.graphs import NUMPY, Matrix, Ops
from kinesia_workers.postures.features import LimbFeatures

_BONES = 6  # The trunk's sides, the thighs and the shins come first among a skeleton's bones.
# The root mean square of the gaps between unit vectors: as if every bone were turned by 26°.
_RADIUS = 0.45
_MOST_KEPT = 192
# In a large class, the loneliest examples are a detector's mistakes.
_LONELY_SHARE = 0.02


def stances(ops: Ops, features: LimbFeatures, rows: Matrix) -> Matrix:
    """For each person: the bones' directions across, then down, then whether each is in view."""
    bones = features.measure(ops, rows)
    first = np.eye(len(features.skeleton.bones), _BONES, dtype=np.float32)
    return ops.concatenate([part @ first for part in (bones.across, bones.down, bones.whole)])


def _far_apart(gaps: Floats, count: int) -> list[int]:
    """Each is the farthest from those chosen before it, so that few cover them all."""
    chosen = [0]
    while len(chosen) < min(count, len(gaps)):
        chosen.append(int(gaps[chosen].min(axis=0).argmax()))
    return chosen


class Familiar:
    def __init__(self, kept: Floats) -> None:
        self.kept = kept.reshape(-1, 3, _BONES)

    @classmethod
    def of(cls, examples: Floats, targets: NDArray[np.intp]) -> "Familiar":
        """From the `stances` of examples that are in random order."""
        classes = np.unique(targets)
        kept = []
        for members in (examples[targets == target][:1000] for target in classes):
            gaps = cls(members).gaps(NUMPY, members)
            # Not to the very nearest, which may be the next frame of the same mistake.
            loneliness = np.sort(gaps, axis=1)[:, len(members) // 100]
            usual = loneliness <= np.quantile(loneliness, 1 - _LONELY_SHARE) + 1e-4
            count = max(_MOST_KEPT // len(classes), 16)
            kept.append(members[usual][_far_apart(gaps[usual][:, usual], count)])
        return cls(np.concatenate(kept))

    @cached_property
    def _terms(self) -> tuple[Floats, Floats, Floats]:
        """The squared gap is a² - 2ab + b², so it is linear in a stance and in its square."""
        across, down, whole = self.kept.transpose(1, 2, 0)
        none = np.zeros_like(whole)
        return (
            np.vstack([whole, whole, none]),
            np.vstack([-2 * across, -2 * down, across**2 + down**2]),
            np.vstack([none, none, whole]),
        )

    def gaps(self, ops: Ops, others: Matrix) -> Matrix:
        """(others, kept): the mean squared gap over the bones that both show."""
        of_squares, of_values, shared = self._terms
        total = (others * others) @ of_squares + others @ of_values
        return total / ops.maximum(others @ shared, 1.0)

    def matches(self, ops: Ops, others: Matrix) -> Matrix:
        """(others, 1): how many of the kept examples each is near."""
        is_near = ops.at_least(self.gaps(ops, others) * -1.0, -(_RADIUS**2))
        return is_near @ np.ones((len(self.kept), 1), np.float32)
