"""A video's tracks and events, gathered from its frames."""

from collections.abc import Sequence

from kinesia.contracts.streams import (
    Event,
    FrameResult,
    TrackedFace,
    TrackedHand,
    TrackedPerson,
)
from kinesia.contracts.videos import TrackKind, TrackSummary, VideoResult
from kinesia.errors import InvalidError


class Summary:
    def __init__(self) -> None:
        self._tracks: dict[int, TrackSummary] = {}
        self._events: list[Event] = []
        self._last: FrameResult | None = None

    def add(self, result: FrameResult) -> None:
        self._last = result
        self._events += result.events
        self._note("person", result.people, result.time)
        self._note("hand", result.hands, result.time)
        self._note("face", result.faces, result.time)

    def _note(
        self,
        kind: TrackKind,
        seen: Sequence[TrackedPerson | TrackedHand | TrackedFace],
        time: float,
    ) -> None:
        for one in seen:
            new = TrackSummary(track=one.track, kind=kind, start=time, end=time)
            track = self._tracks.setdefault(one.track, new)
            track.end, track.frames = time, track.frames + 1

    def finish(self, pending: list[Event], rate: float) -> VideoResult:
        if self._last is None or self._last.image is None:
            raise InvalidError("No frame of the video can be decoded. Send the whole file.")
        events = sorted(self._events + pending, key=lambda event: event.start)
        for event in events:
            self._tracks[event.track].repetitions += event.type == "repetition"
        return VideoResult(
            frames=self._last.frame + 1,
            seconds=round(self._last.time + 1 / rate, 3),
            image=self._last.image,
            tracks=sorted(self._tracks.values(), key=lambda track: -track.frames),
            events=events,
            pipeline=self._last.pipeline,
        )
