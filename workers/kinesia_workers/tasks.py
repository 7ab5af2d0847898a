"""The Celery task that every operation gets: take a batch, run it, and answer each request."""

import logging
import math
import time
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

import msgspec

from kinesia.broker import Batch, Call, Outcome
from kinesia.dispatch import TOO_LATE
from kinesia.errors import KinesiaError
from kinesia.logs import request_id
from kinesia.metrics import current_operation, stage
from kinesia_workers.runtime.handlers import Handler
from kinesia_workers.runtime.worker import Worker

logger = logging.getLogger(__name__)

_JPEG_START = b"\xff\xd8"
_SMALL_JPEG_BYTES = 512 * 1024


class Watchdog:
    """Tells a task that hangs from one that is slow, as one is that loads a network."""

    def __init__(self, deadline: float) -> None:
        self._allowed, self._due = 3 * deadline, math.inf

    def __enter__(self) -> None:
        self._due = time.monotonic() + self._allowed

    def __exit__(self, *_: object) -> None:
        self._due = math.inf

    def is_calm(self) -> bool:
        return time.monotonic() < self._due


def register_task(worker: Worker, worker_id: str, handler: Handler, watchdog: Watchdog) -> None:
    call_type: Any = Call
    decoder = msgspec.msgpack.Decoder(list[call_type[handler.operation.request]])

    def task(batch_id: str) -> None:
        current_operation.set(handler.operation.name)
        batch = Batch(worker.redis, batch_id)
        calls = batch.take(worker_id, decoder)
        if calls:
            with watchdog:
                batch.answer(_run_calls(worker, handler, calls))

    worker.celery.task(task, name=handler.operation.name, shared=False)


@stage("work")
def _run_calls(worker: Worker, handler: Handler, calls: list[Call[Any]]) -> list[Outcome]:
    started = time.monotonic()
    outcomes: list[Outcome] = []
    for group in _groups(calls, worker.engine.batch_size if handler.batched else 1):
        if group[-1].patience < time.monotonic() - started:  # even the newest caller has gone
            outcomes += [Outcome(503, TOO_LATE.encode())] * len(group)
        else:
            outcomes += _run(worker, handler, group)
    return outcomes


def _groups(calls: list[Call[Any]], size: int) -> Iterator[list[Call[Any]]]:
    """A group's pictures are all in memory at once, so one that may be large runs alone."""
    for is_small, run in groupby(calls, _has_small_picture):
        while group := list(islice(run, size if is_small else 1)):
            yield group


def _has_small_picture(call: Call[Any]) -> bool:
    image = getattr(call.request, "image", b"")
    return image.startswith(_JPEG_START) and len(image) <= _SMALL_JPEG_BYTES


def _run(worker: Worker, handler: Handler, calls: list[Call[Any]]) -> list[Outcome]:
    request_id.set(calls[0].request_id if len(calls) == 1 else None)
    try:
        return [
            Outcome(200, result if isinstance(result, bytes) else msgspec.json.encode(result))
            for result in handler.run(worker, [call.request for call in calls])
        ]
    except Exception as error:
        if len(calls) > 1:  # one bad request must not fail its neighbours
            return [outcome for alone in calls for outcome in _run(worker, handler, [alone])]
        if isinstance(error, KinesiaError):
            return [Outcome(error.status, error.detail.encode())]
        logger.exception("%s failed", handler.operation.name)
        return [Outcome(500, b"The worker failed. Its log says why.")]
