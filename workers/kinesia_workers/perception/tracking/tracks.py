"""What a stream remembers of where its figures are."""

import math

from msgspec import Struct

from kinesia_workers.perception.pictures import Picture, View
from kinesia_workers.perception.regions import Region

# A track that is unseen for this long has left.
PATIENCE_SECONDS = 2.0
# Shares of a figure's size: a region that moves less stays put, so that still joints are steady;
# one that moves more was seen too far off centre, and is looked at again.
_STILL, FAR = 0.03, 0.15
_VELOCITY_SECONDS = 0.3
_COLOUR_RECENCY = 0.1


class Track(Struct, array_like=True):
    id: int
    region: Region
    seen: float
    missing: bool = False
    velocity: tuple[float, float] = (0, 0)
    colours: list[float] = []
    smoothing: bytes = b""

    def expected(self, time: float) -> Region:
        elapsed = min(time - self.seen, PATIENCE_SECONDS if self.missing else _VELOCITY_SECONDS)
        right, down = self.velocity[0] * elapsed, self.velocity[1] * elapsed
        if math.hypot(right, down) < _STILL / 2 * self.region.size:
            return self.region
        return self.region._replace(x=self.region.x + right, y=self.region.y + down)

    def advance(self, region: Region, colours: list[float], time: float, crowded: bool) -> None:
        """Near another, a figure may be a blend of the two, so it then teaches its track little."""
        trust = 0.2 if crowded else 1
        rate = trust / max(time - self.seen, _VELOCITY_SECONDS)
        expected = self.expected(time) if self.missing else self.region
        keep = 1 if self.missing else 1 - rate * (time - self.seen)
        if not self.missing:
            region = _eased(self.region, region)
        self.velocity = (
            keep * self.velocity[0] + rate * (region.x - expected.x),
            keep * self.velocity[1] + rate * (region.y - expected.y),
        )
        share = 0 if crowded else _COLOUR_RECENCY
        self.colours = [
            old + share * (new - old) for old, new in zip(self.colours, colours, strict=True)
        ]
        self.region, self.seen, self.missing = region, time, False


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

    def rescale(self, picture: Picture) -> None:
        """A stream's frames may change their size."""
        if self.size and self.size != picture.size:
            across, down = picture.width / self.size[0], picture.height / self.size[1]
            for track in self.alive:
                x, y, size, angle, _ = track.region
                track.region = Region(x * across, y * down, size * math.sqrt(across * down), angle)
                track.velocity, track.smoothing = (0, 0), b""
        self.size = picture.size


def _eased(old: Region, new: Region) -> Region:
    """A new crop gives new joints, and they a new crop. Left alone, that loop can oscillate."""
    share = min(max((old.distance(new) - _STILL) / (FAR - _STILL), 0), 1)
    turn = math.remainder(new.angle - old.angle, math.tau)
    x, y, size = (a + share * (b - a) for a, b in zip(old[:3], new[:3], strict=True))
    return Region(x, y, size, old.angle + share * turn)
