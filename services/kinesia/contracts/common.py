"""Types that several capabilities share."""

from datetime import datetime
from typing import Annotated, Generic, Literal, TypeVar

from msgspec import Meta, Struct

T = TypeVar("T")

BodyLayout = Literal[
    "blazepose33",
    "coco17",
    "openpose18",
    "body25",
    "kinect20",
    "kinect25",
    "azure32",
    "halpe26",
    "h36m17",
]
# What coordinates mean. `Keypoints` describes each.
Space = Literal["pixels", "fractions", "world"]

# Bounded, so that NaN and infinity are refused.
MAX_COORDINATE = 1e9
Coordinate = Annotated[float, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Time = Annotated[datetime, Meta(tz=True)]


class ImageSize(Struct):
    """Pixels of the original image, turned upright."""

    width: Annotated[int, Meta(ge=1, le=1_000_000)]
    height: Annotated[int, Meta(ge=1, le=1_000_000)]


class Box(Struct):
    """A rectangle, from its top left corner."""

    x: Coordinate
    y: Coordinate
    width: Coordinate
    height: Coordinate


class Keypoint(Struct, gc=False):
    """A joint. `x` and `y` are null where it is unknown, and `z` where there is no depth.

    `z` is on the scale of `x`, from the hips or the wrist, and negative towards the camera.
    """

    name: str
    x: Coordinate | None
    y: Coordinate | None
    z: Coordinate | None
    score: float


class Alternative(Struct, gc=False):
    """A class and its probability."""

    label: str
    score: float


class Prediction(Struct):
    """A classifier's answer, with its best three classes. `label` is null when none fits."""

    label: str | None
    score: float
    alternatives: list[Alternative]


class Page(Struct, Generic[T]):
    """Part of a list. Pass `next` as `after` for the rest; it is null at the end."""

    items: list[T]
    next: str | None = None


class PageQuery(Struct, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=1000, description="The most items to return.")] = 100
    after: Annotated[str, Meta(max_length=200, description="The last page's `next`.")] | None = None


class Problem(Struct):
    """An RFC 9457 problem. `detail` names the cause and the cure."""

    type: str
    title: str
    status: int
    detail: str
