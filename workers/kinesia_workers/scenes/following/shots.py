"""One image of a stream, from its figures to its result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from kinesia.contracts.streams import (
    Event,
    FrameResult,
    TrackedFace,
    TrackedHand,
    TrackedPerson,
)
from kinesia.formats.skeletons import BLAZEPOSE33
from kinesia_workers.perception.hands.outputs import HandFigure
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.tracking.steps import Followed, Glimpse, Step
from kinesia_workers.perception.tracking.tracks import Tracks
from kinesia_workers.scenes.following.follower import Follower
from kinesia_workers.scenes.scene import Scene, describe_scene

T = TypeVar("T")


@dataclass
class Shot:
    """The next image of a stream, and then the figures that `track_figures` finds in it."""

    follower: Follower
    picture: Picture
    time: float
    gallery_revision: int = 0
    glimpses: dict[int, Glimpse[Figure]] = field(default_factory=dict)
    now: float = 0  # by the stream's own clock
    bodies: list[Followed[Figure]] = field(default_factory=list)
    hands: list[Followed[HandFigure]] = field(default_factory=list)
    faces: list[Followed[Figure]] = field(default_factory=list)
    named: list[Event] = field(default_factory=list)

    @cached_property
    def scene(self) -> Scene:
        follower = self.follower
        bodies = [body.figure for body in self.bodies]
        if follower.options.mirrored:
            bodies = [body.sides_swapped() for body in bodies]
        hands = [follower.memory.signs.sided(track, hand) for track, hand, _ in self.hands]
        faces = [face.figure for face in self.faces]
        matches = [follower.memory.namings[face.track].match for face in self.faces]
        options, models = follower.scene_options, follower.setup.models
        return Scene(self.picture, options, models, bodies, hands, faces, matches)

    def step(self, tracks: Tracks, each: int = 1) -> Step[Any]:
        wanted = each * self.follower.options.max_people
        return Step(tracks, self.picture, self.now, wanted, self.follower.new_track)

    def describe(self) -> FrameResult:
        """Its result, once it has been tracked. The follower moves on by a frame."""
        follower, memory = self.follower, self.follower.memory
        analysis = describe_scene(follower.worker, self.scene)
        people = _tracked(TrackedPerson, analysis.people, self.bodies)
        hands = _tracked(TrackedHand, analysis.hands, self.hands)
        faces = _tracked(TrackedFace, analysis.faces, self.faces)
        events = follower.departures() + self.named
        for person, body in zip(people, self.scene.bodies, strict=True):
            frames, times = body.keypoints.to(BLAZEPOSE33)[None], np.array([self.now])
            events += follower.mover(person.track).follow(frames, times, [person.posture])
        events += memory.signs.follow(hands, memory.hands.ids, self.now, follower.options)
        owners = {part.track: part.person for part in hands + faces}
        for event in events:
            if (owner := owners.get(event.track)) is not None:
                event.owner = people[owner].track
        return FrameResult(
            frame=follower.count(1),
            time=self.time,
            image=analysis.image,
            people=people,
            hands=hands,
            faces=faces,
            events=memory.clock.told(events),
        )


def _tracked(
    kind: Callable[..., T], results: Sequence[Struct], figures: Sequence[Followed[Any]]
) -> list[T]:
    pairs = zip(results, figures, strict=True)
    return [kind(**asdict(result), track=figure.track) for result, figure in pairs]
