"""Following bodies, hands or faces from frame to frame.

Each is looked for where its joints were last. The costly search of the whole picture runs only now
and then, or when one goes missing. What is found either way is then matched to the tracks by place
and by colour, since a look that follows one person can land on another who passes in front.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, NamedTuple, TypeVar

import cv2
from msgspec import Struct

from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture, View
from kinesia_workers.perception.regions import Region
from kinesia_workers.perception.tracking.smoothing import smooth

F = TypeVar("F", bound=Figure)

# A track that is unseen for this long has left.
_PATIENCE_SECONDS = 2.0
# The most seconds, and frames, between searches: while all are in view, and while one is missing.
_SEARCH_EVERY = (0.5, 15)
_SEARCH_FOR_MISSING = (0.15, 4)
# Shares of a figure's size: a region that moves less stays put, so that still joints are steady;
# one that moves more was seen too far off centre, and is looked at again.
_STILL, _FAR = 0.03, 0.15
# Confidences: that is worth a second look; that keeps a track; and that starts one among others.
_WORTH_A_LOOK, _KEEPS, _STARTS = 0.3, 0.5, 0.75
_CLEARLY = 0.1
_VELOCITY_SECONDS = 0.3
_COLOUR_WEIGHT, _COLOUR_RECENCY = 4.0, 0.1
_FOLLOWED_BONUS = 0.1


class Track(Struct, array_like=True):
    id: int
    region: Region
    seen: float
    missing: bool = False
    velocity: tuple[float, float] = (0, 0)
    colours: list[float] = []
    smoothing: bytes = b""

    def expected(self, time: float) -> Region:
        elapsed = min(time - self.seen, _PATIENCE_SECONDS if self.missing else _VELOCITY_SECONDS)
        right, down = self.velocity[0] * elapsed, self.velocity[1] * elapsed
        if math.hypot(right, down) < _STILL / 2 * self.region.size:
            return self.region
        return self.region._replace(x=self.region.x + right, y=self.region.y + down)


class Tracks(Struct, array_like=True):
    """All that is remembered of one kind of figure in one stream."""

    alive: list[Track] = []
    size: tuple[int, int] | None = None
    searched: float = -math.inf
    frames_unsearched: int = 0

    @property
    def ids(self) -> set[int]:
        return {track.id for track in self.alive}

    def looks(self, picture: Picture, time: float) -> dict[int, View]:
        """Where to look for each track that is in view."""
        in_view = (track for track in self.alive if not track.missing and picture.size == self.size)
        return {track.id: View(picture, track.expected(time)) for track in in_view}


class Glimpse(NamedTuple, Generic[F]):
    """A look, and what it found."""

    view: View
    figure: F


@dataclass
class Step(Generic[F]):
    """One stream's next frame."""

    tracks: Tracks
    picture: Picture
    time: float
    wanted: int
    new_id: Callable[[], int]
    # By track. The caller may have taken some already.
    glimpses: dict[int, Glimpse[F]] = field(default_factory=dict)


class Followed(NamedTuple, Generic[F]):
    track: int
    figure: F  # steadied
    unbroken: bool  # It was followed here from the frame before.


class _Find(NamedTuple, Generic[F]):
    figure: F
    source: int | None  # the track whose look found it


@dataclass(frozen=True)
class Finder(Generic[F]):
    search: Callable[[Sequence[Picture], Sequence[int]], list[list[F]]]
    # None where a network cannot tell that its figure has gone: every frame is then searched.
    locate: Callable[[Sequence[View]], Sequence[F]] | None
    confidence: Callable[[F], float]
    same: Callable[[F, F], bool]
    # How far from where it is expected a figure may be found, as a share of its size.
    reach: float
    clothed: bool = False


def follow(finder: Finder[F], steps: Sequence[Step[F]]) -> list[list[Followed[F]]]:
    """Each step's figures, largest first. Its tracks are brought up to date."""
    if finder.locate:
        _glimpse(finder.locate, steps)
    found: list[list[_Find[F]]] = [[] for _ in steps]
    for step, finds in zip(steps, found, strict=True):
        _rescale(step.tracks, step.picture)
        for track, (_, figure) in sorted(step.glimpses.items()):
            if finder.confidence(figure) >= _KEEPS and figure.box.area:
                _add(finder, finds, _Find(figure, track))
    due = [at for at, step in enumerate(steps) if _is_due(step, len(found[at]))]
    pictures, wanted = [steps[at].picture for at in due], [steps[at].wanted for at in due]
    for at, figures in zip(due, finder.search(pictures, wanted) if due else [], strict=True):
        steps[at].tracks.searched, steps[at].tracks.frames_unsearched = steps[at].time, 0
        for figure in figures:
            _add(finder, found[at], _Find(figure, None))
        del found[at][steps[at].wanted :]
    return [_update(finder, step, figures) for step, figures in zip(steps, found, strict=True)]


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
            if figure.score >= _WORTH_A_LOOK and _shift(view.region, figure.region) > _FAR
        ]
    )


