"""What a mirror does to each class, so that learning from mirror images never merges two."""

import re
from collections.abc import Sequence

import numpy as np
from sklearn.metrics import euclidean_distances

from kinesia.formats.keypoints import Floats
from kinesia_workers.training.splits import Indices

_SIDE = re.compile("left|right|Left|Right|LEFT|RIGHT")
_OTHER = {"left": "right", "Left": "Right", "LEFT": "RIGHT"}
_OTHER |= {right: left for left, right in _OTHER.items()}
_MOST_COMPARED = 2000
_MUCH_NEARER = 0.5


def mirrored_classes(
    labels: Sequence[str], targets: Indices, features: Floats, mirrored: Floats
) -> list[int] | None:
    """The class of each class's mirror image, or None where mirroring must be left off.

    `point_left` and `point_right` swap by name. Other such pairs show in the examples: mirrored,
    most of one class land much nearer to another's examples than to their own.
    """
    position = {label: at for at, label in enumerate(labels)}
    twins = [
        position.get(_SIDE.sub(lambda side: _OTHER[side[0]], label), at)
        for at, label in enumerate(labels)
    ]
    some = slice(None, None, len(targets) // _MOST_COMPARED + 1)
    targets, features, mirrored = targets[some], features[some], mirrored[some]
    gaps = euclidean_distances(mirrored, features)
    is_twin = np.array(twins)[targets][:, None] == targets
    to_twin, to_other = (np.where(mask, gaps, np.inf).min(axis=1) for mask in (is_twin, ~is_twin))
    # A mirror image may well be like nothing that was shown; it strays only if it is like another.
    strays = to_other < to_twin * _MUCH_NEARER
    shares = np.bincount(targets, strays) / np.bincount(targets).clip(1)
    return None if (shares > 0.5).any() else twins
