"""The map as it is now, in Redis. It is timed by Redis's clock, which every API process shares."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import msgspec
from redis import Redis
from redis.exceptions import LockError

from kinesia.contracts.cameras import Receipt, Sightings
from kinesia.contracts.map import Map
from kinesia.errors import UnavailableError
from kinesia.places.crowd import UNSEEN_SECONDS, Crowd, View
from kinesia.places.geometry import Optics
from kinesia.settings import Settings
from kinesia.stores.camera_health import CameraHealthStore
from kinesia.stores.cameras import CameraStore
from kinesia.stores.identities import IdentityStore
from kinesia.stores.plans import PlanStore

CROWD_KEY = "kinesia:map:crowd"
_TRACKS, _LOCK = "kinesia:map:tracks", "kinesia:map:lock"
_CROWD = msgspec.msgpack.Decoder(Crowd)


class MapStore:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self._redis = redis
        self._cameras, self._identities = CameraStore(settings), IdentityStore(settings)
        self._plans = PlanStore(settings)

    def observe(
        self, camera: str, optics: Optics, frame: Sightings, matches: Mapping[int, str | None]
    ) -> Receipt:
        """`matches` says who each track is, if its face was compared with the gallery.

        Someone who did not agree to be named on the map is stored as a stranger is.
        """
        places = {person.track: optics.locate(person, frame) for person in frame.people}
        names = self._identities.names(matches.values(), on_map=True)
        with self._changing() as (crowd, now):
            views = [
                View(track, optics.placement.room, place, now)
                for track, place in places.items()
                if place
            ]
            for view in views:
                if view.track in matches or not optics.placement.identify:
                    who = matches.get(view.track)
                    view.identity, view.compared = who if who in names else None, now
            crowd.observe(camera, views, now, self._new_track)
        return Receipt(len(views), len(places) - len(views))

    def read(self) -> Map:
        crowd, _ = self._load()
        names = self._identities.names((dot.identity for dot in crowd.dots), on_map=True)
        cameras = CameraHealthStore(self._redis).describe(self._cameras.all())
        return Map(len(crowd.dots), crowd.people(names), cameras, self._plans.find())

    def forget_person(self, identity_id: str) -> None:
        with self._changing() as (crowd, _):
            crowd.forget(identity_id)

    def clear(self) -> None:
        with self._changing() as (crowd, _):
            crowd.dots = []

    @contextmanager
    def _changing(self) -> Iterator[tuple[Crowd, float]]:
        try:
            with self._redis.lock(_LOCK, timeout=5, sleep=0.002, blocking_timeout=6):
                crowd, now = self._load()
                yield crowd, now
                lifetime = round(1000 * UNSEEN_SECONDS)
                self._redis.set(CROWD_KEY, msgspec.msgpack.encode(crowd), px=lifetime)
        except LockError as error:
            raise UnavailableError("The map is too busy. Send fewer frames a second.") from error

    def _load(self) -> tuple[Crowd, float]:
        stored, now = self._timed(self._redis.pipeline().get(CROWD_KEY))
        crowd = _CROWD.decode(stored) if stored else Crowd()
        crowd.expire(now)
        return crowd, now

    def _timed(self, query: Any) -> tuple[Any, float]:
        answer, (seconds, microseconds) = query.time().execute()
        return answer, seconds + microseconds / 1e6

    def _new_track(self) -> int:
        return self._redis.incr(_TRACKS)
