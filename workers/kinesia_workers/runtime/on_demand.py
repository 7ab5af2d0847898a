"""Large networks, which are downloaded when somebody first needs them."""

import threading
from concurrent.futures import Future
from pathlib import Path

from kinesia.errors import UnavailableError
from kinesia_workers.runtime.cache import NetworkCache, lacking
from kinesia_workers.runtime.specs import ModelSpec

Failures = dict[ModelSpec, str]

_pulls: dict[tuple[Path, tuple[ModelSpec, ...]], Future[Failures]] = {}


def fetch_once(cache_dir: Path, *specs: ModelSpec, patience: float = 60) -> None:
    """Return once they are in the cache. Past `patience` seconds, the download goes on alone."""
    key = cache_dir, specs
    if key not in _pulls:
        _pulls[key] = pull = Future[Failures]()
        cache = NetworkCache(cache_dir)
        threading.Thread(target=lambda: pull.set_result(cache.pull(specs)), daemon=True).start()
    try:
        failures = _pulls[key].result(patience)
    except TimeoutError:
        raise UnavailableError(
            "The networks that this needs are being downloaded, once. Try again in a minute."
        ) from None
    for spec, reason in failures.items():
        del _pulls[key]
        raise lacking(spec, f"could not be fetched: {reason}")
