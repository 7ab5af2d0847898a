"""Sparing the networks the frames of a room in which nobody is seen and nothing moves."""

import math

import cv2
import numpy as np

from kinesia_workers.runtime.engine import Pixels

# Motion is a change of more than this many grey levels in at least this many thumbnail pixels.
_LEVELS, _PIXELS = 12, 3
# Every frame is analysed for this long after someone was seen, which outlasts their track. Someone
# who falls may be lost for a moment, and then lie still.
_AFTER_SOMEONE_SECONDS = 5
# A still room is analysed this often all the same, in case someone in it was missed.
_STILL_SECONDS = 2


class MotionGate:
    def __init__(self) -> None:
        self._reference: Pixels | None = None
        self._analysed = self._someone_seen = -math.inf

    def lets_through(self, thumbnail: Pixels, time: float) -> bool:
        """Frames are compared with the last that was let through, so slow motion adds up."""
        is_due = (
            time - self._someone_seen < _AFTER_SOMEONE_SECONDS
            or time - self._analysed >= _STILL_SECONDS
            or self._has_changed(thumbnail)
        )
        if is_due:
            self._reference, self._analysed = thumbnail, time
        return is_due

    def saw_someone(self, time: float) -> None:
        self._someone_seen = time

    def _has_changed(self, thumbnail: Pixels) -> bool:
        if self._reference is None or self._reference.shape != thumbnail.shape:
            return True
        return np.count_nonzero(cv2.absdiff(thumbnail, self._reference) > _LEVELS) >= _PIXELS
