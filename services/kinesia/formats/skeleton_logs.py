"""Kinect `.log` files: a row for each frame, of a time in seconds and 20 joints in metres."""

import re

import numpy as np

from kinesia.contracts.common import MAX_COORDINATE
from kinesia.errors import InvalidError
from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.formats.sequences import Recording, check_length, marked_keypoints
from kinesia.formats.skeletons import KINECT20, Skeleton
from kinesia.formats.texts import MAX_ROW_LENGTH, filled_lines

LOG20 = Skeleton(
    "log20",
    (
        "neck",
        "head",
        *(f"{s}_{p}" for s in ("right", "left") for p in ("shoulder", "elbow", "wrist", "hand")),
        *(f"{s}_{p}" for s in ("right", "left") for p in ("hip", "knee", "ankle", "foot")),
        "left_pelvis",
        "right_pelvis",
    ),
)
# A log's axes are the Kinect SDK's, turned half round: z is negative, and the right lies at -x.
HALF_TURN = np.array([-1, 1, -1], np.float32)

_COLUMNS = 1 + 3 * len(LOG20)
_PADDING = " \t,;\"'"
_STARTS_WITH_NUMBER = re.compile(r"[-+]?[.,]?\d")


def read_log(text: str) -> Recording:
    """Lines that start with `#` are comments, and words above the first row are a header."""
    lines = [
        (number, line)
        for number, padded in filled_lines(text)
        if (line := padded.strip(_PADDING)) and not line.startswith("#")
    ]
    first = next(
        (at for at, (_, line) in enumerate(lines) if _STARTS_WITH_NUMBER.match(line)), None
    )
    if first is None:
        raise InvalidError(
            f"The log has no frames. Each line should hold {_COLUMNS} numbers: a time, and x, y "
            "and z of 20 joints. Send a sequence in JSON as application/json."
        )
    check_length(len(lines) - first)
    rows = np.array([_row(number, line) for number, line in lines[first:]])
    points = rows[:, 1:].astype(np.float32).reshape(len(rows), -1, 3)
    joints = Keypoints.of(LOG20, points).to(KINECT20).points
    return Recording(marked_keypoints(KINECT20, joints * HALF_TURN), rows[:, 0])


def _row(number: int, line: str) -> Floats:
    if len(line) > MAX_ROW_LENGTH:
        raise InvalidError(f"Line {number} is too long for a frame. Write one frame a line.")
    line = line.replace('"', "").replace(";", " ")
    fields = line.replace(", ", " ").replace(",", ".").split()
    if len(fields) == 1:
        fields = line.split(",")
    if len(fields) != _COLUMNS:
        raise InvalidError(
            f"Line {number} has {len(fields)} values. A log has {_COLUMNS} a line: a time, and "
            "x, y and z of 20 joints. Mend or remove the line."
        )
    try:
        row = np.array(fields, np.float64)
    except ValueError as error:
        raise InvalidError(
            f"Line {number} holds more than numbers ({error!s:.80}). Mend or remove the line."
        ) from error
    if not abs(row[0]) < 1e13 or (np.abs(row[1:]) > MAX_COORDINATE).any():
        raise InvalidError(f"Line {number} has a number out of range. Mend or remove the line.")
    return row
