"""Reading a request's body within the limits on its size and on the sender's pace."""

import contextlib
import time
from collections.abc import Iterator

from flask import Response, request
from werkzeug.exceptions import ClientDisconnected

from kinesia.api.adapter.service import service
from kinesia.errors import KinesiaError, MalformedError, TooLargeError
from kinesia.settings import MEBIBYTE

_DRAIN_SECONDS = 2


def too_large(what: str, limit: int) -> TooLargeError:
    return TooLargeError(f"{what} is over the limit of {limit / MEBIBYTE:.3g} MiB. Send less.")


def body_chunks(limit: int) -> Iterator[bytes]:
    promised = request.content_length or 0
    if promised > limit:
        raise too_large("The body", limit)
    connection = request.environ["gunicorn.socket"]
    connection.settimeout(service().settings.read_timeout)
    received = 0
    try:
        while chunk := request.stream.read(MEBIBYTE):
            received += len(chunk)
            if received > limit:
                raise too_large("The body", limit)
            yield chunk
    except TimeoutError:
        raise KinesiaError("The body stopped arriving. Send it again.", 408) from None
    except (OSError, ClientDisconnected) as error:
        raise MalformedError("The body broke off. Send it again.") from error
    if received < promised:
        raise MalformedError("The body is shorter than its Content-Length. Send it again.")


def drain_unread_body(response: Response) -> Response:
    """Once a refusal is sent, take the rest of the body for a moment, and drop it.

    Otherwise gunicorn closes the connection on a client that is still sending, which then sees a
    reset in place of the refusal.
    """
    stream, connection = request.environ["wsgi.input"], request.environ["gunicorn.socket"]

    def drain() -> None:
        deadline = time.monotonic() + _DRAIN_SECONDS
        with contextlib.suppress(OSError):
            connection.settimeout(_DRAIN_SECONDS)
            while stream.read(MEBIBYTE) and time.monotonic() < deadline:
                pass

    response.call_on_close(drain)
    return response


def read_body(limit: int) -> bytes:
    """The whole body, in memory."""
    chunks = []
    for chunk in body_chunks(limit):
        service().memory.claim(len(chunk))
        chunks.append(chunk)
    return b"".join(chunks)
