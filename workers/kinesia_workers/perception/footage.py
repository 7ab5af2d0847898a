"""The frames of a video file or a camera's address: upright, in RGB, at their true times."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from kinesia.errors import InvalidError
from kinesia_workers.perception.decoding import check_size
from kinesia_workers.runtime.engine import Pixels

# No playlist is among these: one would make FFmpeg open whatever files and addresses it names.
_CONTAINERS = "mov,matroska,avi,gif,mpegts,mpeg,flv,asf,ogg,mxf,dv,h264,hevc,m4v,mjpeg,ivf,apng"
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
_NETWORK_SECONDS = 10


class Still(NamedTuple):
    pixels: Pixels
    time: float  # seconds from the first frame


class Footage:
    """A `Path` is a file, and text is an address such as rtsp://."""

    def __init__(self, source: Path | str, max_pixels: int) -> None:
        is_file = isinstance(source, Path)
        options = {"format_whitelist": _CONTAINERS} if is_file else {"rtsp_transport": "tcp"}
        try:
            self._container = av.open(
                f"file:{source}" if is_file else source,
                options=options | {"max_pixels": str(max_pixels)},
                timeout=None if is_file else _NETWORK_SECONDS,
                metadata_errors="ignore",
            )
        except av.FFmpegError as error:
            raise InvalidError(
                "The file is not a video, or it is cut off before its index. Send a whole MP4, "
                "MOV, WebM, MKV, AVI, GIF or MPEG-TS."
                if is_file
                else f"The address gives no video ({error.strerror})."
            ) from error
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise InvalidError("There is no picture in it that can be decoded. Send H.264 or VP9.")
        check_size(stream.width, stream.height, max_pixels)
        stream.codec_context.options = {"max_pixels": str(max_pixels)}
        if is_file:  # Threads hold back a few frames, which would delay a live camera.
            stream.thread_type, stream.thread_count = "AUTO", 2
        self._stream = stream
        self.rate = float(stream.guessed_rate or stream.average_rate or 25)
        self.seconds = (self._container.duration or 0) / av.time_base or None

    def __iter__(self) -> Iterator[Still]:
        reformatter = VideoReformatter()
        # Some cameras store pixels that are not square.
        stretch = min(max(float(self._stream.sample_aspect_ratio or 1), 0.25), 4)
        origin, time = None, -1 / self.rate
        for frame in self._decode():
            stamp = None if frame.pts is None else frame.time
            if stamp is not None and (origin is None or stamp - origin <= time):
                origin = stamp - time - 1 / self.rate  # The clock starts here, or has gone back.
            time = time + 1 / self.rate if stamp is None or origin is None else stamp - origin
            rgb = reformatter.reformat(frame, round(frame.width * stretch), None, "rgb24")
            pixels: NDArray[Any] = rgb.to_ndarray()
            if (turn := _TURNS.get(round(frame.rotation / 90) % 4)) is not None:
                pixels = cv2.rotate(pixels, turn)
            yield Still(np.ascontiguousarray(pixels, np.uint8), round(time, 6) + 0.0)

    def _decode(self) -> Iterator[av.VideoFrame]:
        """Every frame that can be read: a damaged packet or a cut-off end costs only itself."""
        with suppress(av.FFmpegError):
            for packet in self._container.demux(self._stream):
                with suppress(av.FFmpegError):
                    yield from self._stream.decode(packet)
        with suppress(av.FFmpegError):
            yield from self._stream.decode(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()
