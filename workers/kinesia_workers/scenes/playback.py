"""Following a scene through a file, where the next frames are already at hand."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from kinesia.stores.identities import IdentityStore
from kinesia_workers.perception.footage import Still
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture, View
from kinesia_workers.perception.tracking import Glimpse
from kinesia_workers.runtime.worker import Worker
from kinesia_workers.scenes.finders import body_finder
from kinesia_workers.scenes.following import Follower, Shot, track

# Each look depends on the frame before, which would leave all cores but one idle. So bodies are
# looked for where they were this many frames ago, and again if they prove to have moved far.
_AHEAD = 2

Glimpses = dict[int, Glimpse[Figure]]


def play(follower: Follower, stills: Iterable[Still]) -> Iterator[Shot]:
    """Each frame, tracked. Describe one before taking the next."""
    worker, own = follower.worker, threading.local()
    quality, models = follower.options.quality, follower.setup.models
    # A GPU is quick enough, and a pose model does not follow.
    looks_ahead = worker.settings.device == "cpu" and body_finder(worker, quality, models).locate

    def glimpse(looks: dict[int, View]) -> Glimpses:
        if not hasattr(own, "locate"):  # An engine serves one thread.
            own.locate = body_finder(Worker(worker.settings), quality, {}).locate
        figures = own.locate(list(looks.values()))
        return dict(zip(looks, map(Glimpse, looks.values(), figures), strict=True))

    def tracked(shot: Shot, glimpses: Future[Glimpses] | None) -> Shot:
        shot.glimpses = glimpses.result() if glimpses else {}
        if "faces" in follower.options.include:
            shot.gallery_revision = IdentityStore(worker.settings).revision()
        track(worker, [shot])
        return shot

    waiting: deque[tuple[Shot, Future[Glimpses] | None]] = deque()
    with ThreadPoolExecutor(_AHEAD) as pool:
        for pixels, time in stills:
            ready = tracked(*waiting.popleft()) if len(waiting) == _AHEAD else None
            shot = Shot(follower, Picture(pixels), time)
            looks = follower.memory.bodies.looks(shot.picture, time) if looks_ahead else {}
            waiting.append((shot, pool.submit(glimpse, looks) if looks else None))
            if ready:
                yield ready
        while waiting:
            yield tracked(*waiting.popleft())
