"""The default classifier: kernel ridge regression on the peaks of random convolutions over time.

A clip's features are reduced to a unit vector, its embedding. Each output is a weighted sum of how
like that is to some training clips, the landmarks, so all outputs fade for an unfamiliar movement.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kinesia.formats.keypoints import Floats
from kinesia_workers.gestures.bodies import SMALLEST, has_depth, lengths
from kinesia_workers.gestures.clips import CHANNELS, STEPS, describe
from kinesia_workers.models.graphs import NUMPY

DILATIONS = np.array([1, 2, 2, 3])
WIDTH = 5
_OFFSETS = DILATIONS[:, None, None] * (np.arange(WIDTH) - WIDTH // 2)
_TAPS = np.clip(np.arange(STEPS)[:, None] + _OFFSETS, 0, STEPS - 1)
_PARTS = 8  # of a clip, each of which gives its mean pose

_LOCALITY = 1.5  # how fast similarity falls with the angle between two embeddings
# `none` holds such varied movements that its output is high for a gesture in an unfamiliar style.
_NONE_WEIGHT = 0.5
_SHARPNESS = 10


@dataclass(frozen=True)
class Convolutions:
    """All but `kernels` and `threshold` have a row for each head: one for flat clips and, if the
    model saw any, one for those with depth.
    """

    kernels: NDArray[np.int8]
    threshold: Floats  # The best output must beat a level, plus a share of the second best.
    spreads: Floats  # of the channels
    means: Floats  # of the features
    scales: Floats
    components: NDArray[np.int8]
    gains: Floats  # of the components
    landmarks: NDArray[np.int8]
    weights: Floats  # for each label, and last for the examples of `none`

    def __call__(self, bodies: Floats) -> Floats:
        head = -1 if has_depth(bodies) else 0
        kernels, projections, landmarks = self._as_floats
        features = features_of(describe(bodies) / self.spreads[head], kernels)
        standard = standardised(features, self.means[head], self.scales[head])
        outputs = similarities(standard @ projections[head], landmarks[head]) @ self.weights[head]
        runner_up = np.sort(np.append(outputs[:-1], 0))[-2]
        outputs[-1] = max(_NONE_WEIGHT * outputs[-1], self.threshold @ [1, runner_up])
        probabilities: Floats = NUMPY.softmax(_SHARPNESS * outputs[None])[0]
        return probabilities

    @cached_property
    def _as_floats(self) -> tuple[Floats, Floats, Floats]:
        projections = self.components * self.gains[:, None]
        return self.kernels.astype("f4"), projections, unit(self.landmarks.astype("f4"))


def convolve(steps: Floats, kernels: Floats) -> Floats:
    """(dilations, STEPS, kernels)."""
    responses: Floats = steps[_TAPS].reshape(len(DILATIONS), STEPS, -1) @ kernels
    return responses


def features_of(steps: Floats, kernels: Floats) -> Floats:
    """Each kernel's peaks, in the whole clip and in either half, and the poses passed through."""
    responses, poses = convolve(steps, kernels), steps[:, :CHANNELS]
    halves = responses.reshape(len(DILATIONS), 2, STEPS // 2, -1).max(axis=2)
    peaks = halves, halves.max(axis=1), responses.min(axis=1), np.abs(responses).mean(axis=1)
    parts = poses.reshape(_PARTS, -1, CHANNELS).mean(axis=1)
    statistics = parts, parts.mean(axis=0), poses.min(axis=0), poses.max(axis=0)
    return np.concatenate([*peaks, *statistics], axis=None)


def standardised(features: Floats, means: Floats, scales: Floats) -> Floats:
    """A feature of unknown joints is exactly 0. It stays so, and speaks for no class."""
    return np.where(features == 0, 0, (features - means) / scales)


def similarities(embeddings: Floats, landmarks: Floats) -> Floats:
    result: Floats = np.exp(_LOCALITY * (unit(embeddings) @ landmarks.T - 1))
    return result


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(lengths(vectors), SMALLEST)[..., None]
