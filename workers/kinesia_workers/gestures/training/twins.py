"""Which class a gesture belongs to when it is made with the other hand."""

import re
from collections import defaultdict

import numpy as np
from scipy.spatial.distance import cdist

from kinesia.formats.keypoints import Floats
from kinesia.formats.skeletons import mirror_name
from kinesia_workers.gestures.bodies import mirrored
from kinesia_workers.gestures.clips import outline
from kinesia_workers.gestures.training.takes import NONE, Take

_HAS_DIRECTION = re.compile("left|right|clockwise", re.IGNORECASE)
_MOST_COMPARED = 30  # of each class


def find_twins(clips: list[Take]) -> dict[str, str]:
    """The label of each class's mirror image: `flick_right` for `flick_left`, else its own.

    A class has none if its name has a direction but no opposite, or if its mirror image is as like
    another class as that one's examples are like each other. Being merely nearer to another is no
    sign here, as it is for postures: a left-handed wave is far from every right-handed one.
    """
    by_label = defaultdict(list)
    for clip in clips:
        by_label[clip.spans[0].label].append(clip.bodies)
    some = {label: shown[:: len(shown) // _MOST_COMPARED + 1] for label, shown in by_label.items()}
    plain = {label: np.array([outline(clip) for clip in shown]) for label, shown in some.items()}
    twins = {}
    for label, shown in some.items():
        twin = mirror_name(label) if mirror_name(label) in some else label
        images = np.array([outline(mirrored(clip)) for clip in shown])
        to_twin = _gap(images, plain[twin])
        near = np.clip(1.5 * _gap(plain[label], plain[label], 1), 0.25 * to_twin, 0.75 * to_twin)
        others = plain.keys() - {twin, NONE} if label != NONE else ()
        unnamed = twin == label and _HAS_DIRECTION.search(label)
        if not unnamed and all(_gap(images, plain[other]) >= near for other in others):
            twins[label] = twin
    return twins


def _gap(rows: Floats, others: Floats, rank: int = 0) -> float:
    """The usual distance from a row to the nearest of the others, or to the next nearest."""
    return float(np.median(np.sort(cdist(rows, others))[:, min(rank, len(others) - 1)]))
