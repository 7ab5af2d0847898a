"""A `gestures` dataset: JSON lines of clips and runs, Kinect `.log` files, and videos."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any

from msgspec import Meta, Struct

from kinesia.contracts.datasets import Rejection
from kinesia.errors import InvalidError
from kinesia.formats.archives import File
from kinesia.formats.examples import Example, each_file
from kinesia.formats.sequences import EncodedSequence, Recording, decode_sequence, read_sequence
from kinesia.formats.skeleton_logs import read_log
from kinesia.formats.texts import json_entries

_NAMED = re.compile(r"(?:track_)?(.*?)[-_ (]*\d*\)?(?:\.log|\.txt)(?:\.gz)?", re.IGNORECASE)
_STARTS_AS_JSON = re.compile(r"\s*+(\[\s*+)?\{")
_VIDEO = re.compile(r"\.(3gp|avi|flv|gif|m2?ts|m4v|mkv|mov|mp4|mpe?g|ogv|ts|webm|wmv)")


class Segment(Struct):
    start: Annotated[int, Meta(ge=0)]
    end: int
    label: str | int


class Line(EncodedSequence, kw_only=True):
    label: str | int | None = None
    segments: list[Segment] | None = None
    subject: str | int | None = None
    person: str | int | None = None


@dataclass(frozen=True)
class Performance:
    """A gesture: a whole clip, or some `frames` of a run, whose gestures share `recording`."""

    recording: Recording
    frames: tuple[int, int] | None = None


def read(files: list[File]) -> Iterator[Example[Any] | Rejection]:
    """Each example holds a `Performance`, or the `File` of a video, which is for the workers."""
    if _only_wraps(files):
        files = [replace(file, label=None) for file in files]
    return each_file(files, _read_file)


def _only_wraps(files: list[File]) -> bool:
    """Whether they share one folder, and their names sort them into several gestures."""
    folders = {file.label if file.label in file.path.parts else None for file in files}
    named = {label_in_name(file.path.name) for file in files} - {None}
    return len(folders) == 1 and None not in folders and 1 < len(named) <= len(files) / 2


def label_in_name(name: str) -> str | None:
    """`high_kick` for `track_high_kick_03.log`."""
    match = _NAMED.fullmatch(name)
    return (match and match[1]) or None


def _read_file(file: File) -> Iterator[Example[Any] | Rejection]:
    if _VIDEO.fullmatch(file.suffix):
        if file.label is None:
            raise InvalidError("It has no label. Put it in a folder named after its gesture.")
        yield Example.of(file, file)
        return
    if file.is_photo:
        raise InvalidError("It is a photo. A gesture is a video, JSON lines or a Kinect .log.")
    text = file.text()
    if not _STARTS_AS_JSON.match(text):
        recording = read_log(text)
        if not (label := file.label or label_in_name(file.path.name)):
            raise InvalidError("It has no label. Name it like wave_01.log, or put it in a folder.")
        yield Example(str(file), Performance(recording), label, file.person, file.held_out)
        return
    for item, entry in json_entries(str(file), text):
        try:
            yield from _read_line(item, entry, file)
        except InvalidError as error:
            yield Rejection(item, error.detail)


def _read_line(item: str, text: bytes, file: File) -> list[Example[Performance]]:
    """What a line says outranks the file's folders."""
    line = decode_sequence(text, Line)
    recording = read_sequence(line)
    person = next((str(who) for who in (line.subject, line.person) if who is not None), file.person)
    if not line.segments:
        label = file.label if line.label is None else str(line.label)
        if label is None:
            raise InvalidError("It has no label. Give it a `label`, or `segments`.")
        return [Example(item, Performance(recording), label, person, file.held_out)]
    examples = []
    for segment in line.segments:
        if not segment.start < segment.end <= len(line.frames):
            raise InvalidError(
                f"Its segment from {segment.start} to {segment.end} is not within its "
                f"{len(line.frames)} frames. Count in frames from 0, with `end` exclusive."
            )
        gesture = Performance(recording, (segment.start, segment.end))
        name = f"{item}, frame {segment.start}"
        examples.append(Example(name, gesture, str(segment.label), person, file.held_out))
    return examples
