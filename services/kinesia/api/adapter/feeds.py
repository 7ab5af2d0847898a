"""Server-sent events: a route with `**FEED` returns `feed(read)`."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from flask import Response, g, request

from kinesia.api.adapter.callers import caller
from kinesia.dispatch import REDIS_FAULTS
from kinesia.errors import UnauthorizedError, UnavailableError

FEED: dict[str, Any] = {"media": "text/event-stream", "access": "ticket", "long_lived": True}

_POLL_SECONDS = 0.1
# Only a write shows that the reader has gone, so an unchanged value is sent again after this.
_REPEAT_SECONDS = 2
_STALLED_SECONDS = 20


def feed(read: Callable[[], object]) -> Response:
    """Send what `read` gives whenever it changes. It runs after the request's context has ended."""
    reader = caller()

    def events(value: object) -> Iterator[bytes]:
        sent, due = None, 0.0
        # An outage or a revoked key ends it. A browser opens it again, and is told the cause.
        with suppress(UnauthorizedError, UnavailableError, *REDIS_FAULTS):
            while True:
                if value != sent or time.monotonic() > due:
                    sent, due = value, time.monotonic() + _REPEAT_SECONDS
                    yield b"data: " + msgspec.json.encode(value) + b"\n\n"
                time.sleep(_POLL_SECONDS)
                reader.confirm()
                value = read()

    request.environ["gunicorn.socket"].settimeout(_STALLED_SECONDS)
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    response = Response(events(read()), headers=headers, mimetype=FEED["media"])
    for allowance, amount in g.pop("claims"):  # held for as long as the feed holds its thread
        response.call_on_close(partial(allowance.give_back, amount))
    return response
