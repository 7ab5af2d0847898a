"""A scene over time: the one path that streams and videos share."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from kinesia.contracts.pose import PoseOptions
from kinesia.contracts.pose_models import POSE_KIND
from kinesia.contracts.scenes import SceneOptions
from kinesia.contracts.streams import (
    Event,
    FrameResult,
    StreamSetup,
    StreamState,
    TrackedFace,
    TrackedHand,
    TrackedPerson,
)
from kinesia.formats.keypoints import Keypoints
from kinesia.formats.sequences import Recording
from kinesia.formats.skeletons import BLAZEPOSE33
from kinesia_workers.perception.hands.outputs import HandFigure
from kinesia_workers.perception.landmarks import Bounds, Figure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.regions import Region
from kinesia_workers.perception.tracking.finders import body_finder, face_finder, hand_finder
from kinesia_workers.perception.tracking.following import (
    Finder,
    Followed,
    Glimpse,
    Step,
    Tracks,
    follow,
)
from kinesia_workers.pose.people import describe_person, find_people
from kinesia_workers.postures.classifier import posture_model
from kinesia_workers.runtime.worker import Worker
from kinesia_workers.scenes.following.clock import Clock
from kinesia_workers.scenes.following.motion import Motion, Mover, y_down
from kinesia_workers.scenes.following.names import Naming, Question, ask
from kinesia_workers.scenes.following.signs import Signs
from kinesia_workers.scenes.scene import Scene, describe_scene

T = TypeVar("T")


class Memory(Struct, array_like=True):
    clock: Clock = msgspec.field(default_factory=Clock)
    bodies: Tracks = msgspec.field(default_factory=Tracks)
    hands: Tracks = msgspec.field(default_factory=Tracks)
    faces: Tracks = msgspec.field(default_factory=Tracks)
    namings: dict[int, Naming] = {}
    motions: dict[int, Motion] = {}
    signs: Signs = msgspec.field(default_factory=Signs)
    # The track of the person whose joints are sent, and not seen.
    performer: int | None = None


_MEMORY = msgspec.msgpack.Decoder(Memory)


@dataclass
class Shot:
    """The next image of a stream, and then the figures that `track` finds in it."""

    follower: "Follower"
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
            bodies = [replace(body, keypoints=body.keypoints.sides_swapped()) for body in bodies]
        hands = [follower.memory.signs.sided(track, hand) for track, hand, _ in self.hands]
        faces = [face.figure for face in self.faces]
        matches = [follower.memory.namings[face.track].match for face in self.faces]
        options, models = follower.scene_options, follower.setup.models
        return Scene(self.picture, options, models, bodies, hands, faces, matches)

    def step(self, tracks: Tracks, each: int = 1) -> Step[Any]:
        wanted = each * self.follower.options.max_people
        return Step(tracks, self.picture, self.now, wanted, self.follower.new_track)


class Follower:
    """One stream or video, from a state to the next."""

    def __init__(self, worker: Worker, setup: StreamSetup, state: StreamState) -> None:
        self.worker, self.setup, self.options = worker, setup, setup.options
        self.memory = _MEMORY.decode(state.memory) if state.memory else Memory()
        self.is_posed = bool({"pose", "gestures"} & {*self.options.include})
        self._frames, self._tracks = state.frames, state.tracks
        self.scene_options = SceneOptions(
            skeleton=self.options.skeleton, mirrored=self.options.mirrored
        )

    def state(self) -> StreamState:
        return StreamState(self._frames, self._tracks, msgspec.msgpack.encode(self.memory))

    def new_track(self) -> int:
        self._tracks += 1
        return self._tracks

    def describe(self, shot: Shot) -> FrameResult:
        """The result of a shot that has been tracked."""
        memory, analysis = self.memory, describe_scene(self.worker, shot.scene)
        people = _tracked(TrackedPerson, analysis.people, shot.bodies)
        hands = _tracked(TrackedHand, analysis.hands, shot.hands)
        faces = _tracked(TrackedFace, analysis.faces, shot.faces)
        events = self._departures() + shot.named
        for person, body in zip(people, shot.scene.bodies, strict=True):
            frames, times = body.keypoints.to(BLAZEPOSE33)[None], np.array([shot.now])
            events += self._mover(person.track).follow(frames, times, [person.posture])
        events += memory.signs.follow(hands, memory.hands.ids, shot.now, self.options)
        owners = {part.track: part.person for part in hands + faces}
        for event in events:
            if (owner := owners.get(event.track)) is not None:
                event.owner = people[owner].track
        self._frames += 1
        return FrameResult(
            frame=self._frames - 1,
            time=shot.time,
            image=analysis.image,
            people=people,
            hands=hands,
            faces=faces,
            events=memory.clock.told(events),
        )

    def perform(self, recording: Recording) -> FrameResult:
        """Take in some frames of one person's joints."""
        memory, frames = self.memory, recording.keypoints
        frames = frames.sides_swapped() if self.options.mirrored else frames
        track = memory.performer = memory.performer or self.new_track()
        times = np.array([memory.clock.tick(time) for time in recording.times.tolist()])
        postures = posture_model(self.worker.settings, self.setup.models).classify(y_down(frames))
        events = self._mover(track).follow(frames, times, postures)
        people = []
        if figure := _as_figure(frames[-1]):
            person = describe_person(figure, self.scene_options)
            person.posture = postures[-1]
            people.append(TrackedPerson(**asdict(person), track=track))
        self._frames += len(frames)
        return FrameResult(
            frame=self._frames - 1,
            time=round(float(recording.times[-1]), 6),
            image=None,
            people=people,
            hands=[],
            faces=[],
            events=memory.clock.told(events),
        )

    def finish(self) -> list[Event]:
        """The events still pending when the frames end."""
        movers = map(self._mover, self.memory.motions)
        return self.memory.clock.told([event for mover in movers for event in mover.finish()])

    def _mover(self, track: int) -> Mover:
        if track not in self.memory.motions:
            self.memory.motions[track] = Motion()
        return Mover(self.worker.settings, self.setup, track, self.memory.motions[track])

    def _departures(self) -> list[Event]:
        memory, events = self.memory, []
        for track in memory.motions.keys() - memory.bodies.ids - {memory.performer}:
            events += self._mover(track).finish()
            del memory.motions[track]
        return events


