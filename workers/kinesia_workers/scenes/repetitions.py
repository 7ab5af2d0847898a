"""Counting repetitions from one person's joint angles.

Each movement watches one angle leave its resting value and come back. A squat also bends the hips
and often the arms, so of the cycles that coincide only the first movement's in the list counts.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from msgspec import Struct

from kinesia.contracts.streams import Event
from kinesia.formats.angles import ANGLE_NAMES, joint_angles
from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.formats.skeletons import Skeleton

_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.35, 20
_MAX_GAP_SECONDS = 2
# Degrees: from an extreme, within which the joint is still there; and the least that is a move.
_NEAR, _MOVE = 5, 0.5
# The share of the way back that completes a cycle once the joint has stopped, or at once.
_MOSTLY_BACK, _FULLY_BACK = 0.65, 0.99
_STOPPED_SECONDS = 0.2
# Walking bends a knee as far as a shallow lunge does, but the hips stay up.
_SINKING = 0.15
_STANCE = Skeleton(
    "stance",
    ("left_shoulder", "right_shoulder", "left_hip", "right_hip", "left_ankle", "right_ankle"),
)
_HANGING = 80  # degrees at the shoulder

# What else is so at a movement's turn: the hips have sunk, the trunk lies, or the upper arm hangs.
Body = Literal["sinks", "lies", "hangs", "any"]


@dataclass(frozen=True)
class Movement:
    label: str
    joints: tuple[str, ...]  # The most closed one speaks for them all.
    least_range: float
    reaches: float = 180  # The angle must close to this, or open to its negative.
    body: Body = "any"
    opens: bool = False  # It rests closed, as a shoulder does.


def _both(joint: str) -> tuple[str, str]:
    return f"left_{joint}", f"right_{joint}"


def _curls(reaches: float, body: Body) -> tuple[Movement, ...]:
    return tuple(Movement("arm_curl", (elbow,), 70, reaches, body) for elbow in _both("elbow"))


def _legs(label: str) -> Movement:
    return Movement(label, _both("knee"), 35, body="sinks")


_JUMPING_JACK = Movement("jumping_jack", _both("shoulder"), 90, opens=True)
EXERCISES: dict[str, tuple[Movement, ...]] = {
    "auto": (
        _legs("squat"),
        Movement("push_up", _both("elbow"), 45, 120, body="lies"),
        Movement("hinge", _both("hip"), 55, 110),
        *_curls(70, "hangs"),
        replace(_JUMPING_JACK, reaches=-130),
    ),
    "none": (),
    "squat": (_legs("squat"),),
    "lunge": (_legs("lunge"),),
    "arm_curl": _curls(80, "any"),
    "push_up": (Movement("push_up", _both("elbow"), 40, 125),),
    "pull_up": (Movement("pull_up", _both("elbow"), 60, 100),),
    "sit_up": (Movement("sit_up", _both("hip"), 35),),
    "deadlift": (Movement("deadlift", _both("hip"), 45),),
    "jumping_jack": (_JUMPING_JACK,),
    **{
        name: (Movement(name, joints, 35, opens=joint == "shoulder"),)
        for joint in ("shoulder", "elbow", "hip", "knee")
        for name, joints in [(joint, _both(joint)), *((one, (one,)) for one in _both(joint))]
    },
}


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


class Counting(Struct, array_like=True):
    cycles: list[Cycle] = []
    seen: float = -math.inf
    count: int = 0
    last: tuple[float, float] = (-math.inf, -math.inf)


class Counter:
    def __init__(self, exercise: str, state: Counting, track: int) -> None:
        self._movements, self._state, self._track = EXERCISES[exercise], state, track
        self._is_auto = exercise == "auto"

    def follow(self, bodies: Keypoints, times: Floats) -> list[Event]:
        """The repetitions that these frames complete."""
        if not self._movements:
            return []
        # Each is (frames, sides, xy). Side on, only the near side may be known.
        shoulders, hips, ankles = bodies.to(_STANCE).xy.reshape(-1, 3, 2, 2).swapaxes(0, 1)
        heights = np.fmax(*(ankles - hips)[..., 1].T)
        lying = np.greater(*np.abs(shoulders - hips).T).any(axis=0)
        events: list[Event] = []
        rows = times, joint_angles(bodies), heights, lying
        for time, degrees, height, lies in zip(*(row.tolist() for row in rows), strict=True):
            if time - self._state.seen > _MAX_GAP_SECONDS:
                events += self.finish()
                self._state.cycles = [Cycle() for _ in self._movements]
            self._state.seen = time
            angles = dict(zip(ANGLE_NAMES, degrees, strict=True))
            for at, movement in enumerate(self._movements):
                if _advance(self._state.cycles[at], movement, angles, time, height, lies):
                    events += self._complete(at)
        return events

    def finish(self) -> list[Event]:
        """A repetition that was all but complete when the frames ended."""
        cycles = enumerate(self._state.cycles)
        return [
            e for at, cycle in cycles if _is_back(cycle, _MOSTLY_BACK) for e in self._complete(at)
        ]

    def _complete(self, at: int) -> list[Event]:
        state, movement = self._state, self._movements[at]
        cycle = state.cycles[at]
        state.cycles[at] = Cycle(cycle.back, cycle.end, cycle.height, recent=cycle.recent)
        middle, (start, end) = (cycle.start + cycle.end) / 2, state.last
        is_counted = start < middle < end - 0.15 * (end - start)
        is_part_of_another = any(
            _qualifies(other, leader) and other.start > cycle.start - 1
            for other, leader in zip(state.cycles[:at], self._movements, strict=False)
            if leader.label != movement.label
        )
        is_brief = cycle.end - cycle.start < _SHORTEST_SECONDS
        if is_counted or is_part_of_another or is_brief or not _qualifies(cycle, movement):
            return []
        state.count, state.last = state.count + 1, (cycle.start, cycle.end)
        extremes = [round(abs(angle or 0), 1) for angle in (cycle.top, cycle.bottom)]
        turn = (cycle.turned + cycle.left) / 2
        phases = [turn - cycle.start, cycle.end - turn][:: -1 if movement.opens else 1]
        event = Event(
            type="repetition",
            track=self._track,
            # Angles alone cannot tell a squat from a lunge, so `auto` names only the joint.
            label=cycle.joint.partition("_")[2] if self._is_auto else movement.label,
            start=cycle.start,
            end=cycle.end,
            count=state.count,
            joint=cycle.joint,
            min_angle=min(extremes),
            max_angle=max(extremes),
            down_seconds=round(phases[0], 3),
            up_seconds=round(phases[1], 3),
        )
        return [event]


def _advance(
    cycle: Cycle,
    movement: Movement,
    angles: dict[str, float],
    time: float,
    height: float,
    lies: bool,
) -> bool:
    """Take in one frame. True when that completes the cycle."""
    known = [(angles[name], name) for name in movement.joints if not math.isnan(angles[name])]
    if not known:
        return False
    newest, joint = min(known)
    newest = -newest if movement.opens else newest
    # The median of three frames ignores one in which a joint jumps.
    before = cycle.recent or [newest] * 3
    cycle.recent = [*before[1:], newest]
    angle = sorted(cycle.recent)[1]
    if time - cycle.start > _LONGEST_SECONDS:  # a change of posture, and no cycle
        cycle.top, cycle.bottom, cycle.start = angle, None, time
    if cycle.bottom is None:
        if angle > cycle.top - _NEAR and angle > sorted(before)[1] - _MOVE / 2:
            cycle.top, cycle.start, cycle.height = max(cycle.top, angle), time, height
        if angle > cycle.top - movement.least_range:
            return False
        cycle.bottom, cycle.turned, cycle.lowest = math.inf, time, height
    cycle.lowest = min(cycle.lowest, height)
    if angle < cycle.bottom - _MOVE:
        cycle.turned = time
    if angle < cycle.bottom:
        cycle.bottom, cycle.joint = angle, joint
        is_raised = angles[joint.replace("elbow", "shoulder")] > _HANGING
        cycle.is_posed = lies if movement.body == "lies" else not is_raised
    if angle < cycle.bottom + _NEAR / 2:
        cycle.left, cycle.back = time, angle
    if angle > cycle.back + _MOVE:
        cycle.back, cycle.end = angle, time
    has_stopped = time - cycle.end >= _STOPPED_SECONDS or angle < cycle.back - 2 * _NEAR
    return _is_back(cycle, _MOSTLY_BACK if has_stopped else _FULLY_BACK)


def _is_back(cycle: Cycle, share: float) -> bool:
    bottom = cycle.bottom
    return bottom is not None and cycle.back - bottom >= share * (cycle.top - bottom)


def _qualifies(cycle: Cycle, movement: Movement) -> bool:
    if cycle.bottom is None or cycle.bottom > movement.reaches:
        return False
    if movement.body == "sinks":
        return cycle.lowest < (1 - _SINKING) * cycle.height
    return movement.body == "any" or cycle.is_posed
