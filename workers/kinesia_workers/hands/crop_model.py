"""Naming a gesture from a picture of the hand, with a network that a torch recipe trained."""

from collections.abc import Sequence

from kinesia.formats.bundles import Bundle
from kinesia.formats.hand_sets import is_gesture
from kinesia.formats.keypoints import Floats
from kinesia_workers.hands.crops import crop_region
from kinesia_workers.models.stored_onnx import ONNX_FILE
from kinesia_workers.perception.hands.outputs import HandFigure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.runtime.engine import Engine


class CropModel:
    """Its network takes crops of `config["side"]` pixels, and has a column for each card label."""

    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        self._columns = [at for at, label in enumerate(bundle.card.labels) if is_gesture(label)]
        self.labels = [bundle.card.labels[at] for at in self._columns]
        self._network = engine.load(bundle.files[ONNX_FILE])
        self._side = int(bundle.config["side"])

    def probabilities(
        self, picture: Picture, hands: Sequence[HandFigure], mirrored: bool
    ) -> Floats:
        regions = [crop_region(hand.keypoints.xy)._replace(flipped=mirrored) for hand in hands]
        [probabilities] = self._network([picture.crop(region, self._side) for region in regions])
        return probabilities[:, self._columns]
