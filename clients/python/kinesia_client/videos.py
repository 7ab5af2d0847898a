"""Videos."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Unpack

import msgspec

from kinesia_client.jobs import JobHandle, id_of
from kinesia_client.streams import FollowOptions, plain_options
from kinesia_client.transport import Calls, segment
from kinesia_client.types import FrameResult, Job, VideoResult


class VideoJob(JobHandle):
    @property
    def summary(self) -> VideoResult:
        """`result` as types, once the job has succeeded."""
        return msgspec.convert(self.result, VideoResult)

    def frames(self) -> Iterator[FrameResult]:
        """Each frame's result, as a stream would have given it."""
        decoder = msgspec.json.Decoder(FrameResult)
        with tempfile.TemporaryDirectory() as folder:
            path = self.download("frames.jsonl", Path(folder, "frames.jsonl"))
            with path.open("rb") as lines:
                yield from map(decoder.decode, lines)


class VideoCalls(Calls):
    def create(
        self,
        video: str | os.PathLike[str] | bytes | IO[bytes],
        *,
        overlay: bool = True,
        **options: Unpack[FollowOptions],
    ) -> VideoJob:
        """Upload a video. `.wait().summary` is the result, and `.save(folder)` gets the files."""
        query = plain_options({**options, "overlay": overlay})
        with ExitStack() as opened:
            if isinstance(video, str | os.PathLike):
                video = opened.enter_context(Path(video).expanduser().open("rb"))
            files = {"video": ("video", video)}
            return VideoJob.call(self._transport, "POST", "/v1/videos", query, files=files)

    def get(self, job: Job | str) -> VideoJob:
        return VideoJob.call(self._transport, "GET", f"/v1/jobs/{segment(id_of(job))}")
