"""A `poses` dataset: annotation files, and the photos that they name."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from kinesia.contracts.datasets import Rejection
from kinesia.formats.archives import File
from kinesia.formats.examples import Example, each_file
from kinesia.formats.pose_annotations import Annotation, read_coco, read_mat


@dataclass(frozen=True)
class LabelledPose:
    photo: File
    annotation: Annotation


def read(files: list[File]) -> Iterator[Example[LabelledPose] | Rejection]:
    """An example for each labelled person."""
    photos = defaultdict(list)
    for file in files:
        if file.is_photo:
            photos[file.path.parent.name or "/", file.path.stem].append(file)
            photos["*", file.path.stem].append(file)

    def people_in(file: File) -> Iterator[Example[LabelledPose] | Rejection]:
        is_mat = file.suffix == ".mat"
        found = read_mat(file.read(), file.allowance) if is_mat else list(read_coco(file.text()))
        for number, annotation in enumerate(found, 1):
            named = PurePosixPath(annotation.image.replace("\\", "/"))
            item = f"{file}, person {number} ({named.name})"
            candidates = photos[named.parent.name, named.stem] or photos["*", named.stem]
            matches = _nearest(candidates, named, file.path)
            if not matches:
                yield Rejection(item, "Its photo is not in the zip. Pack the photos with it.")
            elif len(matches) > 1:
                both = f"{matches[0]} or {matches[1]}"
                yield Rejection(item, f"Its photo could be {both}. Rename or remove one.")
            elif not np.isfinite(annotation.box).all() or not annotation.keypoints.scores.any():
                yield Rejection(item, "It has no labelled joint, or no box. Label it or remove it.")
            else:
                [photo] = matches
                held_out = annotation.held_out or file.held_out or photo.held_out
                yield Example(
                    item, LabelledPose(photo, annotation), None, annotation.film, held_out
                )

    return each_file((file for file in files if file.suffix in (".mat", ".json")), people_in)


def _nearest(photos: list[File], named: PurePosixPath, annotations: PurePosixPath) -> list[File]:
    """Those in the folders that the name gives, and of those, nearest to the annotation file."""
    likeness = [
        (
            _shared(photo.path.parent.parts[::-1], named.parent.parts[::-1]),
            _shared(photo.path.parts, annotations.parts),
            photo.path.name == named.name,
        )
        for photo in photos
    ]
    best = max(likeness, default=None)
    return [photo for photo, like in zip(photos, likeness, strict=True) if like == best]


def _shared(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    pairs = zip(one, other, strict=False)
    return next((at for at, (a, b) in enumerate(pairs) if a != b), min(len(one), len(other)))
