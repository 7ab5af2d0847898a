"""Serving a top-down network: a crop around each person's box, and then its head."""

from collections.abc import Sequence

import msgspec
import numpy as np

from kinesia.contracts.pose_models import PoseNetwork
from kinesia.formats.bundles import Bundle
from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.formats.skeletons import Skeleton
from kinesia_workers.models.stored_onnx import ONNX_FILE
from kinesia_workers.perception.bodies.boxes import PersonBox
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.regions import Region
from kinesia_workers.pose.heads import READERS
from kinesia_workers.runtime.engine import Engine


class TopDownModel:
    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        self._config = config = msgspec.convert(bundle.config, PoseNetwork)
        self.skeleton = Skeleton(config.skeleton, tuple(config.joints), tuple(config.bones))
        self._network = engine.load(bundle.files[ONNX_FILE])
        # The input is cut from the middle of a square crop.
        self._side = max(config.width, config.height)
        self._corner = (self._side - config.width) // 2, (self._side - config.height) // 2

    def locate(self, people: Sequence[tuple[Picture, PersonBox]]) -> list[Figure]:
        """A figure for each box, in the model's own layout."""
        if not people:
            return []
        (left, top), config = self._corner, self._config
        regions = [self._region(person) for _, person in people]
        crops = [
            picture.crop(region, self._side)[top : top + config.height, left : left + config.width]
            for (picture, _), region in zip(people, regions, strict=True)
        ]
        return [
            Figure(self._joints(region, outputs), person.score, person.box, region)
            for (_, person), region, *outputs in zip(
                people, regions, *self._network(crops), strict=True
            )
        ]

    def _region(self, person: PersonBox) -> Region:
        """The padded box, widened to the input's proportions, and then to a square."""
        (x, y, width, height), config = person.box, self._config
        scale = config.padding * max(width / config.width, height / config.height)
        return Region(x + width / 2, y + height / 2, scale * self._side)

    def _joints(self, region: Region, outputs: Sequence[Floats]) -> Keypoints:
        points, scores = READERS[self._config.head](outputs, self._config)
        points = points + self._corner
        # A head gives no score above 0 where it sees nothing. A faulty one may give any number.
        known = (scores > 0) & (np.abs(points) < 10 * self._side).all(axis=1)
        points = region.to_picture(np.where(known[:, None], points, np.nan), self._side)
        return Keypoints.of(self.skeleton, points, scores.clip(0, 1))
