"""The map: who is where, now."""

from typing import Annotated

from msgspec import Meta, Struct

from kinesia.contracts.cameras import MAX_METRES, Camera, Metres
from kinesia.contracts.faces import NamedIdentity
from kinesia.contracts.operation import Operation
from kinesia.contracts.uploads import Upload

Left = Annotated[Metres, Meta(description="The map's x at the image's left edge.")]
Bottom = Annotated[Metres, Meta(description="The map's y at the image's bottom edge.")]
MoveCameras = Annotated[
    bool,
    Meta(
        description="Cameras, their floor points and the zones on the map keep their spots on the "
        "plan's picture. Otherwise they keep their metres."
    ),
]


class MapPerson(Struct):
    """A dot on the map, in metres. `identity` is null unless they agreed to be named there.

    `uncertainty` is the expected distance from their true place. `moved` is the length of their
    path since they appeared, and `heading` its latest direction, which is null until they move.
    """

    track: int
    identity: NamedIdentity | None
    room: str | None
    x: float
    y: float
    uncertainty: float
    moved: float
    heading: float | None
    cameras: list[str]


class Plan(Struct):
    """The floor plan's bottom left corner and its size, in metres. On it +x is right, and +y up.

    `version` changes whenever its picture does.
    """

    x: float
    y: float
    width: float
    height: float
    version: str = ""


class Map(Struct):
    """Everyone who was seen in the last 1.5 s, every camera, and the floor plan if there is one."""

    count: int
    people: list[MapPerson]
    cameras: list[Camera]
    plan: Plan | None


class NewPlan(Struct, kw_only=True):
    image: Upload
    scale: Annotated[float, Meta(ge=0.1, le=100_000, description="Pixels to the metre.")]
    x: Left = 0
    y: Bottom = 0
    move_cameras: MoveCameras = False


class PlanChange(Struct, kw_only=True, forbid_unknown_fields=True):
    """What is left out stays as it was. The plan keeps its proportions."""

    width: Annotated[float, Meta(ge=0.1, le=MAX_METRES, description="In metres.")] | None = None
    x: Left | None = None
    y: Bottom | None = None
    move_cameras: MoveCameras = False


class PlanFile(Struct):
    data: bytes


class PlanImage(Struct):
    """A PNG that may have been shrunk, and the size in pixels that it had before."""

    png: bytes
    width: int
    height: int


READ_PLAN = Operation("read_plan", "slow", PlanFile, PlanImage)
