"""Repetitions of an exercise."""

from msgspec import field

from kinesia.contracts.streams import Event
from kinesia_workers.scenes.tracking.events.base import EventDetector, Track, TrackFrames
from kinesia_workers.scenes.tracking.repetitions import Counting, RepetitionCounter


class RepetitionDetector(EventDetector):
    counting: Counting = field(default_factory=Counting)

    def follow(self, track: Track, frames: TrackFrames) -> list[Event]:
        return self._counter(track).follow(frames.joints.y_down(), frames.times)

    def finish(self, track: Track) -> list[Event]:
        return self._counter(track).finish()

    def _counter(self, track: Track) -> RepetitionCounter:
        return RepetitionCounter(track.setup.options.exercise, self.counting, track.id)
