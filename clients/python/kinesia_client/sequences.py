"""Sequences of joints, in whatever form a program holds them."""

import gzip
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, cast

from kinesia_client.files import FileInput, file_bytes, is_file
from kinesia_client.transport import json_bytes
from kinesia_client.types import BodyLayout

SequenceInput = FileInput | Mapping[str, Any] | Iterable[Any]


class SequenceFields(TypedDict, total=False):
    fps: float
    times: Iterable[float]
    skeleton: BodyLayout
    scores: Iterable[Any]


def sequence_bytes(sequence: SequenceInput, fields: SequenceFields) -> bytes:
    """The body of a request. `fields` complete bare frames, or outrank a mapping's."""
    if is_file(sequence):
        if fields:
            raise TypeError(f"A file says for itself what its {' and '.join(fields)} should be.")
        content = file_bytes(sequence)
        return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    if isinstance(sequence, Mapping):
        return json_bytes({**sequence, **fields})
    # A frame may be a person from `pose`, whose keypoints are what counts.
    frames = [getattr(frame, "keypoints", frame) for frame in cast(Iterable[Any], sequence)]
    return json_bytes({"frames": frames, **fields})
