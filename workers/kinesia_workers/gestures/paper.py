"""The features and classifiers of Huang and Zhang, "A Segmentation-based Approach for Realtime
Gesture Recognition" (2011). Wrists stand for its palms and ankles for its feet, which few layouts
have, and lengths are in trunks.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kinesia.contracts.gestures import (
    LogisticOptions,
    NaiveBayesOptions,
    PaperOptions,
    RegressionOptions,
)
from kinesia.formats.keypoints import Floats
from kinesia_workers.gestures.bodies import (
    LEFT,
    RIGHT,
    bones,
    directions,
    facing_front,
    lengths,
    necks,
    sizes,
)
from kinesia_workers.gestures.clips import moving_part
from kinesia_workers.gestures.training.takes import NONE, Take
from kinesia_workers.models.graphs import NUMPY

_FOOT_HIGH, _FORWARD, _TREMOR = -1.5, -0.6, 0.02


def features(bodies: Floats) -> dict[str, float]:
    """Nineteen numbers for a whole gesture, of positions relative to the neck."""
    bodies = facing_front(bodies[moving_part(bodies)])
    size = np.median(sizes(bodies))
    parts = bones(bodies, size)
    trunk, half_shoulders = parts[:, LEFT, 4], parts[:, RIGHT, 4] / 2
    right = half_shoulders + parts[:, RIGHT, 0] + parts[:, RIGHT, 1]
    left = parts[:, LEFT, 0] + parts[:, LEFT, 1] - half_shoulders
    foot = (parts[:, RIGHT, 2] + parts[:, RIGHT, 3] - trunk)[:, 1]
    # A joint's angle is between the bone that ends there and the bone before it.
    units = directions(parts)
    angles = np.arccos(np.clip((units[:, :, 0:4:2] * units[:, :, 1:4:2]).sum(axis=-1), -1, 1))
    x, y, z = right.T
    apart, forward = lengths(right - left), z < _FORWARD
    ways = np.sign(_steps(x)[np.abs(_steps(x)) > _TREMOR])
    return {
        "right palm x range": np.ptp(x),
        "right palm y range": np.ptp(y),
        "right palm z range": np.ptp(z),
        "left palm x range": np.ptp(left[:, 0]),
        "right wrist angle range": np.ptp(angles[:, RIGHT, 0]),
        "right foot y range": np.ptp(foot),
        "neck height range": np.ptp(necks(bodies)[:, 1]) / size,
        "right palm x step": np.abs(_steps(x)).mean(),
        "right wrist angle step": np.abs(_steps(angles[:, RIGHT, 0])).mean(),
        "left wrist angle step": np.abs(_steps(angles[:, LEFT, 0])).mean(),
        "right foot angle step": np.abs(_steps(angles[:, RIGHT, 1])).mean(),
        "least distance between palms": apart.min(),
        "greatest distance between palms": apart.max(),
        "share with the foot high": (foot > _FOOT_HIGH).mean(),
        "share with the palm across the neck": (x < 0).mean(),
        "share with the palm forward": forward.mean(),
        "right palm x reversals": (ways[1:] != ways[:-1]).sum(),
        "right palm x steps while forward": _steps(x)[forward].sum(),
        "right palm z steps signed by x": (_steps(z) * np.sign(_steps(x))).sum(),
    }


def _steps(values: Floats) -> Floats:
    return np.diff(values, prepend=values[0])


@dataclass(frozen=True)
class Linear:
    """All three classifiers are linear; the last column is the class `none`."""

    weights: Floats
    biases: Floats
    thresholds: Floats  # empty unless the features are made binary
    one_against_rest: NDArray[np.bool_]

    def __call__(self, bodies: Floats) -> Floats:
        row = np.array([[*features(bodies).values()]])
        sums = (row > self.thresholds if len(self.thresholds) else row) @ self.weights + self.biases
        if self.one_against_rest.item():
            sums = -np.logaddexp(0, -sums)
        probabilities: Floats = NUMPY.softmax(sums)[0]
        return probabilities

    @classmethod
    def fit(
        cls,
        takes: list[Take],
        labels: list[str],
        options: PaperOptions,
        warn: Callable[[str], None],
    ) -> Self:
        gestures = [(take.cut(span, 2, 2), span.label) for take in takes for span in take.spans]
        described = [features(clip.bodies) for clip, _ in gestures]
        rows = np.array([[*row.values()] for row in described], np.float64)
        classes = [*labels, NONE]
        truths = np.equal.outer([label for _, label in gestures], classes)
        learnt = truths.any(axis=0)
        weights, biases = np.zeros((rows.shape[1], len(classes))), np.full(len(classes), -1e9)
        thresholds: Floats = np.empty(0)
        if isinstance(options, RegressionOptions):
            separating = _separating(rows, truths[:, learnt])
            for feature, label in np.argwhere(separating):
                warn(
                    f"The feature '{[*described[0]][feature]}' alone separates {classes[label]} "
                    + (
                        "completely, so it was turned off."
                        if options.drop_separating
                        else "completely."
                    )
                )
            usable = ~(separating & options.drop_separating)
            fitted = _regression(rows, truths[:, learnt], usable, options)
        else:
            assert isinstance(options, NaiveBayesOptions)
            thresholds, *fitted = _naive_bayes(rows, truths[:, learnt])
        weights[:, learnt], biases[learnt] = fitted
        return cls(weights, biases, thresholds, np.array([isinstance(options, LogisticOptions)]))


def _separating(rows: Floats, truths: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """(features, classes): whether one threshold on the feature tells the class from all others."""
    return np.column_stack(
        [
            (rows[own].min(axis=0) > rows[~own].max(axis=0))
            | (rows[own].max(axis=0) < rows[~own].min(axis=0))
            for own in truths.T
        ]
    )


def _regression(
    rows: Floats, truths: NDArray[np.bool_], usable: NDArray[np.bool_], options: RegressionOptions
) -> list[Floats]:
    from sklearn.linear_model import LogisticRegression  # Serving needs none of scikit-learn.

    mean, scale = rows.mean(axis=0), rows.std(axis=0) + 1e-3
    scaled = (rows - mean) / scale

    def fit(keep: NDArray[np.bool_], targets: NDArray[np.integer]) -> Floats:
        model = LogisticRegression(C=1 / options.l2, max_iter=2000).fit(scaled * keep, targets)
        return np.vstack([model.coef_.T, model.intercept_])

    if isinstance(options, LogisticOptions):
        fitted = np.hstack([fit(*pair) for pair in zip(usable.T, truths.T, strict=True)])
    else:
        fitted = fit(np.asarray(usable.all(axis=1)), truths.argmax(axis=1))
        if truths.shape[1] == 2:  # Two classes are fitted as one difference.
            fitted = fitted * [0, 1]
    weights = fitted[:-1] / scale[:, None]
    return [weights, fitted[-1] - mean @ weights]


def _naive_bayes(rows: Floats, truths: NDArray[np.bool_]) -> list[Floats]:
    """Each feature's threshold is the one that tells most about the class."""
    from sklearn.tree import DecisionTreeClassifier

    stump = DecisionTreeClassifier(criterion="entropy", max_depth=1)
    targets = truths.argmax(axis=1)
    thresholds = np.array([stump.fit(row[:, None], targets).tree_.threshold[0] for row in rows.T])
    counts = truths.sum(axis=0)
    above = ((rows > thresholds).T.astype(float) @ truths + 1) / (counts + 2)
    return [thresholds, np.log(above / (1 - above)), np.log(counts) + np.log(1 - above).sum(axis=0)]
