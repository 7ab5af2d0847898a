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


def promptly(act):
    """People leave the map after 1.5 s, so what a busy machine did too slowly is done again."""
    for _ in range(20):
        started, result = time.monotonic(), act()
        if time.monotonic() - started < 1.2:
            break
    return result
