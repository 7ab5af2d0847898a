"""Serves the models that `gestures-convolutions` made with plain ridge regression, before it had
landmarks. No recipe trains them now.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kinesia.formats.keypoints import Floats
from kinesia_workers.gestures.bodies import has_depth, lengths
from kinesia_workers.gestures.clips import describe
from kinesia_workers.gestures.convolutions import convolve
from kinesia_workers.models.graphs import NUMPY

_SHARPNESS = 10


@dataclass(frozen=True)
class LinearConvolutions:
    """Beside the kernels, it has a head for flat clips and, if it saw any, one for deep ones."""

    kernels: NDArray[np.int8]
    spreads: Floats
    weights: Floats
    biases: Floats
    centres: Floats  # of each class's poses
    reaches: Floats  # how far from its centre nearly all of a class lies

    def __call__(self, bodies: Floats) -> Floats:
        head = -1 if has_depth(bodies) else 0
        steps = describe(bodies) / self.spreads[head]
        responses = convolve(steps, self._kernels)
        poses = np.concatenate([steps.mean(axis=0), steps.min(axis=0), steps.max(axis=0)])
        features = np.concatenate([responses.max(axis=1), responses.min(axis=1), poses], axis=None)
        # An output was taught to be 1 for its own class and 0 for all else. The fewer the classes,
        # the less of "all else" it has seen, and so the higher it must be to beat `none`.
        outputs = features @ self.weights[head] + self.biases[head]
        none = min(0.1 + 0.75 / np.sqrt(len(outputs) + 1), 0.4)
        # A linear output only grows on poses unlike any that it learnt, so those count for `none`.
        best = head, outputs.argmax()
        distance = lengths((poses - self.centres[best]) / self.reaches[best])
        none += max(float(distance) - 1, 0)
        probabilities: Floats = NUMPY.softmax(_SHARPNESS * np.append(outputs, none)[None])[0]
        return probabilities

    @cached_property
    def _kernels(self) -> Floats:
        return self.kernels.astype(np.float32)
