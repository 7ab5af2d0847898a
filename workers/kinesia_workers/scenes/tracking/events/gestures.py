"""Body gestures, in the streams that include them."""

from kinesia.contracts.gestures import Gesture
from kinesia.contracts.streams import Event
from kinesia_workers.gestures.model import Following, gesture_model
from kinesia_workers.scenes.tracking.events.base import EventDetector, Track, TrackFrames


class GestureDetector(EventDetector):
    following: Following | None = None

    def follow(self, track: Track, frames: TrackFrames) -> list[Event]:
        if "gestures" not in track.setup.options.include:
            return []
        self.following = self.following or Following()
        model = gesture_model(track.settings, track.setup.models)
        return _named(track, model.follow(self.following, frames.joints, frames.times))

    def finish(self, track: Track) -> list[Event]:
        if self.following is None:
            return []
        model = gesture_model(track.settings, track.setup.models)
        return _named(track, model.finish(self.following))


def _named(track: Track, gestures: list[Gesture]) -> list[Event]:
    return [
        Event(
            type="gesture",
            track=track.id,
            label=gesture.label,
            start=gesture.start_time,
            end=gesture.end_time,
            score=gesture.score,
        )
        for gesture in gestures
        if gesture.label
    ]
