"""Naming the faces that were found."""

from collections.abc import Sequence

from kinesia.contracts.faces import Face, NamedIdentity
from kinesia_workers.faces.embedding import embed_faces
from kinesia_workers.faces.gallery import Match, gallery_of
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.results import box_result, keypoint_results
from kinesia_workers.runtime.worker import Worker

# Narrower faces all begin to look alike.
_MIN_NAMED_WIDTH = 20


def can_be_named(face: Figure) -> bool:
    return face.box.width >= _MIN_NAMED_WIDTH


def recognise(
    worker: Worker, faces: Sequence[tuple[Picture, Figure]], revision: int
) -> list[Match]:
    """Who each face is. Its embedding goes no further than this function."""
    gallery = gallery_of(worker.settings)
    if not faces or not gallery.size(revision):
        return [Match()] * len(faces)
    clear = [(picture, face) for picture, face in faces if can_be_named(face)]
    matches = iter(gallery.match(embed_faces(worker.engine, clear), revision))
    return [next(matches) if can_be_named(face) else Match() for _, face in faces]


def describe_face(face: Figure, match: Match, mirrored: bool, person: int | None = None) -> Face:
    """The name is left empty: `IdentityStore.name_faces` fills it as the reply leaves."""
    return Face(
        box=box_result(face.box),
        score=round(face.score, 4),
        keypoints=keypoint_results(face.keypoints.sides_swapped() if mirrored else face.keypoints),
        identity=NamedIdentity(match.identity_id, "") if match.identity_id else None,
        distance=None if match.distance is None else round(match.distance, 4),
        person=person,
    )
