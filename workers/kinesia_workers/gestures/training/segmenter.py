"""Teaches the segmenter, on runs as they were performed and on runs chained from clips."""

import numpy as np

from kinesia.contracts.trainings import MlpOptions
from kinesia.formats.keypoints import Floats
from kinesia_workers.gestures.bodies import bones, directions, mirrored, sizes
from kinesia_workers.gestures.clock import RATE
from kinesia_workers.gestures.segmenter import PHASES, Segmenter
from kinesia_workers.gestures.stance import AFTER, BEFORE, observe
from kinesia_workers.gestures.training.takes import Span, Take, chain, draw_gestures
from kinesia_workers.training.mlp import OnEpoch, fit_mlp
from kinesia_workers.training.splits import Indices

_TICKS_AN_EPOCH = 16_000
_GESTURES_A_RUN = 4
_LONGEST_SECONDS = (3, 20)
EPOCHS = 10


def fit_segmenter(takes: list[Take], seed: int, on_epoch: OnEpoch) -> Segmenter:
    resting = np.array([take.bodies[0] for take in takes])
    resting = np.concatenate([resting, mirrored(resting)])
    stance = np.median(directions(bones(resting, sizes(resting), bridge=False)), axis=0)

    def draw(rows: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
        inputs, states, ticks = [], [], 0
        gestures = draw_gestures(takes, len(rows) // 8, rng)
        while ticks < len(rows):
            run = _run(
                [gestures[at] for at in rng.integers(len(gestures), size=_GESTURES_A_RUN)], rng
            )
            padded = run.bodies.take(np.arange(-BEFORE, len(run.bodies) + AFTER), 0, mode="clip")
            padded = mirrored(padded) if rng.random() < 0.5 else padded
            padded = padded[:, ::-1] if rng.random() < 0.25 else padded  # as in a selfie
            inputs.append(observe(padded, stance)[0])
            states.append(_states(run))
            ticks += len(run.bodies)
        order = rng.permutation(ticks)
        return np.concatenate(inputs)[order], np.concatenate(states)[order]

    options = MlpOptions(seed=seed, epochs=EPOCHS, hidden=[64], dropout=0.2)
    rows = np.zeros(_TICKS_AN_EPOCH, np.intp)
    network = fit_mlp(draw, rows, 1 + PHASES, options, on_epoch=on_epoch)
    network.layers[-1][1][0] -= np.log(2)  # Rest is the commonest state; it should not win by that.
    usual = np.quantile([span.end - span.start for take in takes for span in take.spans], 0.98)
    return Segmenter(network, stance, int(RATE * np.clip(1.5 * usual / RATE, *_LONGEST_SECONDS)))


def _run(gestures: list[tuple[Take, Span]], rng: np.random.Generator) -> Take:
    """The run around the first gesture if it has one; else these gestures, with pauses or none."""
    flat = rng.random() < 0.4
    take, span = gestures[0]
    if take.is_run:
        return take.around(span, 6 * RATE).varied(rng, flat)
    pauses = rng.integers(0, 3 * RATE // 2, (len(gestures), 2)) * (
        rng.random((len(gestures), 2)) < 0.5
    )
    return chain(
        [
            take.cut(span, *(pause * (not take.is_run))).varied(rng, flat)
            for (take, span), pause in zip(gestures, pauses, strict=True)
        ]
    )


def _states(run: Take) -> Indices:
    """0 at rest, and from 1 up through each gesture."""
    states = np.zeros(len(run.bodies), np.intp)
    for start, end, _ in run.spans:
        ticks = np.arange(max(start, 0), min(end, len(states)))
        states[ticks] = 1 + (ticks - start) * PHASES // (end - start)
    return states
