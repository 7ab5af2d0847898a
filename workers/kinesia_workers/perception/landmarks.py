"""From a region to the joints in it: the step that bodies, hands and faces share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import cv2
import numpy as np

from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.metrics import stage
from kinesia_workers.perception.pictures import Picture, View
from kinesia_workers.perception.regions import Region
from kinesia_workers.runtime.engine import Engine
from kinesia_workers.runtime.specs import ModelSpec

T = TypeVar("T")


class Bounds(NamedTuple):
    """An upright box, from its top left corner."""

    x: float
    y: float
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height

    @classmethod
    def around(cls, points: Floats, margin: float, picture: Picture) -> "Bounds":
        """The box of some points, grown by a share of its longer side and cut to the picture."""
        low, high = points.min(axis=0), points.max(axis=0)
        grow = margin * (high - low).max()
        corners = np.minimum(np.maximum([low - grow, high + grow], 0), picture.size)
        (left, top), (right, bottom) = corners.tolist()
        return cls(left, top, right - left, bottom - top)


@dataclass(frozen=True)
class Figure:
    """A body, a hand or a face in a picture."""

    keypoints: Keypoints
    score: float
    box: Bounds
    # Where these joints say to look for it, in this picture or in the next frame.
    region: Region


@dataclass(frozen=True)
class Landmarker(Generic[T]):
    network: ModelSpec
    # Makes a figure of a view and the network's outputs for it.
    read: Callable[[View, Sequence[Floats]], T]
    border: int = cv2.BORDER_REPLICATE

    @stage("landmarks")
    def locate(self, engine: Engine, views: Sequence[View]) -> list[T]:
        """One figure for each view. Its score says whether anything is there."""
        if not views:
            return []
        side = self.network.side
        crops = [picture.crop(region, side, border=self.border) for picture, region in views]
        outputs = engine.network(self.network)(crops)
        return [self.read(view, rows) for view, *rows in zip(views, *outputs, strict=True)]
