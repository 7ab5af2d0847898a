"""Videos."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

import msgspec

from kinesia_client.files import FileInput, rewindable
from kinesia_client.jobs import JobHandle
from kinesia_client.references import segment
from kinesia_client.streams import FollowOptions
from kinesia_client.transport import Calls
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
        video: FileInput,
        *,
        overlay: bool = True,
        blur: bool = False,
        draw: bool = True,
        **options: Unpack[FollowOptions],
    ) -> VideoJob:
        """Upload a video. `.wait().summary` is the result, and `.save(folder)` gets the files.

        In overlay.mp4, `blur` hides the face of everyone who is not recognised and keeps the
        sound, and `draw=False` leaves out the skeletons and labels.
        """
        query = {**options, "overlay": overlay, "blur": blur, "draw": draw}
        with rewindable(video) as file:
            files = {"video": ("video", file)}
            return VideoJob.call(self._transport, "POST", "/v1/videos", query, files=files)

    def get(self, job: Job | str) -> VideoJob:
        return VideoJob.call(self._transport, "GET", f"/v1/jobs/{segment(job)}")

    def list(self) -> Iterator[VideoJob]:
        """Every video's job, newest first."""
        return VideoJob.each(self._transport, "/v1/jobs", {"kind": "video"})
