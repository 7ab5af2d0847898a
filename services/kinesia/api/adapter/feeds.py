"""Server-sent events: a route with `**FEED` returns `feed(read)`."""

import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from flask import Response, g

from kinesia.api.adapter.callers import caller
from kinesia.api.door.link import current_link
from kinesia.errors import UnauthorizedError, UnavailableError
from kinesia.failures import REDIS_FAULTS

FEED: dict[str, Any] = {"media": "text/event-stream", "access": "ticket", "long_lived": True}

_POLL_SECONDS = 0.1
# Only a write shows that the reader has gone, so an unchanged value is sent again after this.
_REPEAT_SECONDS = 2
_VANISHED_SECONDS = 20


def feed(read: Callable[[], object]) -> Response:
    """Send what `read` gives whenever it changes. It runs after the request's context has ended."""
    reader = caller()

    def events(value: object) -> Iterator[bytes]:
        sent, due = None, 0.0
        while True:
            if value != sent or time.monotonic() > due:
                sent, due = value, time.monotonic() + _REPEAT_SECONDS
                yield b"data: " + msgspec.json.encode(value) + b"\n\n"
            time.sleep(_POLL_SECONDS)
            reader.confirm()
            value = read()

    return feed_response(events(read()))


def feed_response(chunks: Iterator[bytes]) -> Response:
    """An outage or a revoked key ends it. A browser opens it again, and is told the cause."""

    def until_a_fault() -> Iterator[bytes]:
        with suppress(UnauthorizedError, UnavailableError, *REDIS_FAULTS):
            yield from chunks

    if sys.platform == "linux":  # A reader whose network went away sends no reset.
        milliseconds = 1000 * _VANISHED_SECONDS
        current_link().socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, milliseconds)
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    response = Response(until_a_fault(), headers=headers, mimetype=FEED["media"])
    for allowance, amount in g.pop("claims"):  # held for as long as the feed holds its thread
        response.call_on_close(partial(allowance.give_back, amount))
    return response
