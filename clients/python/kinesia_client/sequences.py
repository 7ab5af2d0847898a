"""Sequences of joints, in whatever form a program holds them."""

import gzip
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any, TypedDict

import msgspec

from kinesia_client.pose import BodyLayout

SequenceInput = str | os.PathLike[str] | bytes | IO[bytes] | Mapping[str, Any] | Iterable[Any]


class SequenceFields(TypedDict, total=False):
    fps: float
    times: Iterable[float]
    skeleton: BodyLayout
    scores: Iterable[Any]


def sequence_bytes(sequence: SequenceInput, fields: SequenceFields) -> bytes:
    """The body of a request. `fields` complete bare frames, or outrank a mapping's."""
    if isinstance(sequence, str | os.PathLike):
        path = Path(sequence).expanduser()
        sequence = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    elif hasattr(sequence, "read"):
        sequence = sequence.read()
    if isinstance(sequence, str | bytes):
        if fields:
            raise TypeError(f"A file says for itself what its {' and '.join(fields)} should be.")
        return sequence.encode() if isinstance(sequence, str) else sequence
    if not isinstance(sequence, Mapping):
        # A frame may be a person from `pose`, whose keypoints are what counts.
        sequence = {"frames": [getattr(frame, "keypoints", frame) for frame in sequence]}
    return msgspec.json.encode({**sequence, **fields}, enc_hook=_plain)


def _plain(value: Any) -> Any:
    """NumPy's values as Python's. Four decimals keep 0.1 mm in a third of the bytes."""
    if getattr(value, "ndim", 0) > 1 and value.dtype.kind == "f":
        value = value.astype(float).round(4)
    return value.tolist() if hasattr(value, "tolist") else list(value)
