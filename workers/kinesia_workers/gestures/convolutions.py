"""The default classifier: ridge regression on the peaks of random convolutions over time."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kinesia.formats.keypoints import Floats
from kinesia_workers.gestures.bodies import has_depth, lengths, mirrored
from kinesia_workers.gestures.clips import CHANNELS, STEPS, describe
from kinesia_workers.gestures.training.aimless import aimless
from kinesia_workers.gestures.training.takes import Span, Take, draw_gestures
from kinesia_workers.models.graphs import NUMPY

_DILATIONS = np.array([1, 2, 2, 3])
_KERNELS, _WIDTH = 256, 5  # for each dilation
_OFFSETS = _DILATIONS[:, None, None] * (np.arange(_WIDTH) - _WIDTH // 2)
_TAPS = np.clip(np.arange(STEPS)[:, None] + _OFFSETS, 0, STEPS - 1)
_POSES = slice(-3 * CHANNELS, None)  # the features that are plain statistics of the channels

_VARIANTS = 6  # of each example, within the bounds below
_FEWEST, _MOST = 1200, 12_000
_AIMLESS = 0.6  # made-up movements for each variant
_PENALTY = 0.08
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
        features = _features(describe(bodies) / self.spreads[head], self._kernels)
        # An output is taught to be 1 for its own class and 0 for all else. The fewer the classes,
        # the less of "all else" it has seen, and so the higher it must be to beat `none`.
        outputs = features @ self.weights[head] + self.biases[head]
        none = min(0.1 + 0.75 / np.sqrt(len(outputs) + 1), 0.4)
        # A linear output only grows on poses unlike any that it learnt, so those count for `none`.
        best = head, outputs.argmax()
        distance = lengths((features[_POSES] - self.centres[best]) / self.reaches[best])
        none += max(float(distance) - 1, 0)
        probabilities: Floats = NUMPY.softmax(_SHARPNESS * np.append(outputs, none)[None])[0]
        return probabilities

    @cached_property
    def _kernels(self) -> Floats:
        return self.kernels.astype(np.float32)

    @classmethod
    def fit(cls, takes: list[Take], labels: list[str], twins: Mapping[str, str], seed: int) -> Self:
        """`twins` gives the label of each class's mirror image, where that may be learnt."""
        rng = np.random.default_rng(seed)
        kernels = _random_kernels(rng)
        shown = Counter(span.label for take in takes for span in take.spans)
        count = np.clip(_VARIANTS * shown.total(), _FEWEST, _MOST)
        # A few examples show little of how a class may vary.
        leeway = 1 + 2 / np.array([shown[label] for label in labels])
        heads = []
        for flat in (True, False) if any(has_depth(take.bodies) for take in takes) else (True,):
            gestures = draw_gestures(takes, count, rng)
            unknown = [aimless(take, rng) for take, _ in gestures[: int(count * _AIMLESS)]]
            gestures += [(take, take.spans[0]) for take in unknown]
            steps, names = zip(*(_variant(*g, twins, flat, rng) for g in gestures), strict=True)
            targets = np.equal.outer(names, labels).astype(np.float32)
            heads.append(_fit_head(np.array(steps), targets, kernels.astype(np.float32), leeway))
        return cls(kernels, *map(np.array, zip(*heads, strict=True)))


def _random_kernels(rng: np.random.Generator) -> NDArray[np.int8]:
    """Each reads a few channels and sums to zero over time, so it ignores how a body is built."""
    kernels = rng.integers(-2, 3, size=(len(_DILATIONS), _WIDTH, CHANNELS, _KERNELS))
    kernels = kernels * _WIDTH - kernels.sum(axis=1, keepdims=True)
    share = rng.uniform(0.05, 0.35, (len(_DILATIONS), 1, 1, _KERNELS))
    kernels *= rng.random((len(_DILATIONS), 1, CHANNELS, _KERNELS)) < share
    return np.asarray(kernels.reshape(len(_DILATIONS), -1, _KERNELS), np.int8)


def _features(steps: Floats, kernels: Floats) -> Floats:
    responses = steps[_TAPS].reshape(len(_DILATIONS), STEPS, -1) @ kernels
    peaks = [responses.max(axis=1).ravel(), responses.min(axis=1).ravel()]
    return np.concatenate([*peaks, steps.mean(axis=0), steps.min(axis=0), steps.max(axis=0)])


def _variant(
    take: Take, span: Span, twins: Mapping[str, str], flat: bool, rng: np.random.Generator
) -> tuple[Floats, str]:
    """A gesture as it might have been performed, and as the segmenter might have cut it."""
    slack = (span.end - span.start) // 7
    bodies = take.cut(span, *rng.integers(-slack, 4, 2)).varied(rng, flat).bodies
    if span.label in twins and rng.random() < 0.45:
        return describe(mirrored(bodies)), twins[span.label]
    return describe(bodies), span.label


def _fit_head(
    steps: Floats, targets: Floats, kernels: Floats, leeway: Floats
) -> tuple[Floats, ...]:
    from sklearn.linear_model import Ridge  # Serving needs none of scikit-learn.

    spreads = steps.std(axis=(0, 1)) + 0.2
    features = np.array([_features(clip / spreads, kernels) for clip in steps])
    scales = features.std(axis=0) + 0.02
    features /= scales
    members = [features[own, _POSES] for own in targets.T > 0]
    centres = np.array([poses.mean(axis=0) for poses in members]) * scales[_POSES]
    radii = [np.quantile(lengths(poses - poses.mean(axis=0)), 0.95) for poses in members]
    reaches = np.outer(radii * leeway, scales[_POSES]).astype(np.float32)
    ridge = Ridge(_PENALTY * len(steps), copy_X=False).fit(features, targets)
    weights = ridge.coef_.reshape(targets.shape[1], -1).T / scales[:, None]
    return spreads, weights, ridge.intercept_, centres, reaches
