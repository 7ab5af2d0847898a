"""Where the faces of those who did not enrol are. It errs towards listing too much."""

import math

import numpy as np

from kinesia.contracts.faces import MAX_FACES
from kinesia.contracts.presets import BLUR_PRESET, MAX_PEOPLE
from kinesia.formats.skeletons import COCO17
from kinesia_workers.faces.recognition import recognise
from kinesia_workers.perception.bodies.pipeline import Pipeline
from kinesia_workers.perception.faces.search import find_faces, likely_faces, same_place
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.regions import Region
from kinesia_workers.runtime.worker import Worker
from kinesia_workers.scenes.scene import Scene

_DOUBT = 0.15
_HEAD = [COCO17.index[joint] for joint in ("nose", "left_ear", "right_ear")]


def strangers_in(worker: Worker, scene: Scene, revision: int) -> list[Region]:
    """Every face, doubtful face and head that is not recognised, whatever the scene includes."""
    engine, picture = worker.engine, scene.picture
    [faces] = find_faces(engine, [picture], [MAX_FACES])
    [matches] = recognise(worker, [picture], [faces], revision)
    known = [face.region for face, match in zip(faces, matches, strict=True) if match.identity_id]
    strangers = [face.region for face in faces if face.region not in known]
    # The mesh refuses a face in profile, which a detector or the body may still give away.
    [guesses] = likely_faces(engine, [picture], doubt=_DOUBT)
    guesses += map(_head, Pipeline.of(engine, BLUR_PRESET).find_in(picture, max_people=MAX_PEOPLE))
    return strangers + [
        guess for guess in guesses if not any(same_place(guess, face.region) for face in faces)
    ]


def _head(body: Figure) -> Region:
    joints = body.keypoints.to(COCO17)
    middle = joints.xy[_HEAD].mean(axis=0)
    neck = (joints.joint("left_shoulder") + joints.joint("right_shoulder"))[:2] / 2
    size = max(2 * np.ptp(joints.xy[_HEAD], axis=0).max(), 1.2 * math.dist(middle, neck))
    return Region(float(middle[0]), float(middle[1]), float(size))
