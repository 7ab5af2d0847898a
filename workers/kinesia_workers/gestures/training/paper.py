"""Fitting the three classifiers of Huang and Zhang."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from kinesia.contracts.gestures import (
    LogisticOptions,
    NaiveBayesOptions,
    PaperOptions,
    RegressionOptions,
)
from kinesia.formats.keypoints import Floats
from kinesia_workers.gestures.paper import Linear, features
from kinesia_workers.gestures.training.recordings import NONE, LabelledRecording


def fit_linear(
    recordings: list[LabelledRecording],
    labels: list[str],
    options: PaperOptions,
    warn: Callable[[str], None],
) -> Linear:
    gestures = [
        (recording.cut(span, 2, 2), span.label)
        for recording in recordings
        for span in recording.spans
    ]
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
    return Linear(weights, biases, thresholds, np.array([isinstance(options, LogisticOptions)]))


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
    stump = DecisionTreeClassifier(criterion="entropy", max_depth=1)
    targets = truths.argmax(axis=1)
    thresholds = np.array([stump.fit(row[:, None], targets).tree_.threshold[0] for row in rows.T])
    counts = truths.sum(axis=0)
    above = ((rows > thresholds).T.astype(float) @ truths + 1) / (counts + 2)
    return [thresholds, np.log(above / (1 - above)), np.log(counts) + np.log(1 - above).sum(axis=0)]
