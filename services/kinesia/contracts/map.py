"""The map: who is where, now."""

from typing import Annotated

from msgspec import Meta, Struct

from kinesia.contracts.cameras import Camera, Metres
from kinesia.contracts.faces import NamedIdentity
from kinesia.contracts.operation import Operation
from kinesia.contracts.uploads import Upload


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
    """The floor plan's bottom left corner and its size, in metres. On it +x is right, and +y up."""

    x: float
    y: float
    width: float
    height: float


class Map(Struct):
    """Everyone who was seen in the last 1.5 s, every camera, and the floor plan if there is one."""

    count: int
    people: list[MapPerson]
    cameras: list[Camera]
    plan: Plan | None


class NewPlan(Struct, kw_only=True):
    image: Upload
    scale: Annotated[float, Meta(ge=0.1, le=100_000, description="Pixels to the metre.")]
    x: Annotated[Metres, Meta(description="The map's x at the image's left edge.")] = 0
    y: Annotated[Metres, Meta(description="The map's y at the image's bottom edge.")] = 0


class PlanFile(Struct):
    data: bytes


class PlanImage(Struct):
    """A PNG that may have been shrunk, and the size in pixels that it had before."""

    png: bytes
    width: int
    height: int


READ_PLAN = Operation("read_plan", "slow", PlanFile, PlanImage)
