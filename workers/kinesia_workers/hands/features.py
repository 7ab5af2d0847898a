"""What the landmark model sees of a hand. Rows of joints hold the 21 x, and then the 21 y."""

from itertools import combinations

import numpy as np

from kinesia.formats.keypoints import Floats
from kinesia.formats.skeletons import HAND21
from kinesia_workers.models.graphs import Matrix, Ops

JOINTS = len(HAND21)
# Multiplying by this shows a row in a mirror.
MIRROR = np.repeat(np.array([-1, 1], np.float32), JOINTS)

_EACH = np.eye(JOINTS, dtype=np.float32)
_CENTRE = np.kron(np.eye(2, dtype=np.float32), _EACH - 1 / JOINTS)
_MEAN = np.full((2 * JOINTS, 1), 1 / JOINTS, np.float32)
_TIPS = [joint for joint in HAND21.joints if joint.endswith("tip")]
_SPANS = np.array(
    [
        _EACH[HAND21.index[end]] - _EACH[HAND21.index[start]]
        for start, end in (*HAND21.bones, *combinations(["wrist", *_TIPS], 2))
    ]
).T
_ACROSS, _DOWN = np.vstack([_SPANS, 0 * _SPANS]), np.vstack([0 * _SPANS, _SPANS])
# A span that points at the camera has no direction to speak of.
_SHORT = 0.1


def as_rows(xy: Floats) -> Floats:
    """From (hands, 21, 2)."""
    return xy.transpose(0, 2, 1).reshape(-1, 2 * JOINTS).astype(np.float32)


def as_right_hands(rows: Floats, sides: Floats) -> Floats:
    """Left hands in a mirror. `sides` is a column of 1 for right and -1 for left."""
    return np.where(sides > 0, rows, rows * MIRROR)


def shapes_of(ops: Ops, rows: Matrix) -> Matrix:
    """Joints free of position and size, but not of angle: that tells `like` from `dislike`."""
    centred = rows @ _CENTRE
    return centred / ops.sqrt((centred * centred) @ _MEAN + 1e-12)


def span_lengths(shapes: Floats) -> Floats:
    """What stays of a shape however it is turned or mirrored."""
    lengths: Floats = np.hypot(shapes @ _ACROSS, shapes @ _DOWN)
    return lengths


def features_of(ops: Ops, shapes: Matrix, sides: Matrix) -> Matrix:
    """Right-handed shapes, with the length and direction of each bone and between the tips."""
    across, down = shapes @ _ACROSS, shapes @ _DOWN
    lengths = ops.sqrt(across * across + down * down + _SHORT**2)
    return ops.concatenate([shapes, across / lengths, down / lengths, lengths, sides])
