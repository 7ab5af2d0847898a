"""Everyone on the map. Each dot holds the latest view of one person from each camera."""

import math
from collections.abc import Callable, Mapping
from functools import reduce

from msgspec import Struct

from kinesia.contracts.faces import NamedIdentity
from kinesia.contracts.map import MapPerson
from kinesia.places.estimates import Estimate

UNSEEN_SECONDS = 1.5
# How long a camera's track keeps a name while the face is turned away.
_NAME_SECONDS = 10
# In standard deviations: views this near are one person, and stay so until they are this far.
_JOIN, _PART = 3, 5
# Metres by which cameras may disagree about anyone, and about someone whom both recognise.
_SLACK, _NAMED_SLACK = 0.15, 0.7
# A view that is older than the usual gap between frames loses weight at a walker's pace.
_FRESH_SECONDS, _PACE = 0.2, 1.0
# A shorter step is taken for noise, and is not added to `moved`.
_STEP = 0.25


class View(Struct, array_like=True):
    """One person, as one camera last saw them."""

    track: int
    room: str | None
    place: Estimate
    seen: float
    identity: str | None = None
    compared: float | None = None  # when the face was last compared with the gallery
    is_lost: bool = False  # the camera has sent a frame without them since

    def place_at(self, time: float) -> Estimate:
        return self.place.doubted(_PACE * max(time - self.seen - _FRESH_SECONDS, 0))

    def follow(self, last: "View") -> None:
        """Smooth away noise but not a real move, and keep the name unless the track jumped."""
        surprise = self.place.surprise(last.place_at(self.seen).doubted(_SLACK))
        is_recent = last.compared is not None and self.seen - last.compared < _NAME_SECONDS
        if self.compared is None and is_recent and surprise < _PART:
            self.identity, self.compared = last.identity, last.compared
        new, old = self.place, last.place
        kept = max(0.6 - new.surprise(old) ** 2 / 4, 0)
        self.place = new._replace(
            x=new.x + kept * (old.x - new.x), y=new.y + kept * (old.y - new.y)
        )


class Dot(Struct, array_like=True):
    views: dict[str, View]
    track: int = 0  # 0 until it proves to be nobody who is already on the map
    anchor: Estimate | None = None  # where its last step ended
    moved: float = 0
    heading: float | None = None

    @property
    def latest(self) -> View:
        return max(self.views.values(), key=lambda view: view.seen)

    @property
    def identity(self) -> str | None:
        """A camera that has lost someone does not name whoever the others now see there."""
        views = [view for view in self.views.values() if not view.is_lost] or [self.latest]
        return next((view.identity for view in views if view.identity), None)

    def place_at(self, time: float) -> Estimate:
        return reduce(Estimate.fused, (view.place_at(time) for view in self.views.values()))

    def walk(self, now: float) -> None:
        place = self.place_at(now)
        anchor = self.anchor = self.anchor or place
        step = anchor.distance(place)
        if step > max(_STEP, 2 * place.uncertainty, 2 * anchor.uncertainty):
            self.heading = math.degrees(math.atan2(place.y - anchor.y, place.x - anchor.x))
            self.anchor, self.moved = place, self.moved + step


class _Summary:
    """What is needed to compare a dot with many others, worked out once."""

    def __init__(self, dot: Dot, now: float) -> None:
        self.dot, self.room, self.identity = dot, dot.latest.room, dot.identity
        self.place = dot.place_at(now).doubted(_SLACK / math.sqrt(2))

    def surprise(self, other: "_Summary") -> float:
        """That the two are one person."""
        if self.identity and other.identity:
            is_same = self.identity == other.identity
            return self.place.doubted(_NAMED_SLACK).surprise(other.place) if is_same else math.inf
        is_apart = self.room and other.room and self.room != other.room
        return math.inf if is_apart else self.place.surprise(other.place)


class Crowd(Struct, array_like=True):
    dots: list[Dot] = []

    def expire(self, now: float) -> None:
        for dot in self.dots:
            dot.views = {c: v for c, v in dot.views.items() if now - v.seen < UNSEEN_SECONDS}
        self.dots = [dot for dot in self.dots if dot.views]

    def observe(
        self, camera: str, views: list[View], now: float, new_track: Callable[[], int]
    ) -> None:
        """Take in everyone whom a camera sees in one frame."""
        known = {dot.views[camera].track: dot for dot in self.dots if camera in dot.views}
        for dot in known.values():
            dot.views[camera].is_lost = True
        seen = [self._dot_for(camera, view, known.get(view.track), now) for view in views]
        self._join(camera, seen, now)
        self.dots = [dot for dot in self.dots if dot.views]
        for dot in self.dots:
            if dot.latest.seen == now:
                dot.track = dot.track or new_track()
                dot.walk(now)

    def forget(self, identity_id: str) -> None:
        for view in (view for dot in self.dots for view in dot.views.values()):
            if view.identity == identity_id:
                view.identity = None

    def people(self, names: Mapping[str, NamedIdentity]) -> list[MapPerson]:
        """A name that two dots claim goes to the one that more cameras see, or else the newer."""
        ranked = sorted(self.dots, key=lambda dot: (len(dot.views), dot.track))
        bearers = {dot.identity: dot.track for dot in ranked}
        named = {bearers[who]: name for who, name in names.items() if who in bearers}
        people = []
        for dot in sorted(self.dots, key=lambda dot: dot.track):
            place = dot.place_at(dot.latest.seen)
            people.append(
                MapPerson(
                    track=dot.track,
                    identity=named.get(dot.track),
                    room=dot.latest.room,
                    x=round(place.x, 3),
                    y=round(place.y, 3),
                    uncertainty=round(place.uncertainty, 3),
                    moved=round(dot.moved, 2),
                    heading=None if dot.heading is None else round(dot.heading) % 360,
                    cameras=sorted(dot.views),
                )
            )
        return people

    def _dot_for(self, camera: str, view: View, dot: Dot | None, now: float) -> Dot:
        """A view stays with its track's dot, unless other cameras now see someone else there."""
        alone = Dot({camera: view})
        if dot:
            view.follow(dot.views.pop(camera))
            if not dot.views or _Summary(alone, now).surprise(_Summary(dot, now)) < _PART:
                dot.views[camera] = view
                return dot
        self.dots.append(alone)
        return alone

    def _join(self, camera: str, seen: list[Dot], now: float) -> None:
        """Join dots that this camera sees to dots that it does not, the likeliest pairs first."""
        unseen = [
            _Summary(dot, now)
            for dot in self.dots
            if camera not in dot.views or dot.views[camera].is_lost
        ]
        pairs = [
            (surprise, mine.dot, other.dot)
            for mine in (_Summary(dot, now) for dot in seen)
            for other in unseen
            # A camera's two tracks are two people, unless a new one has replaced one that it lost.
            if not mine.dot.track or mine.dot.views.keys().isdisjoint(other.dot.views)
            if (surprise := mine.surprise(other)) < _JOIN
        ]
        joined: set[int] = set()
        for _, dot, other in sorted(pairs, key=lambda pair: pair[0]):
            if joined.isdisjoint(pair := (id(dot), id(other))):
                joined.update(pair)
                older, newer = (dot, other) if 0 < dot.track < other.track else (other, dot)
                older.views, newer.views = other.views | dot.views, {}
