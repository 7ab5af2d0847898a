"""The people in pictures, as the options ask for them."""

from collections.abc import Sequence
from functools import partial

from kinesia.contracts.common import Prediction
from kinesia.contracts.models import ModelIds
from kinesia.contracts.pose import Person, PoseOptions
from kinesia.contracts.pose_models import POSE_KIND
from kinesia.contracts.presets import Quality
from kinesia.formats.angles import ANGLE_NAMES, joint_angles
from kinesia.formats.keypoints import Keypoints
from kinesia.formats.skeletons import SKELETONS
from kinesia_workers.models.served import served
from kinesia_workers.perception.bodies.accurate import bodies_in_boxes
from kinesia_workers.perception.bodies.boxes import accurate_boxes, fast_boxes
from kinesia_workers.perception.bodies.search import find_bodies
from kinesia_workers.perception.landmarks import Figure, largest_first
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.results import box_result, keypoint_results
from kinesia_workers.pose.top_down import TopDownModel
from kinesia_workers.runtime.batches import by_kind, pooled
from kinesia_workers.runtime.networks.accurate import HEAVY_POSE_LANDMARKS, PERSON_DETECTOR
from kinesia_workers.runtime.on_demand import fetch_once
from kinesia_workers.runtime.worker import Worker


def find_people(
    worker: Worker,
    pictures: Sequence[Picture],
    options: Sequence[PoseOptions],
    models: Sequence[ModelIds],
) -> list[list[Figure]]:
    """Each picture's bodies, largest first and with their own left and right.

    The joints are in the layout of the pose model, if there is one, and have no depth then.
    """

    def locate(rows: list[int]) -> list[list[Figure]]:
        quality, model = options[rows[0]].quality, pose_model(worker, models[rows[0]])
        wanted = [options[row].max_people for row in rows]
        return locate_people(worker, [pictures[row] for row in rows], wanted, quality, model)

    found = by_kind(
        locate, range(len(pictures)), lambda row: (options[row].quality, models[row].get(POSE_KIND))
    )
    return [
        [body.sides_swapped() for body in bodies] if asked.mirrored else bodies
        for bodies, asked in zip(found, options, strict=True)
    ]


def locate_people(
    worker: Worker,
    pictures: list[Picture],
    wanted: list[int],
    quality: Quality,
    model: TopDownModel | None,
) -> list[list[Figure]]:
    """The same for one quality and model, and for pictures that are not mirrored."""
    engine = worker.engine
    if quality == "fast" and not model:
        return find_bodies(engine, pictures, wanted)
    if quality == "accurate":
        large = [PERSON_DETECTOR] if model else [PERSON_DETECTOR, HEAVY_POSE_LANDMARKS]
        fetch_once(worker.settings.cache_dir, *large)
    boxes = (fast_boxes if quality == "fast" else accurate_boxes)(engine, pictures)
    if not model:
        return list(map(partial(bodies_in_boxes, engine), pictures, boxes, wanted))
    people = [
        [(picture, person) for person in found[:most]]
        for picture, found, most in zip(pictures, boxes, wanted, strict=True)
    ]
    return [largest_first(bodies) for bodies in pooled(model.locate, people)]


def pose_model(worker: Worker, models: ModelIds) -> TopDownModel | None:
    """None for the built-in networks."""
    if POSE_KIND not in models:
        return None
    return served(worker.settings, models, POSE_KIND, TopDownModel, worker.engine)


def joints_asked_for(body: Figure, options: PoseOptions) -> Keypoints:
    return body.keypoints.to(SKELETONS[options.skeleton]) if options.skeleton else body.keypoints


def describe_person(body: Figure, posture: Prediction | None, options: PoseOptions) -> Person:
    angles = joint_angles(body.keypoints).round(1).tolist()
    joints = joints_asked_for(body, options)
    return Person(
        box=box_result(body.box),
        score=round(body.score, 4),
        skeleton=joints.skeleton.name,
        keypoints=keypoint_results(joints),
        angles=dict(zip(ANGLE_NAMES, angles, strict=True)),
        posture=posture,
    )
