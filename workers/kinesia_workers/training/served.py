"""The models that a worker serves, and their answers."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from kinesia.contracts.common import Alternative, Prediction
from kinesia.contracts.models import ModelIds
from kinesia.formats.bundles import Bundle, builtin_bundle, bundle_key
from kinesia.formats.keypoints import Floats
from kinesia.settings import MEBIBYTE, Settings

T = TypeVar("T")

MAX_LOADED_BYTES = 384 * MEBIBYTE

_loaded: OrderedDict[tuple[str, object], tuple[Any, int]] = OrderedDict()


def load_bundle(settings: Settings, kind: str, model_id: str | None) -> Bundle:
    if model_id is None:
        return builtin_bundle(kind)
    from kinesia.stores.blobs import blobs_of  # Most workers never need fsspec.

    return Bundle.from_bytes(blobs_of(settings).get(bundle_key(model_id)))


def served(settings: Settings, models: ModelIds, kind: str, build: Callable[[Bundle], T]) -> T:
    """`build` of the model chosen for a kind. It is kept, so pass the same `build` each time."""
    model_id = models.get(kind)
    key = (model_id or kind, build)
    if key not in _loaded:
        bundle = load_bundle(settings, kind, model_id)
        size = sum(a.nbytes for a in bundle.arrays.values()) + sum(map(len, bundle.files.values()))
        size += MEBIBYTE
        while _loaded and size + sum(held for _, held in _loaded.values()) > MAX_LOADED_BYTES:
            _loaded.popitem(last=False)
        _loaded[key] = build(bundle), size
    _loaded.move_to_end(key)
    model: T = _loaded[key][0]
    return model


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
