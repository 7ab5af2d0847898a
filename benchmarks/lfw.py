"""Labeled Faces in the Wild (Huang et al., 2007), and the half of its people kept from tuning."""

import zlib
from pathlib import Path

CREDIT = "Fitted on Labeled Faces in the Wild (Huang, Ramesh, Berg and Learned-Miller, 2007)."


def person(photo: Path) -> str:
    return photo.parent.name


def is_held_out(photo: Path) -> bool:
    return zlib.crc32(person(photo).encode()) % 2 == 1
