"""Counting repetitions from one person's joint angles.

Each movement watches one angle leave its resting value and come back. A squat also bends the hips
and often the arms, so of the cycles that coincide only the first movement's in the list counts.
"""

import math

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from kinesia.contracts.streams import Event
from kinesia.formats.angles import ANGLE_NAMES, joint_angles
from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.formats.skeletons import Skeleton
from kinesia_workers.scenes.tracking.cycles import MOSTLY_BACK, Cycle
from kinesia_workers.scenes.tracking.exercises import EXERCISES

_SHORTEST_SECONDS = 0.35
_MAX_GAP_SECONDS = 2
_STANCE = Skeleton(
    "stance",
    ("left_shoulder", "right_shoulder", "left_hip", "right_hip", "left_ankle", "right_ankle"),
)


class Counting(Struct, array_like=True):
    cycles: list[Cycle] = []
    seen: float = -math.inf
    count: int = 0
    last: tuple[float, float] = (-math.inf, -math.inf)


class RepetitionCounter:
    def __init__(self, exercise: str, state: Counting, track: int) -> None:
        self._movements, self._state, self._track = EXERCISES[exercise], state, track
        self._is_auto = exercise == "auto"

    def follow(self, bodies: Keypoints, times: Floats) -> list[Event]:
        """The repetitions that these frames complete."""
        if not self._movements:
            return []
        if bodies.space == "fractions":
            # A limb still bends and straightens in a stretched picture, but by other angles.
            flat = Keypoints.of(bodies.skeleton, bodies.xy, bodies.scores)
            counted = self.follow(flat, times)
            return [replace(event, min_angle=None, max_angle=None) for event in counted]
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
                if self._state.cycles[at].advance(movement, angles, time, height, lies):
                    events += self._complete(at)
        return events

    def finish(self) -> list[Event]:
        """A repetition that was all but complete when the frames ended."""
        cycles = enumerate(self._state.cycles)
        return [e for at, cycle in cycles if cycle.is_back(MOSTLY_BACK) for e in self._complete(at)]

    def _complete(self, at: int) -> list[Event]:
        state, movement = self._state, self._movements[at]
        cycle = state.cycles[at]
        state.cycles[at] = Cycle(cycle.back, cycle.end, cycle.height, recent=cycle.recent)
        middle, (start, end) = (cycle.start + cycle.end) / 2, state.last
        is_counted = start < middle < end - 0.15 * (end - start)
        is_part_of_another = any(
            other.qualifies(leader) and other.start > cycle.start - 1
            for other, leader in zip(state.cycles[:at], self._movements, strict=False)
            if leader.label != movement.label
        )
        is_brief = cycle.end - cycle.start < _SHORTEST_SECONDS
        if is_counted or is_part_of_another or is_brief or not cycle.qualifies(movement):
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