def _rescale(tracks: Tracks, picture: Picture) -> None:
    if tracks.size and tracks.size != picture.size:
        across, down = picture.width / tracks.size[0], picture.height / tracks.size[1]
        for track in tracks.alive:
            x, y, size, angle, _ = track.region
            track.region = Region(x * across, y * down, size * math.sqrt(across * down), angle)
            track.velocity, track.smoothing = (0, 0), b""
    tracks.size = picture.size


def _add(finder: Finder[F], finds: list[_Find[F]], new: _Find[F]) -> None:
    """Of two looks at one figure the earlier stays, unless the later is clearly better."""
    for at, old in enumerate(finds):
        if finder.same(new.figure, old.figure):
            if finder.confidence(new.figure) > finder.confidence(old.figure) + _CLEARLY:
                finds[at] = _Find(new.figure, old.source)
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


def _update(finder: Finder[F], step: Step[F], found: list[_Find[F]]) -> list[Followed[F]]:
    alive = step.tracks.alive
    alive[:] = [t for t in alive if not t.missing or step.time - t.seen <= _PATIENCE_SECONDS]
    colours = [_colours(step.picture, f.region) if finder.clothed else [] for f, _ in found]
    owners = _match(finder.reach, step, found, colours)
    for track in alive:
        if track not in owners.values():
            track.missing, track.smoothing = True, b""
    followed = []
    has_company = bool(owners)
    for at, (figure, source) in enumerate(found):
        if at not in owners:
            if has_company and finder.confidence(figure) < _STARTS:
                continue
            owners[at] = Track(step.new_id(), figure.region, step.time, colours=colours[at])
            alive.append(owners[at])
        track = owners[at]
        crowded = any(
            _shift(other.expected(step.time), figure.region) < 2 * _FAR
            for other in alive
            if other is not track
        )
        unbroken = source == track.id and step.time - track.seen < _PATIENCE_SECONDS / 4
        _advance(track, figure.region, colours[at], step.time, crowded)
        track.smoothing, joints = smooth(track.smoothing, figure.keypoints, figure.region.size)
        followed.append(Followed(track.id, replace(figure, keypoints=joints), unbroken))
    return sorted(followed, key=lambda one: -one.figure.box.area)


def _match(
    reach: float, step: Step[F], found: list[_Find[F]], colours: list[list[float]]
) -> dict[int, Track]:
    """The track of each figure that has one. The likeliest pairs are made first."""
    pairs = []
    for track in step.tracks.alive:
        expected = track.expected(step.time)
        # The longer it has been unseen, the less its place says.
        doubt = 1 + min(step.time - track.seen, _PATIENCE_SECONDS)
        for at, (figure, source) in enumerate(found):
            hue = math.dist(track.colours, colours[at]) / math.sqrt(len(colours[at]) or 1)
            cost = _shift(expected, figure.region) / doubt + _COLOUR_WEIGHT * hue
            if source == track.id:
                pairs.append((cost - _FOLLOWED_BONUS, at, track))
            elif cost < reach:
                pairs.append((cost, at, track))
    owners: dict[int, Track] = {}
    for _, at, track in sorted(pairs, key=lambda pair: pair[0]):
        if at not in owners and track not in owners.values():
            owners[at] = track
    return owners


def _advance(
    track: Track, region: Region, colours: list[float], time: float, crowded: bool
) -> None:
    """Near another, a figure may be a blend of the two, so it then teaches its track little."""
    trust = 0.2 if crowded else 1
    rate = trust / max(time - track.seen, _VELOCITY_SECONDS)
    expected = track.expected(time) if track.missing else track.region
    keep = 1 if track.missing else 1 - rate * (time - track.seen)
    if not track.missing:
        region = _eased(track.region, region)
    track.velocity = (
        keep * track.velocity[0] + rate * (region.x - expected.x),
        keep * track.velocity[1] + rate * (region.y - expected.y),
    )
    share = 0 if crowded else _COLOUR_RECENCY
    track.colours = [
        old + share * (new - old) for old, new in zip(track.colours, colours, strict=True)
    ]
    track.region, track.seen, track.missing = region, time, False


def _eased(old: Region, new: Region) -> Region:
    """A new crop gives new joints, and they a new crop. Left alone, that loop can oscillate."""
    share = min(max((_shift(old, new) - _STILL) / (_FAR - _STILL), 0), 1)
    turn = math.remainder(new.angle - old.angle, math.tau)
    x, y, size = (a + share * (b - a) for a, b in zip(old[:3], new[:3], strict=True))
    return Region(x, y, size, old.angle + share * turn)


def _shift(one: Region, other: Region) -> float:
    """How far apart two regions are in place, size and turn, as a share of their size."""
    place = math.hypot(one.x - other.x, one.y - other.y) / max(one.size, other.size)
    turn = math.remainder(one.angle - other.angle, math.tau)
    return math.hypot(place, math.log(one.size / other.size) / 2, turn / 4)


def _colours(picture: Picture, region: Region) -> list[float]:
    """The mean colours, from 0 to 1, of four bands from the chest to the knees."""
    crop = picture.crop(region.scaled(0.45), 48, border=cv2.BORDER_REPLICATE)
    bands = cv2.resize(crop[:, 18:30], (1, 4), interpolation=cv2.INTER_AREA)
    colours: list[float] = (bands.ravel() / 255).tolist()
    return colours
