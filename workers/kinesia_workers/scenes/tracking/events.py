"""The events in one person's joints: postures, repetitions and gestures."""

from collections.abc import Sequence

from msgspec import Struct, field

from kinesia.contracts.common import Prediction
from kinesia.contracts.gestures import Gesture
from kinesia.contracts.streams import Event, EventType, StreamSetup
from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.settings import Settings
from kinesia_workers.gestures.model import Following, gesture_model
from kinesia_workers.scenes.tracking.holds import Hold
from kinesia_workers.scenes.tracking.repetitions import Counting, RepetitionCounter

_POSTURE_SECONDS = 0.4


class EventState(Struct, array_like=True):
    """What is remembered of one person."""

    posture: str | None = None
    hold: Hold = field(default_factory=Hold)
    counting: Counting = field(default_factory=Counting)
    gestures: Following | None = None


class EventDetector:
    def __init__(
        self, settings: Settings, setup: StreamSetup, track: int, state: EventState
    ) -> None:
        self._settings, self._setup, self._track, self._state = settings, setup, track, state
        self._counter = RepetitionCounter(setup.options.exercise, state.counting, track)

    def follow(
        self, frames: Keypoints, times: Floats, postures: Sequence[Prediction | None]
    ) -> list[Event]:
        """The events that these frames complete."""
        events = self._postures(postures, times.tolist())
        events += self._counter.follow(frames.y_down(), times)
        if "gestures" in self._setup.options.include:
            gestures = self._state.gestures = self._state.gestures or Following()
            model = gesture_model(self._settings, self._setup.models)
            events += self._named(model.follow(gestures, frames, times))
        return events

    def finish(self) -> list[Event]:
        """The events still pending when the person has gone."""
        events = self._counter.finish()
        if gestures := self._state.gestures:
            events += self._named(
                gesture_model(self._settings, self._setup.models).finish(gestures)
            )
        return events

    def _postures(self, postures: Sequence[Prediction | None], times: list[float]) -> list[Event]:
        state, events = self._state, []
        for posture, time in zip(postures, times, strict=True):
            held = state.hold.show(posture.label if posture else None, time)
            if posture and held and held >= _POSTURE_SECONDS and posture.label != state.posture:
                state.posture = posture.label
                events.append(self._event("posture", posture, state.hold.since, None))
        return events

    def _named(self, gestures: list[Gesture]) -> list[Event]:
        return [self._event("gesture", g, g.start_time, g.end_time) for g in gestures if g.label]

    def _event(
        self, kind: EventType, named: Prediction | Gesture, start: float, end: float | None
    ) -> Event:
        label, score = str(named.label), named.score
        return Event(type=kind, track=self._track, label=label, start=start, end=end, score=score)
