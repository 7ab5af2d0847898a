"""Whether a body is like any that a model was taught.

A network names a class for anything, a handstand included. So a model keeps some of its examples,
and gives no label to a body whose trunk and legs point far from those of all of them.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kinesia.formats.keypoints import Floats
from kinesia_workers.models.graphs import NUMPY
from kinesia_workers.postures.features import LimbFeatures

_BONES = 6  # The trunk's sides, the thighs and the shins come first among a skeleton's bones.
# The root mean square of the gaps between unit vectors: as if every bone were turned by 26°.
_RADIUS = 0.45
_MOST_KEPT = 192
# In a large class, the loneliest examples are a detector's mistakes.
_LONELY_SHARE = 0.02


def stances(features: LimbFeatures, rows: Floats) -> Floats:
    """(people, 3, bones): each bone's direction across and down, and whether it is in view."""
    bones = features.measure(NUMPY, rows)
    return np.stack([bones.across, bones.down, bones.whole], axis=1)[..., :_BONES]


def _far_apart(gaps: Floats, count: int) -> list[int]:
    """Each is the farthest from those chosen before it, so that few cover them all."""
    chosen = [0]
    while len(chosen) < min(count, len(gaps)):
        chosen.append(int(gaps[chosen].min(axis=0).argmax()))
    return chosen


class Familiar:
    def __init__(self, kept: Floats) -> None:
        self.kept = kept

    @classmethod
    def of(cls, examples: Floats, targets: NDArray[np.intp]) -> "Familiar":
        """From the `stances` of examples that are in random order."""
        classes = np.unique(targets)
        kept = []
        for members in (examples[targets == target][:1000] for target in classes):
            gaps = cls(members).gaps(members)
            # Not to the very nearest, which may be the next frame of the same mistake.
            loneliness = np.sort(gaps, axis=1)[:, len(members) // 100]
            usual = loneliness <= np.quantile(loneliness, 1 - _LONELY_SHARE) + 1e-4
            count = max(_MOST_KEPT // len(classes), 16)
            kept.append(members[usual][_far_apart(gaps[usual][:, usual], count)])
        return cls(np.concatenate(kept))

    @cached_property
    def _terms(self) -> tuple[Floats, Floats]:
        across, down, whole = self.kept.transpose(1, 2, 0)
        return np.vstack([whole, across**2 + down**2, -2 * across, -2 * down]), whole.copy()

    def gaps(self, others: Floats) -> Floats:
        """(others, kept): the mean squared gap over the bones that both show."""
        across, down, whole = others.transpose(1, 0, 2)
        squares, shown = self._terms
        total = np.hstack([across**2 + down**2, whole, across, down]) @ squares
        gaps: Floats = total / np.maximum(whole @ shown, 1)
        return gaps

    def fits(self, others: Floats) -> NDArray[np.bool_]:
        return np.asarray(self.gaps(others).min(axis=1) < _RADIUS**2)
