"""The video job."""

import math
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing

import msgspec

from kinesia.contracts.streams import (
    Event,
    FollowOptions,
    FrameResult,
    StreamOptions,
    StreamSetup,
    StreamState,
    TrackedFace,
    TrackedHand,
    TrackedPerson,
)
from kinesia.contracts.videos import TrackKind, TrackSummary, VideoOrder, VideoResult
from kinesia.errors import InvalidError
from kinesia.formats.skeletons import BLAZEPOSE33, SKELETONS
from kinesia_workers.perception.footage import Footage
from kinesia_workers.pose.people import pose_model
from kinesia_workers.scenes.following.follower import Follower
from kinesia_workers.scenes.videos.files import Film, Lines, Table
from kinesia_workers.scenes.videos.overlay import Overlay
from kinesia_workers.scenes.videos.playback import play
from kinesia_workers.training.job import RunningJob


def run(job: RunningJob, order: VideoOrder) -> VideoResult:
    # A thread that has finished a network's run must not wait the usual 5 ms to go on.
    sys.setswitchinterval(0.0005)
    options, settings = order.options, job.settings
    asked = msgspec.convert(
        {name: getattr(options, name) for name in FollowOptions.__struct_fields__}, StreamOptions
    )
    follower = Follower(job.worker, StreamSetup(asked, order.models, 0), StreamState())
    model = pose_model(job.worker, order.models)
    own = model.skeleton if model else BLAZEPOSE33
    joints = SKELETONS.get(options.skeleton or "", own).joints
    summary, overlay, film = _Summary(), Overlay(), None
    with ExitStack() as files:
        footage = files.enter_context(Footage(job.input("video"), settings.max_image_pixels))
        _check_length(footage.seconds or 0, settings.max_video_seconds)
        lines = files.enter_context(closing(Lines(job.folder / "frames.jsonl")))
        table = files.enter_context(closing(Table(job.folder / "joints.csv", joints)))
        for shot in play(follower, footage):
            _check_length(shot.time, settings.max_video_seconds)
            result = follower.describe(shot)
            summary.add(result)
            lines.write(result)
            table.write(result)
            if options.overlay:
                if film is None:
                    film = Film(job.folder / "overlay.mp4", shot.picture.size, footage.rate)
                    files.callback(film.close)
                film.write(overlay.draw(shot.scene, result), shot.time)
            job.progress(shot.time / (footage.seconds or math.inf), "following")
    ending = summary.finish(follower.finish(), footage.rate)
    for name in ["frames.jsonl", "joints.csv", *["overlay.mp4"] * options.overlay]:
        job.add_artifact(name, job.folder / name)
    return ending


def _check_length(seconds: float, limit: float) -> None:
    if seconds > limit:
        raise InvalidError(
            f"The video lasts over {limit / 60:g} minutes, which is the limit. Cut it in parts, "
            "or raise KINESIA_MAX_VIDEO_SECONDS."
        )


class _Summary:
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
        )
