"""What a stream or a video carries from one frame to the next."""

import msgspec
from msgspec import Struct

from kinesia.contracts.scenes import SceneOptions
from kinesia.contracts.streams import (
    Event,
    StreamSetup,
    StreamState,
)
from kinesia_workers.perception.tracking.tracks import Tracks
from kinesia_workers.runtime.worker import Worker
from kinesia_workers.scenes.following.clock import Clock
from kinesia_workers.scenes.following.motion import Motion, Mover
from kinesia_workers.scenes.following.names import Naming
from kinesia_workers.scenes.following.signs import Signs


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

    def count(self, frames: int) -> int:
        """Count some more frames, and give the number of the last."""
        self._frames += frames
        return self._frames - 1

    def finish(self) -> list[Event]:
        """The events still pending when the frames end."""
        movers = map(self.mover, self.memory.motions)
        return self.memory.clock.told([event for mover in movers for event in mover.finish()])

    def mover(self, track: int) -> Mover:
        if track not in self.memory.motions:
            self.memory.motions[track] = Motion()
        return Mover(self.worker.settings, self.setup, track, self.memory.motions[track])

    def departures(self) -> list[Event]:
        """The events still pending for those who have left, who are then forgotten."""
        memory, events = self.memory, []
        for track in memory.motions.keys() - memory.bodies.ids - {memory.performer}:
            events += self.mover(track).finish()
            del memory.motions[track]
        return events
