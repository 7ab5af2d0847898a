"""Fitting the default classifier, on variants of the examples and on made-up movements."""

from collections import Counter
from statistics import median

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

from kinesia.formats.keypoints import Floats
from kinesia_workers.gestures.bodies import has_depth, lengths, mirrored
from kinesia_workers.gestures.clips import CHANNELS, describe
from kinesia_workers.gestures.convolutions import (
    DILATIONS,
    KERNELS,
    POSES,
    WIDTH,
    Convolutions,
    features_of,
)
from kinesia_workers.gestures.training.aimless import aimless
from kinesia_workers.gestures.training.takes import Span, Take, draw_gestures
from kinesia_workers.training.mirroring import Twins

_VARIANTS = 6  # of each example, within the bounds below
_FEWEST, _MOST = 1200, 12_000
_AIMLESS = 0.6  # made-up movements for each variant
_PENALTY = 0.08
# A model of few examples has met little of how people move, and would name most of it. So by the
# examples of a usual class: how far its poses reach, in radii, and what its outputs lose.
_EXAMPLES, _REACHES, _DOUBTS = (5, 15), (0.7, 1.1), (0.11, 0)


def fit_convolutions(takes: list[Take], labels: list[str], twins: Twins, seed: int) -> Convolutions:
    """`twins` gives the label of each class's mirror image, where that may be learnt."""
    rng = np.random.default_rng(seed)
    kernels = _random_kernels(rng)
    shown = Counter(span.label for take in takes for span in take.spans)
    count = np.clip(_VARIANTS * shown.total(), _FEWEST, _MOST)
    usual = median(shown[label] for label in labels)
    heads = []
    for flat in (True, False) if any(has_depth(take.bodies) for take in takes) else (True,):
        gestures = draw_gestures(takes, count, rng)
        unknown = [aimless(take, rng) for take, _ in gestures[: int(count * _AIMLESS)]]
        gestures += [(take, take.spans[0]) for take in unknown]
        steps, names = zip(*(_variant(*g, twins, flat, rng) for g in gestures), strict=True)
        targets = np.equal.outer(names, labels).astype(np.float32)
        heads.append(_fit_head(np.array(steps), targets, kernels.astype(np.float32), usual))
    return Convolutions(kernels, *map(np.array, zip(*heads, strict=True)))


def _random_kernels(rng: np.random.Generator) -> NDArray[np.int8]:
    """Each reads a few channels and sums to zero over time, so it ignores how a body is built."""
    kernels = rng.integers(-2, 3, size=(len(DILATIONS), WIDTH, CHANNELS, KERNELS))
    kernels = kernels * WIDTH - kernels.sum(axis=1, keepdims=True)
    share = rng.uniform(0.05, 0.35, (len(DILATIONS), 1, 1, KERNELS))
    kernels *= rng.random((len(DILATIONS), 1, CHANNELS, KERNELS)) < share
    return np.asarray(kernels.reshape(len(DILATIONS), -1, KERNELS), np.int8)


def _variant(
    take: Take, span: Span, twins: Twins, flat: bool, rng: np.random.Generator
) -> tuple[Floats, str]:
    """A gesture as it might have been performed, and as the segmenter might have cut it."""
    slack = (span.end - span.start) // 7
    bodies = take.cut(span, *rng.integers(-slack, 4, 2)).varied(rng, flat).bodies
    if span.label in twins and rng.random() < 0.45:
        return describe(mirrored(bodies)), twins[span.label]
    return describe(bodies), span.label


def _fit_head(
    steps: Floats, targets: Floats, kernels: Floats, examples: float
) -> tuple[Floats, ...]:
    spreads = steps.std(axis=(0, 1)) + 0.2
    features = np.array([features_of(clip / spreads, kernels) for clip in steps])
    scales = features.std(axis=0) + 0.02
    features /= scales
    members = [features[own, POSES] for own in targets.T > 0]
    centres = np.array([poses.mean(axis=0) for poses in members]) * scales[POSES]
    radii = [np.quantile(lengths(poses - poses.mean(axis=0)), 0.95) for poses in members]
    reach, doubt = (float(np.interp(examples, _EXAMPLES, ends)) for ends in (_REACHES, _DOUBTS))
    reaches = reach * np.outer(radii, scales[POSES]).astype(np.float32)
    ridge = Ridge(_PENALTY * len(steps), copy_X=False).fit(features, targets)
    weights = ridge.coef_.reshape(targets.shape[1], -1).T / scales[:, None]
    return spreads, weights, ridge.intercept_ - doubt, centres, reaches
