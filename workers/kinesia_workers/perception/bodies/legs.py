"""The networks often place legs that a desk hides, and a posture would then follow the guess."""

import numpy as np

from kinesia.formats.keypoints import SEEN_SCORE, Floats
from kinesia.formats.skeletons import Skeleton

# Nine in ten pairs of legs in view have a knee with this score, and one in ten hidden ones.
_CLEAR_KNEE = 0.38


def doubt_hidden_legs(scores: Floats, skeleton: Skeleton) -> None:
    """Without a clear knee, the knees and all that follows them in the layout become guesses."""
    legs = scores[..., skeleton.index["left_knee"] :]
    is_hidden = legs[..., :2].max(axis=-1, keepdims=True) < _CLEAR_KNEE
    np.minimum(legs, np.where(is_hidden, 0.9 * SEEN_SCORE, 1), out=legs, casting="same_kind")
