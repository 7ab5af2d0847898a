"""Scoring pose on COCO: keypoint AP, by COCO's own evaluator."""

import contextlib
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

Replies = Mapping[Path, Mapping[str, Any]]


def photos_in(folder: Path) -> list[Path]:
    return sorted((folder / "val2017").glob("*.jpg"))


def average_precision(folder: Path, replies: Replies) -> float:
    """In percent, from the JSON of `/v1/pose?skeleton=coco17` for each photo."""
    return _precision(_evaluated(folder, replies))


def interval(folder: Path, replies: Replies, draws: int = 300) -> tuple[float, float]:
    """The 95% interval of that figure, by drawing the photos again with replacement."""
    evaluation = _evaluated(folder, replies)
    # COCO's evaluator keeps a row of photos for each range of sizes.
    rows = np.array(evaluation.evalImgs, object).reshape(-1, len(replies))
    figures = []
    for draw in np.random.default_rng(0).integers(len(replies), size=(draws, len(replies))):
        evaluation.evalImgs = rows[:, draw].ravel().tolist()
        figures.append(_precision(evaluation))
    low, high = np.percentile(figures, [2.5, 97.5])
    return float(low), float(high)


def _precision(evaluation: COCOeval) -> float:
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation.accumulate()
        evaluation.summarize()
    return 100 * float(evaluation.stats[0])


def _evaluated(folder: Path, replies: Replies) -> COCOeval:
    results = [
        {
            "image_id": int(photo.stem),
            "category_id": 1,
            "score": person["score"],
            "keypoints": [
                k[field] or 0 for k in person["keypoints"] for field in ("x", "y", "score")
            ],
        }
        for photo, reply in replies.items()
        for person in reply["people"]
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        labels = COCO(folder / "person_keypoints_val2017.json")
        evaluation = COCOeval(labels, labels.loadRes(results), "keypoints")
        evaluation.params.imgIds = [int(photo.stem) for photo in replies]
        evaluation.evaluate()
    return evaluation
