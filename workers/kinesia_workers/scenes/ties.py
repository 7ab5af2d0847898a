"""Which person each hand and each face belongs to."""

from collections.abc import Sequence

import numpy as np

from kinesia.formats.skeletons import COCO17
from kinesia_workers.perception.hands.outputs import HandFigure
from kinesia_workers.perception.landmarks import Figure

_WRISTS = [COCO17.index["left_wrist"], COCO17.index["right_wrist"]]
# Gaps between a hand and a body's wrist, in sizes of the hand's region.
_FARTHEST = 1.5
_OTHER_SIDE = 0.25
# The gap between a face's nose and a body's, in sizes of the face's region.
_FARTHEST_NOSE = 0.5


def hand_owners(
    hands: Sequence[HandFigure], bodies: Sequence[Figure], mirrored: bool
) -> list[int | None]:
    """Each hand's position among the bodies. A wrist takes one hand, nearest pairs first."""
    owners: list[int | None] = [None] * len(hands)
    if not hands or not bodies:
        return owners
    wrists = np.array([body.keypoints.to(COCO17).xy[_WRISTS] for body in bodies])
    gaps = np.array([np.hypot(*(wrists - h.keypoints.xy[0]).T).T / h.region.size for h in hands])
    for row, hand in enumerate(hands):
        gaps[row, :, int((hand.side == "left") != mirrored)] += _OTHER_SIDE
    taken = set()
    close = np.argwhere(gaps < _FARTHEST).tolist()
    for row, body, wrist in sorted(close, key=lambda pair: gaps[*pair]):
        if owners[row] is None and (body, wrist) not in taken:
            owners[row] = body
            taken.add((body, wrist))
    return owners


def face_owners(faces: Sequence[Figure], bodies: Sequence[Figure]) -> list[int | None]:
    """Each face's position among the bodies. A body takes one face, nearest pairs first."""
    owners: list[int | None] = [None] * len(faces)
    if not faces or not bodies:
        return owners
    noses = np.array([body.keypoints.to(COCO17).joint("nose")[:2] for body in bodies])
    gaps = np.array(
        [np.hypot(*(noses - f.keypoints.joint("nose")[:2]).T) / f.region.size for f in faces]
    )
    close = np.argwhere(gaps < _FARTHEST_NOSE).tolist()
    for row, body in sorted(close, key=lambda pair: gaps[*pair]):
        if owners[row] is None and body not in owners:
            owners[row] = body
    return owners
