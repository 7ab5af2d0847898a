"""Following a scene through a file, where the next frames are already at hand."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from kinesia.contracts.pose_models import POSE_KIND
from kinesia.settings import Settings
from kinesia.stores.identities import IdentityStore
from kinesia_workers.perception.bodies.outputs import Body
from kinesia_workers.perception.footage import Still
from kinesia_workers.perception.landmarks import Figure, Landmarker
from kinesia_workers.perception.pictures import Picture, View
from kinesia_workers.perception.tracking.finders import BODY_LANDMARKERS
from kinesia_workers.perception.tracking.steps import Glimpse
from kinesia_workers.runtime.worker import Worker
from kinesia_workers.scenes.following.figures import track_figures
from kinesia_workers.scenes.following.follower import Follower
from kinesia_workers.scenes.following.shots import Shot

# Each look depends on the frame before, which would leave all cores but one idle. So bodies are
# looked for where they were this many frames ago, and again if they prove to have moved far.
_AHEAD = 2

Glimpses = dict[int, Glimpse[Figure]]


class _Lookout:
    """A thread with an engine of its own, since an engine serves only one."""

    def __init__(self, settings: Settings, landmarker: Landmarker[Body]) -> None:
        self._worker, self._landmarker = Worker(settings), landmarker
        self._thread = ThreadPoolExecutor(1)
        self._thread.submit(lambda: self._worker.engine.network(landmarker.network))

    def look(self, views: dict[int, View]) -> Future[Glimpses]:
        def glimpses() -> Glimpses:
            bodies = self._landmarker.locate(self._worker.engine, list(views.values()))
            return dict(zip(views, map(Glimpse, views.values(), bodies), strict=True))

        return self._thread.submit(glimpses)


@cache
def _lookouts(settings: Settings, quality: str) -> list[_Lookout]:
    return [_Lookout(settings, BODY_LANDMARKERS[quality]) for _ in range(_AHEAD)]


def play(follower: Follower, stills: Iterable[Still]) -> Iterator[Shot]:
    """Each frame, tracked. Describe one before taking the next."""
    worker, options = follower.worker, follower.options
    # A GPU is quick enough, and a pose model does not follow.
    is_helped = worker.settings.device == "cpu" and POSE_KIND not in follower.setup.models
    lookouts = (
        _lookouts(worker.settings, options.quality) if is_helped and follower.is_posed else []
    )

    def tracked(shot: Shot, glimpses: Future[Glimpses] | None) -> Shot:
        shot.glimpses = glimpses.result() if glimpses else {}
        if "faces" in options.include:
            shot.gallery_revision = IdentityStore(worker.settings).revision()
        track_figures(worker, [shot])
        return shot

    waiting: deque[tuple[Shot, Future[Glimpses] | None]] = deque()
    for at, (pixels, time) in enumerate(stills):
        ready = tracked(*waiting.popleft()) if len(waiting) == _AHEAD else None
        shot = Shot(follower, Picture(pixels), time)
        views = follower.memory.bodies.looks(shot.picture, time) if lookouts else {}
        waiting.append((shot, lookouts[at % _AHEAD].look(views) if views else None))
        if ready:
            yield ready
    while waiting:
        yield tracked(*waiting.popleft())
