"""What a stream or a video carries from one frame to the next."""

from functools import cached_property

import msgspec
from msgspec import Struct

from kinesia.contracts.scenes import SceneOptions
from kinesia.contracts.streams import (
    Event,
    StreamSetup,
    StreamState,
)
from kinesia_workers.perception.bodies.pipeline import Pipeline
from kinesia_workers.perception.tracking.part_tracks import PartTracks
from kinesia_workers.perception.tracking.person_tracks import PersonTracks
from kinesia_workers.pose.pipelines import pipeline_for
from kinesia_workers.runtime.worker import Worker
from kinesia_workers.scenes.tracking.clock import StreamClock
from kinesia_workers.scenes.tracking.events import EventDetector, EventState
from kinesia_workers.scenes.tracking.names import Naming
from kinesia_workers.scenes.tracking.signs import Signs


class Memory(Struct, array_like=True):
    clock: StreamClock = msgspec.field(default_factory=StreamClock)
    bodies: PersonTracks = msgspec.field(default_factory=PersonTracks)
    hands: PartTracks = msgspec.field(default_factory=PartTracks)
    faces: PartTracks = msgspec.field(default_factory=PartTracks)
    namings: dict[int, Naming] = {}
    event_states: dict[int, EventState] = {}
    signs: Signs = msgspec.field(default_factory=Signs)
    # The track of the person whose joints are sent, and not seen.
    performer: int | None = None


_MEMORY = msgspec.msgpack.Decoder(Memory)


class SceneTracker:
    """One stream or video, from a state to the next."""

    def __init__(self, worker: Worker, setup: StreamSetup, state: StreamState) -> None:
        self.worker, self.setup, self.options = worker, setup, setup.options
        self.memory = _MEMORY.decode(state.memory) if state.memory else Memory()
        self.is_posed = bool({"pose", "gestures"} & {*self.options.include})
        self._frames, self._tracks = state.frames, state.tracks
        self.scene_options = SceneOptions(
            skeleton=self.options.skeleton, mirrored=self.options.mirrored
        )

    @cached_property
    def pipeline(self) -> Pipeline:
        return pipeline_for(self.worker, self.options.preset, self.setup.models)

    def state(self) -> StreamState:
        return StreamState(self._frames, self._tracks, msgspec.msgpack.encode(self.memory))

    def new_track(self) -> int:
        self._tracks += 1
        return self._tracks

    def count(self, frames: int) -> int:
        """Count some more frames, and give the number of the last."""
        self._frames += frames
        return self._frames - 1

    def finish(self) -> list[Event]:
        """The events still pending when the frames end."""
        detectors = map(self.event_detector, self.memory.event_states)
        return self.memory.clock.told([event for each in detectors for event in each.finish()])

    def event_detector(self, track: int) -> EventDetector:
        if track not in self.memory.event_states:
            self.memory.event_states[track] = EventState()
        return EventDetector(
            self.worker.settings, self.setup, track, self.memory.event_states[track]
        )

    def departures(self) -> list[Event]:
        """The events still pending for those who have left, who are then forgotten."""
        memory, events = self.memory, []
        for track in memory.event_states.keys() - memory.bodies.ids - {memory.performer}:
            events += self.event_detector(track).finish()
            del memory.event_states[track]
        return events
