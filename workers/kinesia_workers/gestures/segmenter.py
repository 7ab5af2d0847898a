"""Cuts a person's movement into gestures, a few ticks at a time.

A small network tells how likely each tick is to be rest, or each successive phase of a gesture. The
likeliest path through those states gives the cuts, so a gesture that follows another with no pause
shows as a return from the last phase to the first.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec import Struct, field

from kinesia.formats.keypoints import Floats
from kinesia_workers.gestures.clock import Ticks
from kinesia_workers.gestures.stance import AFTER, BEFORE, observe
from kinesia_workers.models.graphs import NUMPY
from kinesia_workers.models.mlp import Mlp

PHASES = 6
_CUT_COST = 2.0  # the evidence that ending a new segment takes; it relaxes to none as that grows
_PATIENCE = 3  # ticks for which the best path must have left a segment before it is given out
_SHORTEST = 4


class Route(NamedTuple):
    """The likeliest way into one state: where its gesture began, and the segment before that."""

    score: float
    start: int
    before: tuple[int, int]


def _at_rest(at: int = 0) -> list[Route]:
    return [Route(0, at, (0, 0))] + [Route(-1e9, at, (0, 0))] * PHASES


class SegmenterState(Struct, array_like=True):
    """Where the cutting of one unbroken stretch has got to. Positions count its ticks."""

    ticks: bytes = b""  # those still needed, from position `kept`
    kept: int = 0
    judged: int = 0
    free: int = 0  # where the last gesture ended
    stance: bytes = b""
    paths: list[Route] = field(default_factory=_at_rest)  # into rest, and into each phase


@dataclass(frozen=True)
class Segmenter:
    network: Mlp
    stance: Floats  # the training performers' neutral stance, from which each person's starts
    longest: int  # ticks, at which a segment is cut whatever it looks like

    def push(self, state: SegmenterState, new: Ticks, last: bool) -> list[Ticks]:
        """The gestures that these ticks complete. `last` ends the stretch, and `state` with it."""
        ticks = np.frombuffer(state.ticks + new.tobytes(), new.dtype)
        ready = state.kept + len(ticks) - (0 if last else AFTER)
        spans = []
        if ready > state.judged:
            for evidence in self._evidence(state, ticks, ready):
                spans += self._step(state, evidence)
        if last:
            spans += self._cut_now(state)
        gestures = [ticks[start - state.kept : end - state.kept] for start, end in spans]

        starts = [p.before[0] if p.before[1] > state.free else p.start for p in state.paths]
        needed = max(
            min(max(min(starts), self._earliest(state)), state.judged - BEFORE), state.kept
        )
        state.ticks, state.kept = ticks[needed - state.kept :].tobytes(), needed
        return gestures

    def _evidence(self, state: SegmenterState, ticks: Ticks, ready: int) -> list[list[float]]:
        window = np.arange(state.judged - BEFORE, ready + AFTER) - state.kept
        stance = np.frombuffer(state.stance, np.float32) if state.stance else self.stance
        bodies = ticks["body"].take(window, axis=0, mode="clip")
        inputs, stance = observe(bodies, stance.reshape(self.stance.shape))
        state.stance = stance.tobytes()
        # A product for each tick: one for them all would round differently for each size of piece.
        (hidden, biases), output = self.network.layers
        sums = np.maximum(inputs[:, None] @ hidden + biases, 0) @ output[0] + output[1]
        evidence: list[list[float]] = np.log(NUMPY.softmax(sums[:, 0]) + 1e-3).tolist()
        return evidence

    def _step(self, state: SegmenterState, evidence: list[float]) -> list[tuple[int, int]]:
        """Extend the paths by a tick. Each stays in its state or comes from the one before."""
        at, (rest, *phases) = state.judged, state.paths
        ending = phases[-1]
        ended = ending.score - _CUT_COST * (1 - (at - ending.start) / self.longest)
        if ended > rest.score:
            rest = Route(ended, at, (ending.start, at))
        rest = Route(rest.score, at, rest.before)
        paths = [rest, *map(max, phases, [rest, *phases])]
        state.paths = [
            Route(path.score + weight, path.start, path.before)
            for path, weight in zip(paths, evidence, strict=True)
        ]
        state.judged += 1

        best = max(state.paths)
        if at - best.start >= self.longest:
            return self._cut_now(state)
        return self._cull(state, *best.before) if at - best.before[1] >= _PATIENCE else []

    def _cut_now(self, state: SegmenterState) -> list[tuple[int, int]]:
        """Take the best path as it stands. A gesture that has hardly begun is dropped."""
        best = max(state.paths)
        spans = self._cull(state, *best.before)
        if state.paths.index(best) > PHASES // 3 or state.judged - best.start >= self.longest:
            spans += self._cull(state, best.start, state.judged)
        state.paths = _at_rest(state.judged)
        return spans

    def _cull(self, state: SegmenterState, start: int, end: int) -> list[tuple[int, int]]:
        """The segment, unless it is too brief, or most of it has been given out already."""
        fresh = max(start, self._earliest(state))
        state.free = max(state.free, end)
        return [(fresh, end)] if end - fresh >= max(_SHORTEST, (end - start) / 2) else []

    def _earliest(self, state: SegmenterState) -> int:
        return max(state.free, state.kept, state.judged - 2 * self.longest)