def track(worker: Worker, shots: Sequence[Shot]) -> None:
    """Find the figures in the next shot of each of several streams, which share the batches."""

    def including(part: str) -> list[Shot]:
        return [shot for shot in shots if part in shot.follower.options.include]

    for shot in shots:
        shot.now = shot.follower.memory.clock.tick(shot.time)

    posed = [shot for shot in shots if shot.follower.is_posed]
    alike: dict[Hashable, list[Shot]] = defaultdict(list)
    for shot in posed:
        alike[shot.follower.options.quality, shot.follower.setup.models.get(POSE_KIND)].append(shot)
    for group in alike.values():
        finder = _people_finder(worker, group[0].follower.setup)
        steps = [replace(s.step(s.follower.memory.bodies), glimpses=s.glimpses) for s in group]
        for shot, bodies in zip(group, follow(finder, steps), strict=True):
            shot.bodies = bodies

    if handed := including("hands"):
        known = {shot.picture: [body.figure for body in shot.bodies] for shot in posed}
        steps = [shot.step(shot.follower.memory.hands, each=2) for shot in handed]
        for shot, hands in zip(
            handed, follow(hand_finder(worker.engine, known), steps), strict=True
        ):
            shot.hands = hands

    if faced := including("faces"):
        steps = [shot.step(shot.follower.memory.faces) for shot in faced]
        for shot, faces in zip(faced, follow(face_finder(worker.engine), steps), strict=True):
            shot.faces = faces
        _name(worker, faced)


def _people_finder(worker: Worker, setup: StreamSetup) -> Finder[Figure]:
    quality, models = setup.options.quality, setup.models

    def search(pictures: Sequence[Picture], wanted: Sequence[int]) -> list[list[Figure]]:
        options = [PoseOptions(max_people=most, quality=quality) for most in wanted]
        return find_people(worker, pictures, options, [models] * len(pictures))

    finder = replace(body_finder(worker.engine, quality), search=search)
    return replace(finder, locate=None) if POSE_KIND in models else finder


def _name(worker: Worker, shots: list[Shot]) -> None:
    asking, questions = [], []
    for shot in shots:
        memory = shot.follower.memory
        memory.namings = {face: memory.namings.get(face) or Naming() for face in memory.faces.ids}
        if not shot.follower.setup.identify:
            memory.namings = dict.fromkeys(memory.namings, Naming())
            continue
        for face in shot.faces:
            naming = memory.namings[face.track]
            asking.append(shot)
            questions.append(Question(naming, shot.picture, face, shot.now, shot.gallery_revision))
    for shot, event in zip(asking, ask(worker, questions), strict=True):
        shot.named += [event] if event else []


def _tracked(
    kind: Callable[..., T], results: Sequence[Struct], figures: Sequence[Followed[Any]]
) -> list[T]:
    pairs = zip(results, figures, strict=True)
    return [kind(**asdict(result), track=figure.track) for result, figure in pairs]


def _as_figure(joints: Keypoints) -> Figure | None:
    known = joints.scores > 0
    if not known.any():
        return None
    low, high = joints.xy[known].min(axis=0), joints.xy[known].max(axis=0)
    box = Bounds(*low.tolist(), *(high - low).tolist())
    return Figure(joints, float(joints.scores[known].mean()), box, Region(0, 0, 0))
