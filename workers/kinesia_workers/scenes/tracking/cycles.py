"""One joint angle leaving its resting value and coming back."""

import math

from msgspec import Struct

from kinesia_workers.scenes.tracking.exercises import Movement

_LONGEST_SECONDS = 20
# Degrees: from an extreme, within which the joint is still there; and the least that is a move.
_NEAR, _MOVE = 5, 0.5
# The share of the way back that completes a cycle once the joint has stopped, or at once.
MOSTLY_BACK, _FULLY_BACK = 0.65, 0.99
_STOPPED_SECONDS = 0.2
# Walking bends a knee as far as a shallow lunge does, but the hips stay up.
_SINKING = 0.15
_HANGING = 80  # degrees at the shoulder


class Cycle(Struct, array_like=True):
    """One movement's progress. For one that opens, the angles here are negated."""

    top: float = -math.inf
    start: float = 0  # when it was last at the top
    height: float = 0  # the hips', then
    bottom: float | None = None  # None until it has gone far enough to be a cycle
    joint: str = ""
    turned: float = 0  # when it came to the bottom
    left: float = 0  # and when it was last there
    lowest: float = 0
    is_posed: bool = False
    back: float = 0
    end: float = 0
    recent: list[float] = []

    def advance(
        self, movement: Movement, angles: dict[str, float], time: float, height: float, lies: bool
    ) -> bool:
        """Take in one frame. True when that completes the cycle."""
        known = [(angles[name], name) for name in movement.joints if not math.isnan(angles[name])]
        if not known:
            return False
        newest, joint = min(known)
        newest = -newest if movement.opens else newest
        # The median of three frames ignores one in which a joint jumps.
        before = self.recent or [newest] * 3
        self.recent = [*before[1:], newest]
        angle = sorted(self.recent)[1]
        if time - self.start > _LONGEST_SECONDS:  # a change of posture, and no cycle
            self.top, self.bottom, self.start = angle, None, time
        if self.bottom is None:
            if angle > self.top - _NEAR and angle > sorted(before)[1] - _MOVE / 2:
                self.top, self.start, self.height = max(self.top, angle), time, height
            if angle > self.top - movement.least_range:
                return False
            self.bottom, self.turned, self.lowest = math.inf, time, height
        self.lowest = min(self.lowest, height)
        if angle < self.bottom - _MOVE:
            self.turned = time
        if angle < self.bottom:
            self.bottom, self.joint = angle, joint
            is_raised = angles[joint.replace("elbow", "shoulder")] > _HANGING
            self.is_posed = lies if movement.condition == "lies" else not is_raised
        if angle < self.bottom + _NEAR / 2:
            self.left, self.back = time, angle
        if angle > self.back + _MOVE:
            self.back, self.end = angle, time
        has_stopped = time - self.end >= _STOPPED_SECONDS or angle < self.back - 2 * _NEAR
        return self.is_back(MOSTLY_BACK if has_stopped else _FULLY_BACK)

    def is_back(self, share: float) -> bool:
        bottom = self.bottom
        return bottom is not None and self.back - bottom >= share * (self.top - bottom)

    def qualifies(self, movement: Movement) -> bool:
        if self.bottom is None or self.bottom > movement.reaches:
            return False
        if movement.condition == "sinks":
            return self.lowest < (1 - _SINKING) * self.height
        return movement.condition == "any" or self.is_posed
