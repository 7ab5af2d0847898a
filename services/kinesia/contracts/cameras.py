"""Cameras, their calibration, and what they see."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from kinesia.contracts.common import Box, Coordinate, Time
from kinesia.contracts.faces import EMBEDDING_SIZE
from kinesia.contracts.operation import Operation

MAX_CAMERAS = 500
MAX_SIGHTINGS = 200

Metres = Annotated[float, Meta(ge=-1e5, le=1e5)]
Side = Annotated[int, Meta(ge=16, le=100_000)]
Distance = Annotated[float, Meta(ge=0.1, le=20, description="From the lens, in metres.")]
Embedding = Annotated[
    list[Annotated[float, Meta(ge=-10, le=10)]],
    Meta(min_length=EMBEDDING_SIZE, max_length=EMBEDDING_SIZE),
]


class Placement(Struct, kw_only=True, forbid_unknown_fields=True):
    """Where a camera is, in metres and degrees."""

    x: Metres
    y: Metres
    heading: Annotated[float, Meta(ge=-360, le=360, description="0 is +x; anticlockwise.")]
    field_of_view: Annotated[float, Meta(ge=5, le=170, description="The horizontal one.")]
    tilt: Annotated[float, Meta(ge=-90, le=90, description="How far it looks down.")] = 0
    room: Annotated[str, Meta(min_length=1, max_length=100)] | None = None
    identify: Annotated[
        bool | None,
        Meta(
            description="If false, it only counts people. Left out, it stays as it was, and is "
            "true for a new camera."
        ),
    ] = None


class CameraHealth(Struct):
    """A camera is `silent` after 3 s without a frame.

    Of the people `in_view` in its last frame, it had the face or the feet to place `placed`.
    """

    state: Literal["live", "silent", "uncalibrated"]
    last_seen: Time | None = None
    fps: float = 0
    in_view: int = 0
    placed: int = 0


class Camera(Placement, kw_only=True):
    """A camera. `calibrated` lists what it can place people by."""

    identify: Annotated[bool, Meta(description="If false, it only counts people.")] = True
    name: str
    calibrated: list[Literal["face", "feet"]]
    health: CameraHealth


class FloorPoint(Struct, forbid_unknown_fields=True):
    """A spot on the floor: its `[x, y]` in the frame, and on the map."""

    pixel: Annotated[list[Coordinate], Meta(min_length=2, max_length=2)]
    floor: Annotated[list[Metres], Meta(min_length=2, max_length=2)]


class Measurements(Struct, kw_only=True, forbid_unknown_fields=True):
    """A frame's size, and in it either floor `points`, or a face's `box` and its `distance`."""

    width: Side
    height: Side
    points: Annotated[list[FloorPoint], Meta(max_length=100)] = []
    box: Box | None = None
    distance: Distance | None = None


class Calibration(Struct):
    """`error` is in metres: what 2 px of doubt, and any misfit of the points, do to a position.

    `face_width` is the width in metres that the face would have. Far from 0.15, it shows that the
    distance or the field of view is wrong.
    """

    by: Literal["face", "feet"]
    error: float
    face_width: float | None = None


class Sighting(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """One person in a frame: the `box` of their face, and the `[x, y]` between their feet."""

    track: Annotated[int, Meta(ge=0, le=2**53)]
    box: Box | None = None
    feet: Annotated[list[Coordinate], Meta(min_length=2, max_length=2)] | None = None
    embedding: Embedding | None = None


class Sightings(Struct, kw_only=True, forbid_unknown_fields=True):
    """Everyone in one frame of a camera, which may be nobody."""

    width: Side
    height: Side
    mirrored: bool = False
    people: Annotated[list[Sighting], Meta(max_length=MAX_SIGHTINGS)]


class Receipt(Struct):
    """How many of the people had the face or the feet by which the camera could place them."""

    placed: int
    unplaced: int


class FacePhoto(Struct):
    image: bytes


class MatchRequest(Struct):
    embeddings: bytes
    gallery_revision: int


MEASURE_FACE = Operation("measure_face", "infer", FacePhoto, Sightings)
MATCH = Operation("match_embeddings", "infer", MatchRequest, list[str | None])
