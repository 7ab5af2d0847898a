"""What a camera reports after each frame, from which alerts are raised."""

from msgspec import Struct

from kinesia.contracts.common import Time
from kinesia.contracts.streams import Event


class PersonInView(Struct, kw_only=True):
    """`identity` is the id of someone who agreed to be named on the map, and else None."""

    track: int
    zones: list[str] = []
    posture: str | None = None
    identity: str | None = None


class CameraReport(Struct, kw_only=True):
    """`people` is everyone who is still tracked, including those who are hidden for a moment.

    `stream` changes whenever the numbers of the tracks start again.
    """

    camera: str
    at: Time
    events: list[Event]
    people: list[PersonInView]
    stream: str = ""
