import time
from codecs import BOM_UTF8
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import msgspec
from flask import Response
from msgspec.structs import replace

from kinesia.api.adapter import bodies
from kinesia.api.adapter.callers import caller
from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.api.adapter.sockets import SOCKET, Message, converse
from kinesia.api.cameras import camera_store
from kinesia.api.models import choose_models
from kinesia.api.names import name_faces, named_events
from kinesia.cameras.monitor import CameraMonitor
from kinesia.catalog import Kind, declared
from kinesia.contracts.models import ModelIds
from kinesia.contracts.operation import Reply
from kinesia.contracts.sequences import Seconds, Sequence
from kinesia.contracts.streams import (
    STEP,
    Ending,
    FollowOptions,
    FrameQuery,
    FrameResult,
    Stepped,
    Stream,
    StreamOptions,
    StreamSetup,
    StreamStep,
)
from kinesia.contracts.uploads import Upload
from kinesia.errors import ForbiddenError, KinesiaError
from kinesia.games import advance, describe_game
from kinesia.places.sightings import faces_by_track, needed_by, sightings_in
from kinesia.stores.camera_health import CameraHealthStore
from kinesia.stores.identities import IdentityStore
from kinesia.stores.models import ModelStore
from kinesia.stores.streams import Session, StreamStore

resource = Resource("streams", "infer", "map", "camera")

_QUICK_SEQUENCE_BYTES = 256 * 1024
_STEPPED = msgspec.msgpack.Decoder(Stepped)


class TimedImage(bodies.OneImage):
    time: Seconds | None = None


class Frame(NamedTuple):
    image: bytes = b""
    sequence: bytes = b""
    time: float | None = None


class FrameBody(bodies.Body):
    def read(self, kind: Any) -> Frame:
        return _read_frame(bodies.read_image_body())

    def media(self, kind: Any) -> dict[str, Any]:
        return {
            bodies.JSON: (Sequence, TimedImage),
            bodies.MULTIPART: TimedImage,
            bodies.RAW: Upload,
        }


def _store() -> StreamStore:
    return StreamStore(service().redis, service().settings)


def models_for(options: FollowOptions) -> ModelIds:
    """This also adds to `include` what the named models read, or they would never be asked."""
    kinds, store = declared(Kind), ModelStore(service().settings)
    parts = [kinds[store.resolve(choice)[0]].part for choice in options.models]
    options.include = list(dict.fromkeys([*options.include, *parts]))
    return choose_models(options.models, *kinds)


@resource.post("/v1/streams", status=201)
def open_stream(body: StreamOptions) -> Stream:
    """Open a stream. It keeps the models that are active now, and expires when left idle."""
    # A camera's stream puts people on the map, so a key for inference is not enough.
    caller().require("infer" if body.camera is None else "map", camera=body.camera)
    if body.embeddings and not caller().has("camera", "identities"):
        raise ForbiddenError(
            "An embedding identifies a face, so `embeddings` needs a camera's key or a key with "
            "the scope `identities`."
        )
    if body.camera is not None:
        [camera] = CameraHealthStore(service().redis).describe(
            [camera_store().for_frames(body.camera)]
        )
        body.include = list(dict.fromkeys(body.include + needed_by(camera)))
    setup = StreamSetup(body, models_for(body), time.time())
    return Stream(_store().open(setup, caller().key_id), body, 0)


@resource.get("/v1/streams/<stream_id>")
def get_stream(stream_id: str) -> Stream:
    """Get a stream's options. This also puts off its expiry."""
    session = own_session(stream_id)
    return Stream(stream_id, session.setup.options, session.state.frames)


@resource.post("/v1/streams/<stream_id>/frames")
def send_frame(
    stream_id: str, frame: Annotated[Frame, FrameBody()], query: FrameQuery
) -> Reply[FrameResult]:
    """Send the next image, or the next frames of one person's joints.

    The answer is 409 while another frame is in flight.
    """
    timed = frame if query.time is None else frame._replace(time=query.time)
    return Reply(_answer(stream_id, timed, time.time()), FrameResult)


