"""Hearing of erasures, so that a worker forgets even while it is idle."""

import contextlib
import threading
import time
from collections.abc import Callable

from redis import Redis, RedisError

from kinesia.errors import UnavailableError
from kinesia.stores.gallery import ERASURES_CHANNEL

_CHECK_SECONDS = 2


def listen(redis: Redis, forget_erased: Callable[[], None]) -> None:
    """Call at each erasure, and then confirm it. Call now and then too: a message may be lost."""
    erasures = redis.pubsub(ignore_subscribe_messages=True)
    erasures.subscribe(ERASURES_CHANNEL)

    def follow() -> None:
        while True:
            try:
                message = erasures.get_message(timeout=_CHECK_SECONDS)
            except RedisError:
                message = None
                time.sleep(_CHECK_SECONDS)
            with contextlib.suppress(RedisError, UnavailableError):
                forget_erased()
                if message:
                    confirming = redis.pipeline()
                    confirming.rpush(message["data"], 1)
                    confirming.expire(message["data"], 10)
                    confirming.execute()

    threading.Thread(target=follow, daemon=True).start()
