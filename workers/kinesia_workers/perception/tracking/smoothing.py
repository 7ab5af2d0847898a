"""Steadying joints from frame to frame.

Each joint moves a share of the way to where it is now seen. Noise errs in every direction and
cancels out, while movement errs one way, so the share grows with how one-sided the recent errors
are, and with the size of this one. It counts in frames, so it does the same at any frame rate.
"""

from dataclasses import replace

import numpy as np

from kinesia.formats.keypoints import Floats, Keypoints

_LEAST_SHARE = 0.04
_RECENCY = 0.15  # the weight of the newest error in their running means
_SCORE_SHARE = 0.5
# An error of this share of the figure's size is surely movement.
_SURE_STEP = 0.04
_DEPTH_LEEWAY = np.array([1, 2], np.float32)
_NOISE_LEEWAY = 8


def smooth(state: bytes, seen: Keypoints, size: float) -> tuple[bytes, Keypoints]:
    """The next state, and the steadied joints. An empty state starts afresh."""
    # For each joint: its place, its mean error, its errors' mean length in the plane and in
    # depth, and its score.
    if state:
        rows = np.frombuffer(state, np.float32).reshape(-1, 9).copy()
    else:
        rows = np.full((len(seen.skeleton), 9), np.nan, np.float32)
    points, bias, spread, scores = rows[:, :3], rows[:, 3:6], rows[:, 6:8], rows[:, 8]
    fresh = np.isnan(points[:, 0])
    if fresh.any():
        rows[fresh] = 0
        points[fresh], scores[fresh] = seen.points[fresh], seen.scores[fresh]

    errors = seen.points - points
    lengths = _lengths(errors)
    # The part of the errors that cancels out is noise, and a step must stand out from it.
    noise = spread - _lengths(bias)
    sure = lengths / (_SURE_STEP * size * _DEPTH_LEEWAY + _NOISE_LEEWAY * noise)
    bias += _RECENCY * (errors - bias)
    spread += _RECENCY * (lengths - spread)
    one_sided = _lengths(bias) / (spread + 1e-3 * size)
    shares = np.minimum(_LEAST_SHARE + one_sided**2 + sure**2, 1)
    points += shares[:, [0, 0, 1]] * errors
    scores += _SCORE_SHARE * (seen.scores - scores)
    return rows.tobytes(), replace(seen, points=points, scores=scores)


def last_points(state: bytes) -> Floats:
    """The joints that `smooth` gave with this state."""
    return np.frombuffer(state, np.float32).reshape(-1, 9)[:, :3]


def _lengths(vectors: Floats) -> Floats:
    lengths = np.abs(vectors[:, 1:])
    lengths[:, 0] = np.hypot(vectors[:, 0], vectors[:, 1])
    return lengths
