"""Sparing the networks the frames in which nothing moves."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from kinesia_workers.runtime.engine import Pixels

# Motion is a change of more than this many grey levels in at least this many thumbnail pixels.
_LEVELS, _PIXELS = 12, 3
# Someone who is unseen for this long has gone. It outlasts their track and their stay in a zone.
_SOMEONE_SECONDS = 5
# With someone in view, every frame is analysed for this long after motion, to see how a fall ends.
_AFTER_MOTION_SECONDS = 3
# The time between analyses of a still room: with someone in it, and in case someone was missed.
_OCCUPIED_SECONDS, _EMPTY_SECONDS = 0.9, 5


class MotionGate:
    def __init__(self) -> None:
        self._reference: Pixels | None = None
        self._analysed = self._moved = self._someone_seen = -math.inf

    def lets_through(self, thumbnail: Pixels, time: float) -> bool:
        """Frames are compared with the last that showed motion, so slow motion adds up."""
        if self._has_changed(thumbnail):
            self._reference, self._moved, interval = thumbnail, time, -math.inf
        elif time - self._someone_seen > _SOMEONE_SECONDS:
            interval = _EMPTY_SECONDS
        else:
            interval = _OCCUPIED_SECONDS if time - self._moved > _AFTER_MOTION_SECONDS else 0
        if is_due := abs(time - self._analysed) >= interval:
            self._analysed = time
        return is_due

    def saw_someone(self, time: float) -> None:
        self._someone_seen = time

    def _has_changed(self, thumbnail: Pixels) -> bool:
        if self._reference is None or self._reference.shape != thumbnail.shape:
            return True
        return bool(changed_pixels(self._reference, thumbnail).sum() >= _PIXELS)


def changed_pixels(before: Pixels, after: Pixels) -> NDArray[np.bool_]:
    return np.asarray(cv2.absdiff(before, after) > _LEVELS)
