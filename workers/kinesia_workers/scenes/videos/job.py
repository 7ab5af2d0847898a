"""The video job."""

import math
import sys
from contextlib import ExitStack, closing

import msgspec

from kinesia.contracts.streams import (
    FollowOptions,
    StreamOptions,
    StreamSetup,
    StreamState,
)
from kinesia.contracts.videos import VideoOrder, VideoResult
from kinesia.errors import InvalidError
from kinesia.formats.skeletons import SKELETONS
from kinesia_workers.jobs.running import RunningJob
from kinesia_workers.perception.footage import Footage
from kinesia_workers.scenes.blur.video import VideoBlur
from kinesia_workers.scenes.tracking.tracker import SceneTracker
from kinesia_workers.scenes.videos.files import Film, FrameLines, JointTable
from kinesia_workers.scenes.videos.overlay import Overlay
from kinesia_workers.scenes.videos.playback import play
from kinesia_workers.scenes.videos.sound import add_sound, check_sound
from kinesia_workers.scenes.videos.summary import Summary


def run(job: RunningJob, order: VideoOrder) -> VideoResult:
    # A thread that has finished a network's run must not wait the usual 5 ms to go on.
    sys.setswitchinterval(0.0005)
    options, settings = order.options, job.settings
    asked = msgspec.convert(
        {name: getattr(options, name) for name in FollowOptions.__struct_fields__}, StreamOptions
    )
    setup = StreamSetup(asked, order.models, 0, order.identify)
    tracker = SceneTracker(job.worker, setup, StreamState())
    joints = SKELETONS.get(options.skeleton or "", tracker.pipeline.skeleton).joints
    source, summary, film, blur = job.input("video"), Summary(), None, None
    with ExitStack() as files:

        def open_footage() -> Footage:
            return files.enter_context(Footage(source, settings.max_image_pixels))

        footage = open_footage()
        _check_length(footage.seconds or 0, settings.max_video_seconds)
        if options.blur:  # Its reader must give the same frames, at the same times.
            check_sound(source)
            blur = VideoBlur(job.worker, open_footage(), order.identify)
        overlay = Overlay(blur, options.draw)
        lines = files.enter_context(closing(FrameLines(job.folder / "frames.jsonl")))
        table = files.enter_context(closing(JointTable(job.folder / "joints.csv", joints)))
        for frame in play(tracker, footage):
            _check_length(frame.time, settings.max_video_seconds)
            result = frame.describe()
            summary.add(result)
            lines.write(result)
            table.write(result)
            if options.overlay:
                if film is None:
                    film = Film(job.folder / "overlay.mp4", frame.picture.size, footage.rate)
                    files.callback(film.close)
                film.write(overlay.draw(frame.scene, result), frame.time)
            job.progress(frame.time / (footage.seconds or math.inf), "following")
    ending = summary.finish(tracker.finish(), footage.rate)
    if options.blur:
        add_sound(job.folder / "overlay.mp4", source, 0, ending.seconds)
    for name in ["frames.jsonl", "joints.csv", *["overlay.mp4"] * options.overlay]:
        job.add_artifact(name, job.folder / name)
    return ending


def _check_length(seconds: float, limit: float) -> None:
    if seconds > limit:
        raise InvalidError(
            f"The video lasts over {limit / 60:g} minutes, which is the limit. Cut it in parts, "
            "or raise KINESIA_MAX_VIDEO_SECONDS."
        )
