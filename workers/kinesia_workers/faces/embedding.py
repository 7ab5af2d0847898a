"""From a face in a picture to its 128 numbers."""

import cmath
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kinesia.contracts.faces import EMBEDDING_SIZE
from kinesia.formats.keypoints import Floats
from kinesia.metrics import stage
from kinesia_workers.perception.faces.outputs import FACE12
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.regions import Region
from kinesia_workers.runtime.engine import Engine
from kinesia_workers.runtime.networks.face import FACE_EMBEDDER
from kinesia_workers.runtime.specs import ModelSpec

ALL_LOOKS = 6
# Nearly twice as fast, and a little rough: nothing that it gives is stored or settles a close call.
ROUGH_EMBEDDER = replace(FACE_EMBEDDER, int8=True)

# Where the network expects these points, as x + yj in shares of the crop from its middle. It is
# the mean face under dlib's alignment, which uses the first five; the rest make the fit steadier.
_TEMPLATE = {
    "left_eye_outer": 0.2471 - 0.1879j,
    "left_eye_inner": 0.0907 - 0.1798j,
    "right_eye_outer": -0.2599 - 0.1874j,
    "right_eye_inner": -0.1042 - 0.1802j,
    "nose_base": -0.0068 + 0.0773j,
    "nose": -0.0076 + 0.0052j,
    "mouth_left": 0.1487 + 0.1963j,
    "mouth_right": -0.1591 + 0.1966j,
}
_JOINTS = [FACE12.index[name] for name in _TEMPLATE]
# The least-squares fit of `points = scale * template + centre`, as a matrix.
_FIT = np.linalg.pinv(np.array([(point, 1) for point in _TEMPLATE.values()]))


def aligned_region(face: Figure) -> Region:
    scale, centre = (_FIT @ (face.keypoints.xy[_JOINTS] @ (1, 1j))).tolist()
    return Region(centre.real, centre.imag, max(abs(scale), 1), cmath.phase(scale))


@stage("embed")
def embed_faces(
    engine: Engine,
    faces: Sequence[tuple[Picture, Figure]],
    looks: int = 2,
    embedder: ModelSpec = FACE_EMBEDDER,
) -> Floats:
    """A row for each face: the mean over some crops of it, up to `ALL_LOOKS`."""
    if not faces:
        return np.empty((0, EMBEDDING_SIZE), np.float32)
    crops = [
        picture.crop(region, embedder.side)
        for picture, face in faces
        for region in _looks(aligned_region(face))[:looks]
    ]
    [embeddings] = engine.network(embedder)(crops)
    means: Floats = embeddings.reshape(len(faces), -1, EMBEDDING_SIZE).mean(axis=1)
    return means


def _looks(region: Region) -> list[Region]:
    mirrored = region._replace(flipped=True)
    return [
        region,
        mirrored,
        region.scaled(0.96)._replace(angle=region.angle + 0.05),
        mirrored.scaled(1.04)._replace(angle=region.angle - 0.05),
        region.scaled(1.04).raised(0.015),
        mirrored.scaled(0.96).raised(-0.015),
    ]
