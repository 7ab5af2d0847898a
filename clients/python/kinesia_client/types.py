"""The results of calls. `make generate` writes this file from the contracts."""

from typing import Generic, TypeVar

from msgspec import Struct

T = TypeVar("T")


class Page(Struct, Generic[T]):
    """Part of a list. Pass `next` as `after` for the rest; it is null at the end."""

    items: list[T]
    next: str | None = None


class Problem(Struct, kw_only=True):
    """An RFC 9457 problem. `detail` names the cause and the cure."""

    type: str
    title: str
    status: int
    detail: str


class ImageSize(Struct, kw_only=True):
    """Pixels of the original image, turned upright."""

    width: int
    height: int


class Box(Struct, kw_only=True):
    """A rectangle, from its top left corner."""

    x: float
    y: float
    width: float
    height: float


class Keypoint(Struct, kw_only=True):
    """A joint. `x` and `y` are null where it is unknown, and `z` where there is no depth.

    `z` is on the scale of `x`, from the hips or the wrist, and negative towards the camera.
    """

    name: str
    x: float | None
    y: float | None
    z: float | None
    score: float


class Person(Struct, kw_only=True):
    """Someone in an image. Left and right are their own.

    `angles` holds the shoulders, elbows, hips and knees in degrees, 180 when straight, and null
    where a joint is unseen.
    """

    box: Box
    score: float
    skeleton: str
    keypoints: list[Keypoint]
    angles: dict[str, float | None]


class PoseResult(Struct, kw_only=True):
    """Everyone in an image, largest first."""

    image: ImageSize
    people: list[Person]


class Health(Struct, kw_only=True):
    """The service can answer. `workers` counts those that serve each queue."""

    status: str
    version: str
    workers: dict[str, int]


class Ticket(Struct, kw_only=True):
    """Stands in for the key on one path, as `?ticket=`, for `expires_in` seconds."""

    ticket: str
    expires_in: int
