"""Hands as the API gives them, each with its gesture."""

from collections.abc import Sequence

import numpy as np

from kinesia.contracts.common import Prediction
from kinesia.contracts.hands import HANDS, Hand
from kinesia.contracts.models import ModelIds
from kinesia.formats.bundles import Bundle
from kinesia.formats.keypoints import Floats
from kinesia_workers.hands.crop_model import CropModel
from kinesia_workers.hands.landmark_model import LandmarkModel
from kinesia_workers.models.predictions import predictions
from kinesia_workers.models.served import served
from kinesia_workers.models.stored_onnx import ONNX_FILE
from kinesia_workers.perception.hands.outputs import HAND_LANDMARKER, HandFigure
from kinesia_workers.perception.pictures import Picture, View
from kinesia_workers.perception.results import box_result, keypoint_results
from kinesia_workers.runtime.engine import Engine
from kinesia_workers.runtime.worker import Worker

HandModel = LandmarkModel | CropModel

_UNSURE = (0.1, 0.9)


def load_model(bundle: Bundle, engine: Engine) -> HandModel:
    return CropModel(bundle, engine) if ONNX_FILE in bundle.files else LandmarkModel.load(bundle)


def gestures_of(labels: Sequence[str], probabilities: Floats) -> list[Prediction]:
    """What a row's probabilities leave of 1 is the chance of no gesture."""
    fits = probabilities.max(axis=1) > 1 - probabilities.sum(axis=1)
    return predictions(labels, probabilities, fits.tolist())


def read_gestures(
    engine: Engine,
    model: HandModel,
    picture: Picture,
    hands: Sequence[HandFigure],
    mirrored: bool = False,
) -> list[Prediction]:
    """Where the model is unsure, the joints are read again, and the answers averaged."""
    probabilities = model.probabilities(picture, hands, mirrored)
    for row, hand in enumerate(hands):
        if _UNSURE[0] < probabilities[row].max() < _UNSURE[1]:
            answers = probabilities[row : row + 1]
            for region in (hand.region._replace(flipped=True), hand.region.scaled(1.2)):
                again = HAND_LANDMARKER.locate(engine, [View(picture, region)])
                answers = np.vstack([answers, model.probabilities(picture, again, mirrored)])
                # A third reading only breaks a tie.
                if len({gesture.label for gesture in gestures_of(model.labels, answers)}) == 1:
                    break
            probabilities[row] = answers.mean(axis=0)
    return gestures_of(model.labels, probabilities)


def describe_hands(
    worker: Worker, picture: Picture, hands: Sequence[HandFigure], mirrored: bool, models: ModelIds
) -> list[Hand]:
    """`hands` are as the finder gave them: a mirror is allowed for here."""
    if not hands:
        return []
    model = served(worker.settings, models, HANDS.name, load_model, worker.engine)
    gestures = read_gestures(worker.engine, model, picture, hands, mirrored)
    return [
        Hand(
            box_result(hand.box),
            round(hand.score, 4),
            (hand.sides_swapped() if mirrored else hand).side,
            keypoint_results(hand.keypoints),
            gesture,
        )
        for hand, gesture in zip(hands, gestures, strict=True)
    ]
