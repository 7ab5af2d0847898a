from typing import Annotated, Any

import msgspec
import numpy as np
from flask import Response

from kinesia.api.adapter import bodies
from kinesia.api.adapter.callers import caller
from kinesia.api.adapter.reading import read_body
from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.api.adapter.sockets import SOCKET, Message, converse
from kinesia.api.map import map_store
from kinesia.contracts.cameras import (
    MATCH,
    MEASURE_FACE,
    Calibration,
    Camera,
    Distance,
    FacePhoto,
    MatchRequest,
    Measurements,
    Placement,
    Receipt,
    Sightings,
)
from kinesia.contracts.common import Page, PageQuery
from kinesia.errors import InvalidError
from kinesia.formats.embeddings import are_embeddings, pack
from kinesia.stores.cameras import CameraStore
from kinesia.stores.identities import IdentityStore

resource = Resource("cameras", "map")


class FaceAtDistance(bodies.OneImage):
    distance: Distance


class CalibrationBody(bodies.Body):
    """Measurements, or a photo of a face, which a worker turns into them."""

    def read(self, kind: Any) -> Measurements:
        data = bodies.read_image_body()
        if bodies.is_json_object(data) and b'"image"' not in data:
            given: Measurements = bodies.decode_json(data, Measurements)
            return given
        image, form = bodies.decode_image(data, FaceAtDistance)
        if form is None:
            raise InvalidError("Send the `image` in a form or in JSON, with the face's `distance`.")
        seen = service().dispatcher.call(MEASURE_FACE, FacePhoto(image)).decode()
        return Measurements(
            width=seen.width, height=seen.height, box=seen.people[0].box, distance=form.distance
        )

    def media(self, kind: Any) -> dict[str, Any]:
        return {bodies.JSON: (Measurements, FaceAtDistance), bodies.MULTIPART: FaceAtDistance}


class SightingsBody(bodies.JsonBody):
    """No larger than it could be on the socket."""

    def read(self, kind: Any) -> Any:
        return bodies.decode_json(read_body(service().settings.max_message_bytes), kind)


class CalibrationQuery(msgspec.Struct):
    check: Annotated[bool, msgspec.Meta(description="Give the error, but save nothing.")] = False


def camera_store() -> CameraStore:
    return CameraStore(service().settings)


@resource.put("/v1/cameras/<name>")
def put_camera(name: str, body: Placement) -> Camera:
    """Add a camera, or change one.

    Moving or turning it drops its floor points, and a new field of view drops its face too.
    """
    return map_store().describe({name: camera_store().put(name, body)})[0]


@resource.get("/v1/cameras")
def list_cameras(query: PageQuery) -> Page[Camera]:
    """List the cameras by name, with their health."""
    cameras = map_store().describe(camera_store().all())
    rest = [camera for camera in cameras if camera.name > (query.after or "")]
    page = rest[: query.limit]
    return Page(page, page[-1].name if len(rest) > len(page) else None)


@resource.get("/v1/cameras/<name>", scopes=("map", "camera"))
def get_camera(name: str) -> Camera:
    """Get a camera, with its health."""
    caller().require("map", camera=name)
    return map_store().describe({name: camera_store().get(name)})[0]


@resource.delete("/v1/cameras/<name>")
def delete_camera(name: str) -> None:
    """Remove a camera and its calibration."""
    camera_store().delete(name)
    map_store().forget_camera(name)


@resource.post("/v1/cameras/<name>/calibration")
def calibrate_camera(
    name: str, given: Annotated[Measurements, CalibrationBody()], query: CalibrationQuery
) -> Calibration:
    """Calibrate a camera by a face at a known distance, or by four points on the floor or more.

    A photo is not kept. A camera can hold both kinds of calibration, and each holds at any frame
    size.
    """
    if query.check:
        return camera_store().get(name).calibrate(given)
    return camera_store().calibrate(name, given)


@resource.post("/v1/cameras/<name>/sightings", scopes=("map", "camera"))
def send_sightings(name: str, frame: Annotated[Sightings, SightingsBody()]) -> Receipt:
    """Put on the map those whom an edge device sees in one frame, timed by this service's clock.

    Each embedding is compared with those who enrolled, and then discarded.
    """
    caller().require("map", camera=name)
    optics = camera_store().calibrated(name)
    if len({person.track for person in frame.people}) < len(frame.people):
        raise InvalidError("Two people have the same `track`. Give each their own.")
    matches = _match(frame) if optics.placement.identify else {}
    return map_store().observe(name, optics, frame, matches)


@resource.get("/v1/cameras/<name>/socket", scopes=("map", "camera"), **SOCKET)
def open_camera_socket(name: str) -> Response:
    """Send sightings over a WebSocket, one frame's in each message.

    Each gets the reply of /sightings, or a problem. One that is still waiting when the next
    arrives is dropped.
    """
    caller().require("map", camera=name)
    camera_store().calibrated(name)

    def answer(message: Message) -> bytes:
        data = message.data.encode() if isinstance(message.data, str) else message.data
        return msgspec.json.encode(send_sightings(name, bodies.decode_json(data, Sightings)))

    return converse(answer, lambda _: True)


def _match(frame: Sightings) -> dict[int, str | None]:
    faces = {person.track: person.embedding for person in frame.people if person.embedding}
    if not faces:
        return {}
    rows = np.array(list(faces.values()))
    if not are_embeddings(rows):
        raise InvalidError(
            "An `embedding` is not one that Kinesia makes. Take it from a stream that was opened "
            "with `embeddings`, or leave it out."
        )
    request = MatchRequest(pack(rows), IdentityStore(service().settings).revision())
    return dict(zip(faces, service().dispatcher.call(MATCH, request).decode(), strict=True))
