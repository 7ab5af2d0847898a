"""What a mirror does to each class, so that learning from mirror images never merges two."""

import re
from collections.abc import Sequence

import numpy as np
from sklearn.neighbors import NearestNeighbors

from kinesia.formats.keypoints import Floats
from kinesia_workers.training.mlp import Indices

_SIDE = re.compile("left|right|Left|Right|LEFT|RIGHT")
_OTHER = {"left": "right", "Left": "Right", "LEFT": "RIGHT"}
_OTHER |= {right: left for left, right in _OTHER.items()}
_MOST_COMPARED = 4000


def mirrored_classes(
    labels: Sequence[str], targets: Indices, features: Floats, mirrored: Floats
) -> list[int] | None:
    """The class of each class's mirror image, or None where mirroring must be left off.

    `point_left` and `point_right` swap by name. Other such pairs show in the examples: mirrored,
    most of one class land among another's, as near to them as they are to each other.
    """
    position = {label: at for at, label in enumerate(labels)}
    twins = [
        position.get(_SIDE.sub(lambda side: _OTHER[side[0]], label), at)
        for at, label in enumerate(labels)
    ]
    some = slice(None, None, len(targets) // _MOST_COMPARED + 1)
    targets, search = targets[some], NearestNeighbors(n_neighbors=1).fit(features[some])
    gaps, nearest = (found[:, 0] for found in search.kneighbors(mirrored[some]))
    moves = np.linalg.norm(features[some] - mirrored[some], axis=1)
    # Landing near another class is no sign if it is hardly nearer than where it started.
    strays = (targets[nearest] != np.array(twins)[targets]) & (gaps < moves / 2)
    shares = np.bincount(targets, strays) / np.bincount(targets).clip(1)
    return None if (shares > 0.5).any() else twins
