"""How each camera is doing, in Redis. It is timed by Redis's clock, which every process shares."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict
from redis import Redis

from kinesia.cameras.addresses import hide_all, hide_secrets
from kinesia.cameras.records import CameraRecord
from kinesia.contracts.cameras import Camera, CameraHealth

_FRAMES = "kinesia:cameras:frames"
_SILENT_SECONDS = 3

_RECORD_FRAME = """
local clock = redis.call('TIME')
local now, interval = clock[1] + clock[2] / 1e6, 0
local stored = redis.call('HGET', KEYS[1], ARGV[1])
if stored then
    local last = cmsgpack.unpack(stored)
    local gap = now - last[1]
    if gap > 0 and gap < tonumber(ARGV[2]) then
        interval = 0.8 * (last[2] > 0 and last[2] or gap) + 0.2 * gap
    end
end
local frame = {now, interval, tonumber(ARGV[3]), tonumber(ARGV[4])}
redis.call('HSET', KEYS[1], ARGV[1], cmsgpack.pack(frame))
"""


class _LastFrame(Struct, array_like=True):
    """`interval` is the recent mean of the seconds between frames."""

    time: float
    interval: float
    in_view: int
    placed: int


_LAST_FRAME = msgspec.msgpack.Decoder(_LastFrame)


class CameraHealthStore:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def record_frame(self, name: str, in_view: int, placed: int) -> None:
        self._redis.eval(_RECORD_FRAME, 1, _FRAMES, name, _SILENT_SECONDS, in_view, placed)

    def describe(self, cameras: Sequence[CameraRecord], *, for_owner: bool = False) -> list[Camera]:
        frames, (seconds, microseconds) = self._redis.pipeline().hgetall(_FRAMES).time().execute()
        now = seconds + microseconds / 1e6
        return [
            _described(camera, _health(camera, frames.get(camera.name.encode()), now), for_owner)
            for camera in cameras
        ]

    def forget(self, name: str) -> None:
        self._redis.hdel(_FRAMES, name)


def _health(camera: CameraRecord, stored: bytes | None, now: float) -> CameraHealth:
    is_refused = camera.optics and not camera.calibrated and not camera.source
    health = CameraHealth("uncalibrated" if is_refused else "silent")
    if stored:
        last = _LAST_FRAME.decode(stored)
        health.last_seen = datetime.fromtimestamp(last.time, UTC)
        if not is_refused and now - last.time < _SILENT_SECONDS:
            fps = round(1 / last.interval, 1) if last.interval else 0
            health = CameraHealth("live", health.last_seen, fps, last.in_view, last.placed)
    return health


def _described(camera: CameraRecord, health: CameraHealth, for_owner: bool) -> Camera:
    place: dict[str, Any] = asdict(camera.optics.placement) if camera.optics else {}
    return Camera(
        **place | {"room": camera.room, "identify": camera.identify},
        name=camera.name,
        source=camera.source and (hide_secrets if for_owner else hide_all)(camera.source),
        fps=camera.fps,
        zones=camera.zones,
        calibrated=camera.calibrated,
        health=health,
    )
