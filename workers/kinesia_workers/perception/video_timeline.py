"""Decoding a video's frames with their true times, and noting the spans that are lost."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from typing import Any

import av
from av.container import InputContainer

from kinesia.contracts.spans import Span

# These stamp packets in the order of decoding, which B-frames make differ from that of showing.
# A frame's time is then the stamp of the packet on which the decoder gave it out.
_STAMPED_AS_DECODED = ("avi", "asf")
# These have a clock that never goes back, and an index by which to reach a time.
_SEEKABLE = ("mov", "matroska", "avi")
# These state their length. FFmpeg estimates that of the others from what is left of the file.
_STATING_LENGTH = ("mov", "matroska", "avi", "flv", "asf", "mxf")
# FFmpeg passes over damage in these silently. At most this many bytes lie between whole packets.
_MOST_BYTES_BETWEEN = {"matroska": 512, "asf": 1 << 16}
# A decoder holds frames back, so a gap shows up to this many frames after its damage was met.
_MOST_FRAMES_HELD = 20
# It may also show this many frames before the one that the damage spoilt.
_MOST_FRAMES_EARLY = 5
# A whole file may end this many seconds, and a frame, before its stated length.
_LENGTH_TOLERANCE = 0.2
# Seeking goes back this many seconds further, for the frames that precede a key frame.
_SEEK_MARGIN = 1.0
_MAX_SPANS = 1000


class Timeline:
    """A gap between frames is a loss only beside damage, since many videos vary their rate."""

    def __init__(self, container: InputContainer, stream: av.VideoStream, rate: float) -> None:
        self._container, self._stream, self._period = container, stream, 1 / rate
        self._format = container.format.name.partition(",")[0]
        self._tick = float(stream.time_base or 0)
        self.skipped: list[Span] = []
        self.first_time: float | None = None  # It is 0, unless the beginning is lost.
        # The time on the file's own clock that counts as 0. The first frame sets it.
        self._origin: float | None = None
        self._suspect_frames = 0  # how many more frames may show a gap from the last damage
        self._first_stamp: float | None = None
        self._reached = 0.0  # where the latest packet of any stream ends, on the file's clock
        self._last_indexed = 0  # the stamp of an AVI's last packet

    def frames(self, start: float = 0) -> Iterator[tuple[av.VideoFrame, float]]:
        """Each frame with its time in seconds. Those before `start` may be left out."""
        time = -self._period
        decoded = self._decode()
        gaps: deque[tuple[float, float]] = deque(maxlen=_MOST_FRAMES_EARLY)
        may_seek = self._format in _SEEKABLE
        while item := next(decoded, None):
            frame, stamp = item
            expected = time + self._period
            if stamp is None:
                time = expected
            else:
                if self._origin is None and self._suspect_frames:
                    self._origin = self._first_stamp
                if self._origin is None or stamp - self._origin <= time:
                    if self._origin is not None and self._is_out_of_order():
                        continue
                    self._origin = stamp - expected  # The clock starts here, or has gone back.
                time = max(stamp - self._origin, 0)
            gaps.append((expected, time))
            if frame.is_corrupt:
                self._note_damage()
                gaps.append((time, time + self._period))
            while self._suspect_frames and gaps:
                self._lose(*gaps.popleft())
            self._suspect_frames = max(self._suspect_frames - 1, 0)
            if self.first_time is None:
                self.first_time = time
            yield frame, time
            if may_seek and self._origin is not None:
                may_seek = False
                if time < start - _SEEK_MARGIN and self._seek(self._origin + start - _SEEK_MARGIN):
                    # The key frame that it finds may be the first one again.
                    decoded, time = self._decode(), -self._period
        self._note_ending(time + self._period)

    def _is_out_of_order(self) -> bool:
        """Whether a frame from the past is one that the decoder held over a damaged part."""
        return bool(self._suspect_frames) and self._format in _STATING_LENGTH

    def _seek(self, stamp: float) -> bool:
        try:
            self._container.seek(int(stamp / self._tick), stream=self._stream)
        except av.FFmpegError:
            return False
        return True

    def _decode(self) -> Iterator[tuple[av.VideoFrame, float | None]]:
        """Every frame that can be read, with its time on the file's clock."""
        for packet in self._packets():
            try:
                frames = self._stream.decode(packet)
            except av.FFmpegError:
                self._note_damage()
                continue
            for frame in frames:
                ticks = frame.dts if self._format in _STAMPED_AS_DECODED else frame.pts
                yield frame, None if ticks is None else ticks * self._tick

    def _packets(self) -> Iterator["av.Packet[Any] | None"]:
        """The picture's packets, and then None, on which the decoder gives up what it holds."""
        most_between = _MOST_BYTES_BETWEEN.get(self._format)
        read_to: int | None = None
        try:
            for packet in self._container.demux():
                if not packet.size:
                    continue
                if most_between and packet.pos is not None:
                    if read_to is not None and packet.pos - read_to > most_between:
                        self._note_damage()
                    sides = sum(side.data_size for side in packet.iter_sidedata())
                    read_to = max(read_to or 0, packet.pos) + packet.size + sides
                is_picture = packet.stream.index == self._stream.index
                if is_picture and self._format == "avi":
                    self._stamp_by_index(packet)
                self._note_time(packet, is_picture)
                if is_picture:
                    if packet.is_corrupt:
                        self._note_damage()
                    yield packet
        except (av.FFmpegError, IndexError):  # PyAV cannot index a stream that appears midway.
            self._note_damage()
        yield None

    def _stamp_by_index(self, packet: "av.Packet[Any]") -> None:
        """FFmpeg counts an AVI's packets, so all that follow a lost one would come early."""
        index = self._stream.index_entries
        at = bisect_right(index, packet.pos or 0, key=lambda entry: entry.pos) - 1
        if at >= 0 and packet.dts is not None and index[at].timestamp > packet.dts:
            if at and index[at - 1].timestamp > self._last_indexed:
                self._note_damage()
            packet.pts = packet.dts = index[at].timestamp
        self._last_indexed = packet.dts or 0

    def _note_time(self, packet: "av.Packet[Any]", is_picture: bool) -> None:
        ticks = packet.dts if self._format in _STAMPED_AS_DECODED else packet.pts
        if ticks is None or not packet.time_base:
            return
        tick = float(packet.time_base)
        self._reached = max(self._reached, (ticks + (packet.duration or 0)) * tick)
        if is_picture and self._first_stamp is None and not packet.is_discard:
            self._first_stamp = ticks * tick

    def _note_damage(self) -> None:
        self._suspect_frames = _MOST_FRAMES_HELD

    def _note_ending(self, end: float) -> None:
        """`end` is where the last frame ends."""
        if self._format not in _STATING_LENGTH:
            return
        stream, whole = self._stream, (self._container.duration or 0) / av.time_base
        # FFmpeg shortens the duration of a cut AVI, but its count of frames stays.
        ticks = stream.frames if self._format == "avi" else stream.duration
        picture = (ticks or 0) * self._tick
        is_cut = max(whole, picture) - self._reached > _LENGTH_TOLERANCE + self._period
        length = picture or whole - (self._origin or 0)
        if is_cut or self._suspect_frames:
            self._lose(end, length)

    def _lose(self, start: float, end: float) -> None:
        if end - start < self._period / 2:
            return
        last = self.skipped[-1] if self.skipped else None
        if last and (start - last.end < self._period / 2 or len(self.skipped) == _MAX_SPANS):
            last.end = round(end, 3)
        else:
            self.skipped.append(Span(round(start, 3), round(end, 3)))
