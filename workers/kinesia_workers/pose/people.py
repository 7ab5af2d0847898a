"""The people in pictures, as the options ask for them."""

from collections.abc import Sequence
from dataclasses import replace

from kinesia.contracts.pose import Person, PoseOptions
from kinesia.formats.angles import ANGLE_NAMES, joint_angles
from kinesia.formats.skeletons import SKELETONS
from kinesia_workers.perception.bodies import find_bodies
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.results import box_result, keypoint_results
from kinesia_workers.runtime.worker import Worker


def find_people(
    worker: Worker, pictures: Sequence[Picture], options: Sequence[PoseOptions]
) -> list[list[Figure]]:
    """Each picture's bodies, with their own left and right."""
    found = find_bodies(worker.engine, pictures, [asked.max_people for asked in options])
    return [
        [replace(body, keypoints=body.keypoints.sides_swapped()) for body in bodies]
        if asked.mirrored
        else bodies
        for bodies, asked in zip(found, options, strict=True)
    ]


def describe_person(body: Figure, options: PoseOptions) -> Person:
    angles = joint_angles(body.keypoints).round(1).tolist()
    return Person(
        box=box_result(body.box),
        score=round(body.score, 4),
        skeleton=options.skeleton,
        keypoints=keypoint_results(body.keypoints.to(SKELETONS[options.skeleton])),
        angles=dict(zip(ANGLE_NAMES, angles, strict=True)),
    )
