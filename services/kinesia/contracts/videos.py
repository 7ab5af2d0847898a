"""Videos: a stream's work on a whole file, as a job."""

from datetime import timedelta
from typing import Annotated, Literal

from msgspec import Meta, Struct

from kinesia.catalog import JobKind
from kinesia.contracts.common import ImageSize
from kinesia.contracts.models import ModelIds
from kinesia.contracts.presets import PipelineName
from kinesia.contracts.streams import Event, FollowOptions
from kinesia.contracts.uploads import Upload

TrackKind = Literal["person", "hand", "face"]


class VideoOptions(FollowOptions, kw_only=True):
    overlay: Annotated[bool, Meta(description="Whether to make overlay.mp4.")] = True
    blur: Annotated[
        bool,
        Meta(description="In overlay.mp4, blur everyone not recognised, and keep the sound."),
    ] = False
    draw: Annotated[bool, Meta(description="Draw skeletons and labels on overlay.mp4.")] = True


class VideoForm(VideoOptions, kw_only=True):
    video: Upload


class VideoOrder(Struct):
    options: VideoOptions
    models: ModelIds
    keep: timedelta
    identify: bool = True  # False for a key without `names`: its artifacts hold no identity.


class TrackSummary(Struct, kw_only=True):
    """One person, hand or face: when it was first and last seen, and in how many frames."""

    track: int
    kind: TrackKind
    start: float
    end: float
    frames: int = 0
    repetitions: int = 0


class VideoResult(Struct, kw_only=True):
    """A video's summary. `tracks` has the longest in view first."""

    frames: int
    seconds: float
    image: ImageSize
    tracks: list[TrackSummary]
    events: list[Event]
    pipeline: PipelineName | None = None


VIDEO = JobKind(
    "video",
    VideoOrder,
    VideoResult,
    run="kinesia_workers.scenes.videos.job:run",
    keep=lambda order: order.keep,
    lingers=True,
    present="kinesia.api.videos:with_names",
)
