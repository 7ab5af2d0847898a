"""Following a scene through a file, where the next frames are already at hand."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cache

from kinesia.settings import Settings
from kinesia.stores.identities import IdentityStore
from kinesia_workers.perception.bodies.pipeline import Pipeline
from kinesia_workers.perception.footage import Still
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.tracking.observations import Readings, plan, read
from kinesia_workers.runtime.worker import Worker
from kinesia_workers.scenes.tracking.figures import track_figures
from kinesia_workers.scenes.tracking.frames import SceneFrame
from kinesia_workers.scenes.tracking.tracker import SceneTracker

# What a frame needs depends on the frame before, which would leave all cores but one idle. So each
# frame is read as the tracks stood this many frames earlier, and again where that falls short.
_AHEAD = 2


class _Prefetcher:
    """A thread with an engine of its own, since an engine serves only one."""

    def __init__(self, settings: Settings) -> None:
        self._worker, self._thread = Worker(settings), ThreadPoolExecutor(1)

    def start(self, pipeline: Pipeline, readings: Readings) -> Future[None]:
        return self._thread.submit(read, replace(pipeline, engine=self._worker.engine), [readings])


@cache
def _prefetchers(settings: Settings) -> list[_Prefetcher]:
    return [_Prefetcher(settings) for _ in range(_AHEAD)]


def play(tracker: SceneTracker, stills: Iterable[Still]) -> Iterator[SceneFrame]:
    """Each frame, tracked. Describe one before taking the next."""
    worker = tracker.worker
    # A GPU is quick enough, and a user's own detector is loaded for one thread alone.
    is_prefetched = (
        worker.settings.device == "cpu" and tracker.is_posed and tracker.pipeline.detector.networks
    )

    def tracked(frame: SceneFrame, prefetch: Future[None] | None) -> SceneFrame:
        if prefetch:
            prefetch.result()
        if "faces" in tracker.options.include:
            frame.gallery_revision = IdentityStore(worker.settings).revision()
        track_figures(worker, [frame])
        return frame

    waiting: deque[tuple[SceneFrame, Future[None] | None]] = deque()
    for number, (pixels, time) in enumerate(stills):
        ready = tracked(*waiting.popleft()) if len(waiting) == _AHEAD else None
        frame, prefetch = SceneFrame(tracker, Picture(pixels), time), None
        if is_prefetched:
            frame.person_frame.readings = readings = plan(frame.person_frame)
            prefetch = _prefetchers(worker.settings)[number % _AHEAD].start(
                tracker.pipeline, readings
            )
        waiting.append((frame, prefetch))
        if ready:
            yield ready
    while waiting:
        yield tracked(*waiting.popleft())
