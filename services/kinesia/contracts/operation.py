"""A piece of work that the API hands to a worker."""

from dataclasses import dataclass, replace
from typing import Generic, Literal, Self, TypeVar

import msgspec

In = TypeVar("In")
Out = TypeVar("Out")

# Quick answers; answers that can take seconds; and work that nobody waits for.
Queue = Literal["infer", "slow", "jobs"]


@dataclass(frozen=True)
class Operation(Generic[In, Out]):
    """Its name is the Celery task's. Its result travels as JSON, unless it is `bytes`."""

    name: str
    queue: Queue
    request: type[In]
    result: type[Out]

    def on(self, queue: Queue) -> Self:
        """The same work, for the workers of another queue."""
        return replace(self, queue=queue)


@dataclass(frozen=True)
class Reply(Generic[Out]):
    """A worker's result, still encoded, so that a route can pass it on unread."""

    body: bytes
    kind: type[Out]

    def decode(self) -> Out:
        return msgspec.json.decode(self.body, type=self.kind)
