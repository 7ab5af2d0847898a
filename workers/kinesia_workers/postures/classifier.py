"""Naming the posture of bodies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from kinesia.contracts.common import Prediction
from kinesia.contracts.models import ModelIds
from kinesia.contracts.postures import POSTURES
from kinesia.formats.bundles import Bundle
from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.formats.skeletons import Skeleton
from kinesia.settings import Settings
from kinesia_workers.models.graphs import NUMPY, Matrix, Ops
from kinesia_workers.models.mlp import Activation, Mlp
from kinesia_workers.models.predictions import predictions
from kinesia_workers.models.served import served
from kinesia_workers.postures.familiar import Familiar, stances
from kinesia_workers.postures.features import (
    LIMBS,
    TRUNK_AND_LEGS,
    BodyLengthFeatures,
    LimbFeatures,
    as_rows,
)

# People at a time. More would leave the processor's cache, and be slower.
_GROUP = 128


class Design(msgspec.Struct, frozen=True):
    """What a model's arrays do not say. It is stored with them."""

    features: str
    needs: list[str]  # It answers only when it sees one of each of these, such as a `knee`.
    twins: list[int] | None = None  # The class of each class's mirror image, if it has learnt them.
    activation: Activation = "relu"


FEATURES: dict[str, LimbFeatures | BodyLengthFeatures] = {
    LIMBS.name: LimbFeatures(LIMBS),
    TRUNK_AND_LEGS.name: LimbFeatures(TRUNK_AND_LEGS),
    "body_length": BodyLengthFeatures(),
}


def reflections(skeleton: Skeleton) -> tuple[Floats, Floats]:
    """Matrices for rows of joints: one flips x, one swaps left and right. A mirror does both."""
    identity = np.eye(len(skeleton), dtype=np.float32)
    flip = np.kron(np.diag(np.array([-1, 1, 1], np.float32)), identity)
    return flip, np.kron(np.eye(3, dtype=np.float32), identity[skeleton.mirror])


def parts_seen(rows: Floats, skeleton: Skeleton, parts: list[str]) -> NDArray[np.bool_]:
    """(people, parts): whether the left or the right one is in view."""
    seen = rows[:, 2 * len(skeleton) :] > 0
    left, right = ([skeleton.index[f"{side}_{p}"] for p in parts] for side in ("left", "right"))
    return seen[:, left] | seen[:, right]


def any_of(parts: list[str]) -> str:
    """In words, such as "a shoulder, a hip or a knee"."""
    return " or ".join(f"a {some}" for some in (", a ".join(parts[:-1]), parts[-1]) if some)


@dataclass(frozen=True)
class PostureModel:
    labels: list[str]
    design: Design
    network: Mlp
    familiar: Familiar | None = None

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        design = msgspec.convert(bundle.config, Design)
        network = Mlp.from_arrays(bundle.arrays, design.activation)
        familiar = Familiar(bundle.arrays["stances"]) if "stances" in bundle.arrays else None
        return cls(bundle.card.labels, design, network, familiar)

    def arrays(self) -> dict[str, Floats]:
        return self.network.arrays() | ({"stances": self.familiar.kept} if self.familiar else {})

    @property
    def skeleton(self) -> Skeleton:
        return FEATURES[self.design.features].skeleton

    @cached_property
    def _views(self) -> tuple[Floats, Floats]:
        """A matrix that shows a body from each side of the mirror, and one that averages."""
        flip, swap = reflections(self.skeleton)
        same, classes = flip @ flip, np.eye(len(self.labels), dtype=np.float32)
        twins = self.design.twins
        views: list[tuple[Floats, Floats]]
        if twins is None:
            views = [(same, classes)]
        elif twins == sorted(twins):
            # No class has a side, so it is no matter either if a detector confuses the two.
            views = [(view, classes) for view in (same, flip, swap, flip @ swap)]
        else:
            views = [(same, classes), (flip @ swap, classes[twins])]
        shown, answered = zip(*views, strict=True)
        return np.hstack(shown), np.vstack(answered) / len(views)

    def probabilities(self, ops: Ops, rows: Matrix) -> Matrix:
        shown, averaged = self._views
        features = FEATURES[self.design.features](ops, ops.reshape(rows @ shown, len(shown)))
        return ops.reshape(self.network(ops, features), len(averaged)) @ averaged

    def classify(self, bodies: Keypoints) -> list[Prediction | None]:
        """An answer for each body, or None where the joints in view cannot decide."""
        groups = (bodies[start : start + _GROUP] for start in range(0, len(bodies), _GROUP))
        return [one for group in groups for one in self._answers(as_rows(group, self.skeleton))]

    def classify_each(self, bodies: Sequence[Keypoints]) -> list[Prediction | None]:
        """The same for bodies that are not one array."""
        rows = [as_rows(body, self.skeleton) for body in bodies]
        return self._answers(np.array(rows)) if rows else []

    def _answers(self, rows: Floats) -> list[Prediction | None]:
        decidable = parts_seen(rows, self.skeleton, self.design.needs).min(axis=1).tolist()
        if not any(decidable):
            return [None] * len(rows)
        rows = rows[decidable]
        answers = iter(predictions(self.labels, self.probabilities(NUMPY, rows), self._fits(rows)))
        return [next(answers) if can else None for can in decidable]

    def _fits(self, rows: Floats) -> list[bool] | None:
        features = FEATURES[self.design.features]
        if self.familiar is None or not isinstance(features, LimbFeatures):
            return None
        shown, _ = self._views
        views = stances(features, (rows @ shown).reshape(-1, len(shown)))
        fits: list[bool] = self.familiar.fits(views).reshape(len(rows), -1).max(axis=1).tolist()
        return fits


def posture_model(settings: Settings, models: ModelIds) -> PostureModel:
    return served(settings, models, POSTURES.name, PostureModel.load)
