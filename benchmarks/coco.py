"""Scoring pose on COCO: keypoint AP, by COCO's own evaluator."""

import contextlib
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def photos_in(folder: Path) -> list[Path]:
    return sorted((folder / "val2017").glob("*.jpg"))


def average_precision(folder: Path, replies: Mapping[Path, Mapping[str, Any]]) -> float:
    """In percent, from the JSON of `/v1/pose?skeleton=coco17` for each photo."""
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
        evaluation.accumulate()
        evaluation.summarize()
    return 100 * float(evaluation.stats[0])