@resource.get("/v1/streams/<stream_id>/socket", **SOCKET)
def open_stream_socket(stream_id: str) -> Response:
    """Send frames over a WebSocket: binary is an image, timed on arrival, and text is JSON.

    Each gets the reply of /frames, or a problem. An image that is still waiting when the next
    arrives is dropped, and counted in `dropped`. Skeletons never are.
    """
    own_session(stream_id)

    def answer(message: Message) -> bytes:
        data = message.data
        frame = _read_frame(data.encode() if isinstance(data, str) else data)

        def attempt() -> bytes:
            return _answer(stream_id, frame, message.arrived, message.dropped)

        return _insist(attempt) if frame.sequence else attempt()

    return converse(answer, _is_image, on_idle=lambda: _store().read(stream_id))


@resource.post("/v1/streams/<stream_id>/reset")
def reset_stream(stream_id: str) -> None:
    """Forget a stream's tracks, counts and votes."""
    own_session(stream_id)
    with _store().lease(stream_id, overtake=True) as session:
        session.state.memory = b""


@resource.delete("/v1/streams/<stream_id>")
def close_stream(stream_id: str) -> Ending:
    """Close a stream, and get the events that were still pending."""
    own_session(stream_id)
    ending = Ending([])
    with _store().lease(stream_id, overtake=True, last=True) as session:
        if session.state.memory:
            reply = _step(session, StreamStep(session.setup, session.state))
            ending = Reply(reply, Ending).decode()
    return Ending(named_events(ending.events, on_map=session.setup.options.camera is not None))


def own_session(stream_id: str) -> Session:
    session = _store().read(stream_id)
    caller().require_maker(session.key_id, "stream")
    return session


def _read_frame(data: bytes) -> Frame:
    if bodies.is_json_object(data) and b'"image"' not in data:
        return Frame(sequence=data.removeprefix(BOM_UTF8))
    image, form = bodies.decode_image(data, TimedImage)
    return Frame(image, time=form.time if form else None)


def _is_image(data: bytes | str) -> bool:
    return '"image"' in data if isinstance(data, str) else not bodies.is_json_object(data)


def _answer(stream_id: str, frame: Frame, arrived: float, dropped: int = 0) -> bytes:
    with _store().lease(stream_id) as session:
        caller().require_maker(session.key_id, "stream")
        setup = session.setup
        at = round(arrived - setup.opened, 3) if frame.time is None else frame.time
        step = StreamStep(setup, session.state, frame.image, frame.sequence, at, dropped)
        camera, play = setup.options.camera, session.state.play
        if not ("faces" in setup.options.include or camera or play):
            return _step(session, step)
        optics = camera_store().for_frames(camera) if camera else None
        setup.identify = not optics or optics.identify
        step.gallery_revision = IdentityStore(service().settings).revision()
        result = Reply(_step(session, step), FrameResult).decode()
        if play:
            advance(play, (hand.gesture.label for hand in result.hands), result.time)
            result.game = describe_game(stream_id, play)
        if camera and optics and result.image:
            seen = sightings_in(result, result.image, setup.options.mirrored)
            CameraMonitor(service().redis, service().settings).observe(
                optics, seen, _matches(result)
            )
    # A camera's stream says who is where, just as the map does.
    name_faces(result.faces, on_map=camera is not None)
    result.events = named_events(result.events, on_map=camera is not None)
    return msgspec.json.encode(result)


def _matches(result: FrameResult) -> dict[int, str | None]:
    return {
        track: face.identity.id if face.identity else None
        for track, face in faces_by_track(result).items()
        if face.distance is not None
    }


def _step(session: Session, step: StreamStep) -> bytes:
    queue = step.setup.options.preset.queue if step.image else STEP.queue
    if len(step.sequence) > _QUICK_SEQUENCE_BYTES:
        queue = "slow"
    stepped = _STEPPED.decode(service().dispatcher.call(STEP.on(queue), step).body)
    session.state = replace(stepped.state, play=session.state.play)
    return stepped.reply


def _insist(attempt: Callable[[], bytes]) -> bytes:
    """Wait out a busy or lost worker, which is safe because a failed step changes nothing."""
    deadline = time.monotonic() + service().settings.deadline
    while True:
        try:
            return attempt()
        except KinesiaError as error:
            if error.status not in (409, 503) or time.monotonic() > deadline:
                raise
        time.sleep(0.05)
