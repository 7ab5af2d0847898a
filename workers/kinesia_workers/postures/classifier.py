"""Naming the posture of bodies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple, Self

import msgspec
import numpy as np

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
    scored_rows,
    seen_rows,
)

# People at a time. More would leave the processor's cache, and be slower.
_GROUP = 128
# Without one of the parts that a model can spare, its best class must be this likely.
_SURE = 0.75
# Only the legs tell this from standing at a table, however sure a model is without them.
_NEEDS_EVERY_PART = "sitting"
# Joints in fractions may be of a picture from 9:16 to 16:9, and a posture must hold for each.
_ASPECTS = (9 / 16, 16 / 9)


class Design(msgspec.Struct, frozen=True):
    """What a model's arrays do not say. It is stored with them."""

    features: str
    needs: list[str]  # It answers only when it sees one of each of these, such as a `knee`.
    twins: list[int] | None = None  # The class of each class's mirror image, if it has learnt them.
    activation: Activation = "relu"
    # Of its `needs`, it has learnt to do without any one of these, where it is sure. Such a model
    # is also not shown legs that may be guesses.
    spares: list[str] = []


class Verdict(NamedTuple):
    """For each person. `decides` and `fits` are one column each, of 1 or 0."""

    probabilities: Matrix
    decides: Matrix  # The joints in view are enough.
    fits: Matrix  # The body is like some that the model was taught.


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


def parts_seen(ops: Ops, rows: Matrix, skeleton: Skeleton, parts: Sequence[str]) -> Matrix:
    """(people, parts): 1 if the left or the right one is in view, and else 0."""
    return ops.at_least(rows @ _part_columns(skeleton, tuple(parts)), 1.0)


@cache
def _part_columns(skeleton: Skeleton, parts: tuple[str, ...]) -> Floats:
    is_part = [[j in (f"left_{p}", f"right_{p}") for p in parts] for j in skeleton.joints]
    return np.vstack([np.zeros((2 * len(skeleton), len(parts))), is_part], dtype=np.float32)


def costs_of_lacking(needs: list[str], spares: list[str]) -> Floats:
    """A body whose missing parts cost more than 1 in all gets no posture."""
    return np.array([1 if part in spares else 2 for part in needs], np.float32)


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

    @cached_property
    def _may_spare(self) -> Floats:
        """(classes, 1): whether each may be given to someone who lacks a part."""
        return np.array([[label != _NEEDS_EVERY_PART] for label in self.labels], np.float32)

    def _verdict(self, ops: Ops, scored: Matrix) -> Verdict:
        (shown, averaged), features = self._views, FEATURES[self.design.features]
        rows = seen_rows(ops, scored, self.skeleton, doubts_legs=bool(self.design.spares))
        views = ops.reshape(rows @ shown, len(shown))
        of_each_view = self.network(ops, features(ops, views))
        probabilities = ops.reshape(of_each_view, len(averaged)) @ averaged
        is_sure = ops.at_least(probabilities, _SURE) @ self._may_spare
        decides = ops.at_least(is_sure - self._shortfall(ops, rows), 0.0)
        if self.familiar is None or not isinstance(features, LimbFeatures):
            return Verdict(probabilities, decides, decides)
        count = shown.shape[1] // len(shown)
        matches = ops.reshape(self.familiar.matches(ops, stances(ops, features, views)), count)
        return Verdict(probabilities, decides, ops.at_least(matches @ _ones(count), 1.0))

    def _shortfall(self, ops: Ops, rows: Matrix) -> Matrix:
        """(people, 1): the cost of the parts that each lacks. Being sure makes up for 1."""
        needs = self.design.needs
        lacks = parts_seen(ops, rows, self.skeleton, needs) * -1.0 + 1.0
        return lacks @ costs_of_lacking(needs, self.design.spares)[:, None]

    def graph(self, ops: Ops, scored: Matrix) -> Matrix:
        """The whole model, for exports: all zeros for someone whom the service gives no label."""
        probabilities, decides, fits = self._verdict(ops, scored)
        return probabilities * decides * fits

    def classify(self, bodies: Keypoints) -> list[Prediction | None]:
        """An answer for each body, or None where the joints in view cannot decide."""
        groups = (bodies[start : start + _GROUP] for start in range(0, len(bodies), _GROUP))
        in_fractions = bodies.space == "fractions"
        answer = self._answers_at_any_aspect if in_fractions else self._answers
        return [one for group in groups for one in answer(scored_rows(group, self.skeleton))]

    def classify_each(self, bodies: Sequence[Keypoints]) -> list[Prediction | None]:
        """The same for bodies in pixels that are not one array."""
        rows = [scored_rows(body, self.skeleton) for body in bodies]
        return self._answers(np.array(rows)) if rows else []

    def _answers(self, scored: Floats) -> list[Prediction | None]:
        # Portraits are common, and need no network.
        if (self._shortfall(NUMPY, np.ceil(scored)) > 1).all():
            return [None] * len(scored)
        probabilities, decides, fits = self._verdict(NUMPY, scored)
        answers = predictions(self.labels, probabilities, (fits[:, 0] > 0).tolist())
        return [one if can else None for one, can in zip(answers, decides[:, 0], strict=True)]

    def _answers_at_any_aspect(self, rows: Floats) -> list[Prediction | None]:
        answers = self._answers(rows)
        for aspect in _ASPECTS:
            stretch = np.repeat(np.array([aspect, 1, 1], np.float32), len(self.skeleton))
            answers = [
                one if one and other and one.label == other.label else None
                for one, other in zip(answers, self._answers(rows * stretch), strict=True)
            ]
        return answers


def _ones(count: int) -> Floats:
    """The column that adds up a row of so many."""
    return np.ones((count, 1), np.float32)


def posture_model(settings: Settings, models: ModelIds) -> PostureModel:
    return served(settings, models, POSTURES.name, PostureModel.load)
