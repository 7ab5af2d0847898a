"""From a classifier's probabilities to its answers."""

from collections.abc import Sequence

import numpy as np

from kinesia.contracts.common import Alternative, Prediction
from kinesia.formats.keypoints import Floats


def predictions(
    labels: Sequence[str], probabilities: Floats, fits: Sequence[bool] | None = None
) -> list[Prediction]:
    """An answer for each row. Where `fits` is false it has alternatives, but no label."""
    order = np.argsort(-probabilities, axis=1, kind="stable")[:, :3]
    scores = np.take_along_axis(probabilities, order, axis=1).astype(np.float64).round(4)
    answers = []
    for row, (classes, chances) in enumerate(zip(order.tolist(), scores.tolist(), strict=True)):
        best = [
            Alternative(labels[at], chance) for at, chance in zip(classes, chances, strict=True)
        ]
        label = best[0].label if fits is None or fits[row] else None
        answers.append(Prediction(label, best[0].score, best))
    return answers
