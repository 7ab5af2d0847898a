"""What follows from a camera's frame, whoever read it: the map, and the camera's health."""

from collections.abc import Mapping

from redis import Redis

from kinesia.cameras.records import CameraRecord
from kinesia.contracts.cameras import Receipt, Sightings
from kinesia.settings import Settings
from kinesia.stores.camera_health import CameraHealthStore
from kinesia.stores.map import MapStore


class CameraMonitor:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self._map, self._health = MapStore(redis, settings), CameraHealthStore(redis)

    def observe(
        self, camera: CameraRecord, frame: Sightings, matches: Mapping[int, str | None]
    ) -> Receipt:
        """`matches` says who each track is, if its face was compared with the gallery."""
        receipt = Receipt(0, len(frame.people))
        if camera.optics and camera.calibrated:
            receipt = self._map.observe(camera.name, camera.optics, frame, matches)
        self._health.record_frame(camera.name, len(frame.people), receipt.placed)
        return receipt
