"""What a worker offers its handlers, and how a capability registers them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from celery import Celery
from redis import Redis

from kinesia import broker
from kinesia.contracts.operation import In, Operation, Out, Queue
from kinesia.settings import Settings
from kinesia.stores.redis import connect
from kinesia_workers.runtime.cache import NetworkCache
from kinesia_workers.runtime.engine import Engine

# Each extra, and a package that shows it to be installed.
_EXTRAS = {"torch": "timm", "tensorflow": "litert_torch"}


class Worker:
    """One process's settings and connections. Each part is made at its first use."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def redis(self) -> Redis:
        return connect(self.settings)

    @cached_property
    def celery(self) -> Celery:
        return broker.celery_app(self.settings)

    @cached_property
    def engine(self) -> Engine:
        cache = NetworkCache(self.settings.cache_dir)
        if self.settings.device == "cuda":
            from kinesia_workers.runtime.cuda.engine import CudaEngine

            return CudaEngine(cache, self.settings.precision)
        from kinesia_workers.runtime.cpu import CpuEngine

        return CpuEngine(cache, self.settings.precision)

    @cached_property
    def extras(self) -> tuple[str, ...]:
        return tuple(extra for extra, package in _EXTRAS.items() if find_spec(package))

    def post(self, operation: Operation[In, Any], request: In) -> None:
        broker.post(self.redis, self.celery, operation, request)


BatchFunction = Callable[[Worker, list[In]], list[Out]]
Function = Callable[[Worker, In], Out]
StartHook = Callable[[Worker], None]


@dataclass(frozen=True)
class Handler:
    operation: Operation[Any, Any]
    run: BatchFunction[Any, Any]
    batched: bool


HANDLERS: list[Handler] = []
START_HOOKS: list[tuple[Queue, StartHook]] = []


def handles(
    operation: Operation[In, Out],
) -> Callable[[BatchFunction[In, Out]], BatchFunction[In, Out]]:
    """Answer as many requests at once as suits the engine.

    If the function raises, each request is run again alone, so it must be safe to repeat.
    """

    def register(function: BatchFunction[In, Out]) -> BatchFunction[In, Out]:
        HANDLERS.append(Handler(operation, function, batched=True))
        return function

    return register


def handles_each(operation: Operation[In, Out]) -> Callable[[Function[In, Out]], Function[In, Out]]:
    """Answer one request at a time, exactly once."""

    def register(function: Function[In, Out]) -> Function[In, Out]:
        def run(worker: Worker, requests: list[In]) -> list[Out]:
            return [function(worker, request) for request in requests]

        HANDLERS.append(Handler(operation, run, batched=False))
        return function

    return register


def on_start(queue: Queue) -> Callable[[StartHook], StartHook]:
    """Run in each worker of a queue before it takes its first task."""

    def register(hook: StartHook) -> StartHook:
        START_HOOKS.append((queue, hook))
        return hook

    return register
