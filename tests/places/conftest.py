import time

import pytest
import redis

from kinesia.stores.map import KEYS


@pytest.fixture
def cameras(client, stack):
    yield client.cameras
    for camera in list(client.cameras.list()):
        client.cameras.delete(camera.name)
    redis.Redis.from_url(stack.redis_url).delete(*KEYS)


@pytest.fixture
def eileen(client, photo):
    yield client.identities.create("Eileen", photo, consent=True, on_map=True)
    for identity in list(client.identities.list()):
        client.identities.erase(identity)


def in_redis(stack):
    """All that the map has stored: its frames that wait, and the rest."""
    reading = redis.Redis.from_url(stack.redis_url).pipeline()
    frames, rest = reading.lrange(KEYS[0], 0, -1).mget(KEYS[1:]).execute()
    return b"".join(filter(None, frames + rest))


def promptly(act):
    """People leave the map after 1.5 s, so what a busy machine did too slowly is done again."""
    for _ in range(20):
        started, result = time.monotonic(), act()
        if time.monotonic() - started < 1.2:
            break
    return result
