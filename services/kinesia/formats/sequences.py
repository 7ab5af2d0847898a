"""Sequences of joints, as arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

import msgspec
import numpy as np
from msgspec import Raw
from msgspec.json import Decoder

from kinesia.contracts.keypoint_files import GivenJoint
from kinesia.contracts.sequences import Frame, FrameScores, Sequence, SequenceHead
from kinesia.errors import InvalidError
from kinesia.formats.keypoint_files import body_layout
from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.formats.skeletons import KINECT20, SKELETONS, Skeleton
from kinesia.formats.texts import check_json_size, json_fault

MAX_FRAMES = 500_000
MAX_SECONDS = 6 * 3600
# No movement is followed across a longer silence, or a step back in time.
MAX_GAP_SECONDS = 1.001

T = TypeVar("T")
Encoded = TypeVar("Encoded", bound="EncodedSequence")

_FRAME: Decoder[Frame | None] = Decoder(Frame | None)
_SCORES: Decoder[FrameScores | None] = Decoder(FrameScores | None)
_UNKNOWN = (None, None, None, None)


@dataclass(frozen=True)
class Recording:
    """One person's frames, and the time of each in seconds."""

    keypoints: Keypoints
    times: Floats

    def __post_init__(self) -> None:
        steps = np.diff(self.times)
        followed = steps[(steps > 0) & (steps <= MAX_GAP_SECONDS)]
        if len(steps) > 3 and not len(followed):
            raise InvalidError(
                "No frame follows the one before it within a second. Give the times in seconds, "
                "not milliseconds, and in rising order."
            )
        if followed.sum() > MAX_SECONDS:
            raise InvalidError(
                f"The sequence lasts over {MAX_SECONDS // 3600} hours. Send it in parts."
            )


def check_length(frames: int) -> None:
    if frames > MAX_FRAMES:
        raise InvalidError(
            f"The sequence has {frames:,} frames, over the limit of {MAX_FRAMES:,}. "
            "Send it in parts."
        )


class EncodedSequence(SequenceHead, kw_only=True):
    """A `Sequence` whose frames are decoded one by one: as lists, an hour's would fill 600 MB."""

    frames: list[Raw]
    scores: list[Raw] | None = None


def decode_sequence(text: bytes, kind: type[Encoded]) -> Encoded:
    check_json_size(text)
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.ValidationError as error:
        raise InvalidError(f"The sequence is wrong: {error!s:.300}.") from error
    except (ValueError, RecursionError) as error:
        fault = json_fault(error, text)
        raise InvalidError(f"The sequence is not one JSON object in UTF-8: {fault}.") from error


def read_sequence(sequence: Sequence | EncodedSequence) -> Recording:
    count = len(sequence.frames)
    check_length(count)
    times = _times(sequence, count)
    first = next(filter(None, _decoded(sequence.frames, _FRAME, "frames")), None)
    skeleton = (
        body_layout(len(first), SKELETONS.get(sequence.skeleton or "")) if first else KINECT20
    )
    values = np.full((count, len(skeleton), 4), np.nan, np.float32)  # x, y, z and score
    for at, frame in enumerate(_decoded(sequence.frames, _FRAME, "frames")):
        if frame:
            _read_frame(frame, skeleton, at, values[at])
    if sequence.scores is not None:
        if len(sequence.scores) != count:
            raise InvalidError(f"`scores` must have a row for each of the {count} frames.")
        _read_scores(_decoded(sequence.scores, _SCORES, "scores"), values[..., 3])
    return Recording(marked_keypoints(skeleton, values[..., :3], values[..., 3]), times)


def marked_keypoints(skeleton: Skeleton, points: Floats, scores: Floats | None = None) -> Keypoints:
    """Keypoints from points among which trackers' marks for an unknown joint stand."""
    x, y, z = np.moveaxis(points, -1, 0)
    unknown = (x == y) & ((x == 0) | (x == -1))
    if skeleton is KINECT20:  # In metres, a real joint may lie straight ahead of the sensor.
        unknown &= ~(np.abs(z) > 1)
    points[unknown] = np.nan
    points[~(np.abs(z) > 0).any(axis=-1), :, 2] = np.nan  # Depths that are all 0 are padding.
    return Keypoints.of(skeleton, points, None if scores is None else np.nan_to_num(scores, nan=1))


def _times(sequence: SequenceHead, count: int) -> Floats:
    if sequence.times is not None:
        if len(sequence.times) != count:
            raise InvalidError(
                f"There are {len(sequence.times)} times for {count} frames. Give one for each."
            )
        return np.array(sequence.times, np.float64)
    if sequence.fps is None:
        raise InvalidError("The frames have no times. Give `fps`, or `times` in seconds.")
    return np.arange(count) / sequence.fps


def _decoded(rows: Iterable[T | Raw], decoder: Decoder[T], name: str) -> Iterator[T]:
    for at, row in enumerate(rows):
        try:
            yield decoder.decode(row) if isinstance(row, Raw) else row
        except ValueError as error:
            where = str(error).replace("`$", f"`{name}[{at}]")
            raise InvalidError(f"Row {at} of `{name}` is wrong: {where:.300}.") from error


def _read_frame(frame: Frame, skeleton: Skeleton, at: int, values: Floats) -> None:
    if len(frame) != len(skeleton):
        raise InvalidError(
            f"Frame {at} has {len(frame)} joints, and {skeleton.name} has {len(skeleton)}. "
            "Name the right `skeleton`, and give null for a joint that is unknown."
        )
    rows: list[tuple[float | None, ...]] = []
    for name, joint in zip(skeleton.joints, frame, strict=True):
        if isinstance(joint, GivenJoint):
            if joint.name not in (name, None):
                raise InvalidError(
                    f"Frame {at} has {joint.name!r:.50} where {skeleton.name} has {name!r}. "
                    "List the joints in the layout's order."
                )
            score = joint.visibility if joint.score is None else joint.score
            rows.append((joint.x, joint.y, joint.z, score))
        elif not joint:
            rows.append(_UNKNOWN)
        elif len(joint) in (2, 3):
            rows.append((*joint, None, None)[:4])
        else:
            raise InvalidError(
                f"In frame {at}, {name} has {len(joint)} numbers. Give [x, y] or [x, y, z], "
                "and any scores in `scores`."
            )
    values.flat[:] = np.array([*chain.from_iterable(rows)], np.float32)


def _read_scores(scores: Iterable[FrameScores | None], values: Floats) -> None:
    for at, row in enumerate(scores):
        if row and len(row) != len(values[at]):
            raise InvalidError(f"Row {at} of `scores` must have {len(values[at])}, one a joint.")
        values[at] = row or values[at]
