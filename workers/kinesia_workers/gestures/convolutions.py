"""The default classifier: ridge regression on the peaks of random convolutions over time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kinesia.formats.keypoints import Floats
from kinesia_workers.gestures.bodies import has_depth, lengths
from kinesia_workers.gestures.clips import CHANNELS, STEPS, describe
from kinesia_workers.models.graphs import NUMPY

DILATIONS = np.array([1, 2, 2, 3])
KERNELS, WIDTH = 256, 5  # for each dilation
_OFFSETS = DILATIONS[:, None, None] * (np.arange(WIDTH) - WIDTH // 2)
_TAPS = np.clip(np.arange(STEPS)[:, None] + _OFFSETS, 0, STEPS - 1)
POSES = slice(-3 * CHANNELS, None)  # the features that are plain statistics of the channels

_SHARPNESS = 10


@dataclass(frozen=True)
class Convolutions:
    """Beside the kernels, it has a head for flat clips and, if it saw any, one for deep ones."""

    kernels: NDArray[np.int8]
    spreads: Floats
    weights: Floats
    biases: Floats
    centres: Floats  # of each class's poses
    reaches: Floats  # how far from its centre nearly all of a class lies

    def __call__(self, bodies: Floats) -> Floats:
        head = -1 if has_depth(bodies) else 0
        features = features_of(describe(bodies) / self.spreads[head], self._kernels)
        # An output is taught to be 1 for its own class and 0 for all else. The fewer the classes,
        # the less of "all else" it has seen, and so the higher it must be to beat `none`.
        outputs = features @ self.weights[head] + self.biases[head]
        none = min(0.1 + 0.75 / np.sqrt(len(outputs) + 1), 0.4)
        # A linear output only grows on poses unlike any that it learnt, so those count for `none`.
        best = head, outputs.argmax()
        distance = lengths((features[POSES] - self.centres[best]) / self.reaches[best])
        none += max(float(distance) - 1, 0)
        probabilities: Floats = NUMPY.softmax(_SHARPNESS * np.append(outputs, none)[None])[0]
        return probabilities

    @cached_property
    def _kernels(self) -> Floats:
        return self.kernels.astype(np.float32)


def features_of(steps: Floats, kernels: Floats) -> Floats:
    responses = steps[_TAPS].reshape(len(DILATIONS), STEPS, -1) @ kernels
    peaks = [responses.max(axis=1).ravel(), responses.min(axis=1).ravel()]
    return np.concatenate([*peaks, steps.mean(axis=0), steps.min(axis=0), steps.max(axis=0)])
