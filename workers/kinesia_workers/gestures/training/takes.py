"""Labelled movement to learn from, and the other ways in which it might have been performed."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.transform import Rotation

from kinesia.formats.keypoints import Floats
from kinesia_workers.gestures.bodies import (
    ELBOW,
    HIP,
    SHOULDER,
    flattened,
    has_depth,
    lengths,
    necks,
    resampled,
    sizes,
    solid,
)

NONE = "none"  # the label of movements that are no gesture


class Span(NamedTuple):
    start: int
    end: int
    label: str


@dataclass(frozen=True)
class Take:
    """Bodies at the clock's rate, and the gestures among them."""

    bodies: Floats
    spans: list[Span]
    is_run: bool = False  # Its gestures follow one another as they were performed.

    def cut(self, span: Span, before: int = 0, after: int = 0) -> Self:
        """One gesture, with so many ticks around it. Past the take's ends, the pose is held."""
        ticks = np.arange(span.start - before, span.end + after)
        inside = Span(max(before, 0), len(ticks) - max(after, 0), span.label)
        return replace(self, bodies=self.bodies.take(ticks, axis=0, mode="clip"), spans=[inside])

    def around(self, span: Span, reach: int) -> Self:
        """The part of a run near one gesture. The spans of others may reach past its ends."""
        first, last = max(span.start - reach, 0), span.end + reach
        spans = [
            Span(start - first, end - first, label)
            for start, end, label in self.spans
            if end > first and start < last
        ]
        return replace(self, bodies=self.bodies[first:last], spans=spans)

    def varied(self, rng: np.random.Generator, flat: bool) -> Self:
        """At another pace, by another body, before another camera; `flat`, one without depth."""
        pace = np.exp(rng.uniform(-0.45, 0.45))
        bodies = resampled(solid(self.bodies), np.arange(0, len(self.bodies), pace, dtype=float))
        bodies = (bodies - necks(bodies[:1])) / np.median(sizes(bodies))
        bodies = bodies * rng.uniform(0.88, 1.12, 3) + rng.normal(0, 0.04, (2, 6, 3))
        bodies = _restyled(bodies, rng)
        bodies += rng.normal(0, rng.uniform(0, 0.02), bodies.shape)
        slips = rng.random((len(bodies), 2, 6, 1)) < rng.choice([0, 0, 0.03])
        bodies += slips * rng.normal(0, 0.2, bodies.shape)
        deep = has_depth(self.bodies)
        turn = rng.normal(0, [6, 12, 4]) * [deep, deep, 1]
        if flat and deep and rng.random() < 0.5:
            side_on = rng.normal(90, 12) * rng.choice([-1, 1])
            turn[1] = side_on if rng.random() < 0.35 else rng.uniform(-90, 90)
        bodies = bodies @ Rotation.from_euler("xyz", turn, degrees=True).as_matrix()
        if abs(turn[1]) > 55 and rng.random() < 0.6:
            _hide_far_arm(bodies, rng.uniform(0.3, 1))
        if rng.random() < 0.3 and np.ptp(bodies[:, :, HIP:, 1], axis=0).max() < 0.3:
            # Legs that do nothing may be below the picture's edge, and so may hands at rest.
            bodies[:, :, ELBOW:][bodies[:, :, ELBOW:, 1] < rng.uniform(-1.7, -0.7)] = np.nan
        bodies = bodies.astype(np.float32)
        spans = [Span(int(s.start / pace), math.ceil(s.end / pace), s.label) for s in self.spans]
        return replace(self, bodies=bodies if deep and not flat else flattened(bodies), spans=spans)


def _hide_far_arm(bodies: Floats, width: float) -> None:
    """Side on, the trunk hides it until it reaches out by so many trunks."""
    far = bodies[:, :, SHOULDER, 2].mean(axis=0).argmax()
    arm = bodies[:, far, ELBOW:HIP]
    arm[np.abs(arm[..., 0] - necks(bodies)[:, :1]) < width] = np.nan


def _restyled(bodies: Floats, rng: np.random.Generator) -> Floats:
    """With wider or narrower arms, and often with less of whatever only goes along with the
    main movement, such as the arms' swing in a kick.
    """
    moved = np.nan_to_num(bodies - bodies[0]).reshape(-1, 2, 2, 3, 3)  # by side, limb and joint
    travel = moved[:, :, :1, :1].mean(axis=1, keepdims=True)
    sway, limbs = moved[:, :, :, :1] - travel, moved - moved[:, :, :, :1]
    extents = lengths(limbs).max(axis=(0, 3)) * [1, 1.5]
    travelled = 3 * np.abs(travel[..., 1]).max()
    most, calm = max(extents.max(), travelled, 1e-6), max(rng.uniform(-2, 4), 0)
    kept = (extents[..., None, None] / most) ** calm * [[rng.uniform(0.8, 1.3, 3)], [np.ones(3)]]
    body_kept = (travelled / most) ** calm
    less = (1 - kept) * limbs + (1 - body_kept) * (sway + travel)
    restyled: Floats = bodies - less.reshape(bodies.shape)
    return restyled


def chain(takes: list[Take]) -> Take:
    """One after another, each easing in from where the last ended. All must be `varied` first."""
    pieces, spans, length = [takes[0].bodies], list(takes[0].spans), len(takes[0].bodies)
    for take in takes[1:]:
        last = pieces[-1][-1:]
        bodies = take.bodies + necks(last) - necks(take.bodies[:1])
        easing = np.maximum(0.75 - np.arange(len(bodies), dtype=np.float32) / 4, 0)
        pieces.append(bodies + easing[:, None, None, None] * np.nan_to_num(last - bodies[:1]))
        spans += [Span(start + length, end + length, label) for start, end, label in take.spans]
        length += len(bodies)
    return Take(np.concatenate(pieces), spans)


def draw_gestures(
    takes: list[Take], count: int, rng: np.random.Generator
) -> list[tuple[Take, Span]]:
    """So many gestures: every one in turn, and those of rare classes more often."""
    gestures = [(take, span) for take in takes for span in take.spans]
    _, classes, totals = np.unique(
        [span.label for _, span in gestures], return_inverse=True, return_counts=True
    )
    shares = (totals[classes] ** -0.5).cumsum()
    drawn = np.searchsorted(shares, (np.arange(count) + rng.random()) * shares[-1] / count)
    return [gestures[at] for at in rng.permutation(drawn)]
