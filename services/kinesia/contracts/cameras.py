"""Cameras, their sources, zones and calibration, and what they see."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from kinesia.contracts.common import Box, Coordinate, Time
from kinesia.contracts.faces import EMBEDDING_SIZE
from kinesia.contracts.operation import Operation

MAX_CAMERAS = 500
MAX_SIGHTINGS = 200
MAX_ZONES = 32
MAX_METRES = 1e5
DEFAULT_FPS = 5

Metres = Annotated[float, Meta(ge=-MAX_METRES, le=MAX_METRES)]
Pixel = Annotated[list[Coordinate], Meta(min_length=2, max_length=2)]
Side = Annotated[int, Meta(ge=16, le=100_000)]
Distance = Annotated[float, Meta(ge=0.1, le=20, description="From the lens, in metres.")]
Embedding = Annotated[
    list[Annotated[float, Meta(ge=-10, le=10)]],
    Meta(min_length=EMBEDDING_SIZE, max_length=EMBEDDING_SIZE),
]

Heading = Annotated[float, Meta(ge=-360, le=360, description="0 is +x; anticlockwise.")]
FieldOfView = Annotated[float, Meta(ge=5, le=170, description="The horizontal one.")]
Tilt = Annotated[float, Meta(ge=-90, le=90, description="How far it looks down.")]
Room = Annotated[str, Meta(min_length=1, max_length=100)]
Identify = Annotated[bool, Meta(description="If false, it only counts people.")]
Source = Annotated[
    str,
    Meta(
        max_length=2000,
        description="What the service reads by itself: an rtsp://, rtsps://, http:// or https:// "
        "address, or a device such as /dev/video0. Replies hide its secrets with `***`.",
    ),
]
Fps = Annotated[
    float, Meta(ge=1, le=30, description="The most frames a second to analyse from `source`.")
]


class Placement(Struct, kw_only=True):
    """Where a camera is, in metres and degrees."""

    x: float
    y: float
    heading: float
    field_of_view: float
    tilt: float = 0
    room: str | None = None
    identify: bool = True


class Zone(Struct, kw_only=True, forbid_unknown_fields=True):
    """A named polygon, whose `points` are each `[x, y]`.

    In the `picture` they are fractions of its width and height, from the top left corner. On the
    `map` they are metres, and the camera must be calibrated.
    """

    name: Annotated[str, Meta(min_length=1, max_length=64)]
    points: Annotated[
        list[Annotated[list[Metres], Meta(min_length=2, max_length=2)]],
        Meta(min_length=3, max_length=64),
    ]
    space: Literal["picture", "map"] = "picture"
    dwell: Annotated[
        float, Meta(ge=0, le=86_400, description="The seconds in it after which `dwell` is told.")
    ] = 10


class CameraChange(Struct, kw_only=True, forbid_unknown_fields=True):
    """What is left out stays as it was.

    To place a camera on the map, give `x`, `y`, `heading` and `field_of_view` together, which also
    resets `tilt` and `room` unless they are given. Four nulls take it off the map.
    """

    source: Source | UnsetType | None = UNSET
    fps: Fps | UnsetType = UNSET
    zones: Annotated[list[Zone], Meta(max_length=MAX_ZONES)] | UnsetType = UNSET
    x: Metres | UnsetType | None = UNSET
    y: Metres | UnsetType | None = UNSET
    heading: Heading | UnsetType | None = UNSET
    field_of_view: FieldOfView | UnsetType | None = UNSET
    tilt: Tilt | UnsetType = UNSET
    room: Room | UnsetType | None = UNSET
    identify: Identify | UnsetType | None = UNSET


class CameraHealth(Struct):
    """A camera is `silent` after 3 s without a frame, and `connecting` until its source answers.

    Of the people `in_view` in its last frame, it had the face or the feet to place `placed`.
    `zones` counts the people in each zone. `error` is the last fault in reading its source, and
    stays after the camera has come back.
    """

    state: Literal["live", "silent", "connecting", "uncalibrated"]
    last_seen: Time | None = None
    fps: float = 0
    in_view: int = 0
    placed: int = 0
    zones: dict[str, int] = {}
    error: str | None = None
    error_at: Time | None = None


class Camera(Struct, kw_only=True):
    """A camera. `calibrated` lists what it can place people by.

    `x`, `y`, `heading` and `field_of_view` are null unless it is on the map. Only the service's own
    key is shown more of `source` than its scheme, and the map never is.
    """

    name: str
    source: Source | None = None
    fps: Fps = DEFAULT_FPS
    zones: list[Zone] = []
    x: Metres | None = None
    y: Metres | None = None
    heading: Heading | None = None
    field_of_view: FieldOfView | None = None
    tilt: Tilt = 0
    room: Room | None = None
    identify: Identify = True
    calibrated: list[Literal["face", "feet"]]
    health: CameraHealth


class FloorPoint(Struct, forbid_unknown_fields=True):
    """A spot on the floor: its `[x, y]` in the frame, and on the map."""

    pixel: Pixel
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
    distance or the field of view is wrong, and outside 0.09 to 0.25 it is refused.
    """

    by: Literal["face", "feet"]
    error: float
    face_width: float | None = None


class Sighting(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """One person in a frame, in pixels. `box` is their face's.

    `feet` is the `[x, y]` on the floor between their feet. Their `ankles`, and the middle of their
    `hips`, place them better, and are used instead if they are given.
    """

    track: Annotated[int, Meta(ge=0, le=2**53)]
    box: Box | None = None
    feet: Pixel | None = None
    ankles: Annotated[list[Pixel], Meta(max_length=2)] | None = None
    hips: Pixel | None = None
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
