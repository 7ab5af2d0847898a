"""Following bodies, hands or faces from frame to frame.

Each is looked for where its joints were last. The costly search of the whole picture runs only now
and then, or when one goes missing. What is found either way is then matched to the tracks.
"""

from collections.abc import Callable, Sequence

from kinesia_workers.perception.landmarks import F
from kinesia_workers.perception.pictures import View
from kinesia_workers.perception.tracking.matching import assign
from kinesia_workers.perception.tracking.steps import Find, Finder, Followed, Glimpse, Step
from kinesia_workers.perception.tracking.tracks import FAR

# The most seconds, and frames, between searches: while all are in view, and while one is missing.
_SEARCH_EVERY = (0.5, 15)
_SEARCH_FOR_MISSING = (0.15, 4)
# Confidences: that is worth a second look, and that keeps a track.
_WORTH_A_LOOK, _KEEPS = 0.3, 0.5
_CLEARLY = 0.1


def follow(finder: Finder[F], steps: Sequence[Step[F]]) -> list[list[Followed[F]]]:
    """Each step's figures, largest first. Its tracks are brought up to date."""
    if finder.locate:
        _glimpse(finder.locate, steps)
    found: list[list[Find[F]]] = [[] for _ in steps]
    for step, finds in zip(steps, found, strict=True):
        step.tracks.rescale(step.picture)
        for track, (_, figure) in sorted(step.glimpses.items()):
            if finder.confidence(figure) >= _KEEPS and figure.box.area:
                _add(finder, finds, Find(figure, track))
    due = [at for at, step in enumerate(steps) if _is_due(step, len(found[at]))]
    pictures, wanted = [steps[at].picture for at in due], [steps[at].wanted for at in due]
    for at, figures in zip(due, finder.search(pictures, wanted) if due else [], strict=True):
        steps[at].tracks.searched, steps[at].tracks.frames_unsearched = steps[at].time, 0
        for figure in figures:
            _add(finder, found[at], Find(figure, None))
        del found[at][steps[at].wanted :]
    return [assign(finder, step, figures) for step, figures in zip(steps, found, strict=True)]


def _glimpse(locate: Callable[[Sequence[View]], Sequence[F]], steps: Sequence[Step[F]]) -> None:
    def take(looks: list[tuple[Step[F], int, View]]) -> None:
        figures = locate([view for *_, view in looks])
        for (step, track, view), figure in zip(looks, figures, strict=True):
            step.glimpses[track] = Glimpse(view, figure)

    first = []
    for step in steps:
        looks = step.tracks.looks(step.picture, step.time)
        step.glimpses = {track: taken for track, taken in step.glimpses.items() if track in looks}
        first += [(step, *look) for look in looks.items() if look[0] not in step.glimpses]
    take(first)
    take(
        [
            (step, track, View(step.picture, figure.region))
            for step in steps
            for track, (view, figure) in step.glimpses.items()
            if figure.score >= _WORTH_A_LOOK and view.region.distance(figure.region) > FAR
        ]
    )


def _add(finder: Finder[F], finds: list[Find[F]], new: Find[F]) -> None:
    """Of two looks at one figure the earlier stays, unless the later is clearly better."""
    for at, old in enumerate(finds):
        if finder.same(new.figure, old.figure):
            if finder.confidence(new.figure) > finder.confidence(old.figure) + _CLEARLY:
                finds[at] = Find(new.figure, old.source)
            return
    finds.append(new)


def _is_due(step: Step[F], followed: int) -> bool:
    tracks = step.tracks
    tracks.frames_unsearched += 1
    if not followed or followed < sum(not track.missing for track in tracks.alive):
        return True
    seconds, frames = _SEARCH_FOR_MISSING if followed < len(tracks.alive) else _SEARCH_EVERY
    waited = step.time - tracks.searched >= seconds or tracks.frames_unsearched >= frames
    return waited and followed < step.wanted
