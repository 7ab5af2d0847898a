"""HaGRID's photos, in a half that settings were tuned on and a half that figures come from."""

import json
import zlib
from collections.abc import Sequence
from pathlib import Path

from kinesia_client.types import Hand

OUTSIDE_THE_SET = ("grabbing", "grip", "thumb_index")


def is_for_tuning(photo: Path) -> bool:
    return zlib.crc32(photo.name[:36].encode()) % 2 == 0


def reported_photos(data: Path) -> dict[str, list[Path]]:
    """By measure. A frame whose landmarks the built-in has learnt is left out."""
    annotations = data.glob("hagrid_landmarks/[sv]*/*.json")
    learnt = {image for path in annotations for image in json.loads(path.read_bytes())}
    crops, frames = (
        [p for p in sorted(data.glob(f"{folder}/*/*.jpg")) if not is_for_tuning(p)]
        for folder in ("hagrid_crops", "hagrid_frames")
    )
    frames = [photo for photo in frames if photo.name[:36] not in learnt]
    return {
        "crops": crops,
        "frames": [photo for photo in frames if photo.parent.name not in OUTSIDE_THE_SET],
        "outside": [photo for photo in frames if photo.parent.name in OUTSIDE_THE_SET],
    }


def labels_of(hands: Sequence[Hand]) -> set[str]:
    return {hand.gesture.label for hand in hands if hand.gesture.label}


def is_right(photo: Path, hands: Sequence[Hand]) -> bool:
    """A hand was found, and the photo's gesture is the only label that was given."""
    return bool(hands) and labels_of(hands) == {photo.parent.name} - {"no_gesture"}
