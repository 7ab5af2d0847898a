"""Cameras, and the map that they feed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NotRequired, TypedDict, Unpack

import httpx
import msgspec

from kinesia_client.errors import UnreachableError
from kinesia_client.images import ImageInput, image_bytes
from kinesia_client.sockets import Socket, open_socket
from kinesia_client.transport import Calls, problem_in, segment
from kinesia_client.types import Calibration, Camera, Map, Page, Plan, Receipt


class Placement(TypedDict):
    """Metres and degrees. Heading 0 is +x, anticlockwise, and the field of view is horizontal."""

    x: float
    y: float
    heading: float
    field_of_view: float
    tilt: NotRequired[float]
    room: NotRequired[str | None]
    identify: NotRequired[bool]


class CameraCalls(Calls):
    def put(self, name: str, **placement: Unpack[Placement]) -> Camera:
        """Add a camera, or change one. A calibration that no longer holds is dropped."""
        return self._transport.call(Camera, "PUT", _path(name), json=placement)

    def get(self, name: str) -> Camera:
        return self._transport.call(Camera, "GET", _path(name))

    def delete(self, name: str) -> None:
        self._transport.send("DELETE", _path(name))

    def calibrate_face(self, name: str, image: ImageInput, distance: float) -> Calibration:
        """From one of the camera's frames, in which a face is `distance` metres from the lens."""
        files = {"image": image_bytes(image)}
        return self._calibrate(name, data={"distance": distance}, files=files)

    def calibrate_floor(
        self,
        name: str,
        size: tuple[int, int],
        points: Iterable[tuple[Sequence[float], Sequence[float]]],
    ) -> Calibration:
        """From a frame's width and height, and four or more pairs of a pixel and its place."""
        pairs = [{"pixel": [*map(float, at)], "floor": [*map(float, to)]} for at, to in points]
        return self._calibrate(name, json={"width": size[0], "height": size[1], "points": pairs})

    def send(
        self, name: str, size: tuple[int, int], people: Iterable[Mapping[str, Any]]
    ) -> Receipt:
        """Everyone in one frame, each as a `track` with any of `box`, `feet` and `embedding`."""
        frame = msgspec.json.encode({"width": size[0], "height": size[1], "people": [*people]})
        return self._transport.call(Receipt, "POST", f"{_path(name)}/sightings", content=frame)

    def socket(self, name: str) -> AbstractContextManager[Socket[Receipt]]:
        """For an edge device: `send_json` takes `{"width", "height", "people"}`."""
        return open_socket(self._transport, f"{_path(name)}/socket", Receipt)

    def list(self) -> Iterator[Camera]:
        return self._transport.list(Page[Camera], "/v1/cameras", {"limit": 1000})

    def _calibrate(self, name: str, **body: Any) -> Calibration:
        return self._transport.call(Calibration, "POST", f"{_path(name)}/calibration", **body)


class MapCalls(Calls):
    def get(self) -> Map:
        return self._transport.call(Map, "GET", "/v1/map")

    def follow(self) -> Iterator[Map]:
        """The map now, and then as it changes. If the feed breaks, this raises."""
        try:
            with self._transport.http.stream("GET", "/v1/map/events") as response:
                if not response.is_success:
                    raise problem_in(response)
                # Not `iter_lines`, which also splits at line separators within a room's name.
                pending = b""
                for chunk in response.iter_bytes():
                    *events, pending = (pending + chunk).split(b"\n\n")
                    for event in events:
                        yield msgspec.json.decode(event.removeprefix(b"data: "), type=Map)
        except httpx.TransportError as error:
            raise UnreachableError(f"The map's feed broke ({error}). Follow it again.") from error
        raise UnreachableError("The service ended the map's feed. Follow it again.")

    def set_plan(self, image: ImageInput, scale: float, *, x: float = 0, y: float = 0) -> Plan:
        """`scale` is in pixels to the metre, and `x` and `y` are its bottom left corner."""
        fields, files = {"scale": scale, "x": x, "y": y}, {"image": image_bytes(image)}
        return self._transport.call(Plan, "PUT", "/v1/map/plan", data=fields, files=files)

    def plan(self) -> Plan:
        return self._transport.call(Plan, "GET", "/v1/map/plan")

    def plan_image(self) -> bytes:
        """A PNG."""
        return self._transport.send("GET", "/v1/map/plan/image").content

    def delete_plan(self) -> None:
        self._transport.send("DELETE", "/v1/map/plan")


def _path(name: str) -> str:
    return f"/v1/cameras/{segment(name)}"
