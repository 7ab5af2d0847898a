"""The people in pictures, as the options ask for them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice

from kinesia.contracts.models import ModelIds
from kinesia.contracts.pose import Person, PoseOptions, Quality
from kinesia.contracts.pose_models import POSE_KIND
from kinesia.formats.angles import ANGLE_NAMES, joint_angles
from kinesia.formats.bundles import Bundle
from kinesia.formats.keypoints import Keypoints
from kinesia.formats.skeletons import SKELETONS
from kinesia_workers.models.served import served
from kinesia_workers.perception.bodies.accurate import bodies_in_boxes
from kinesia_workers.perception.bodies.boxes import accurate_boxes, fast_boxes
from kinesia_workers.perception.bodies.search import find_bodies
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.results import box_result, keypoint_results
from kinesia_workers.pose.top_down import TopDownModel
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
    alike: dict[tuple[Quality, str | None], list[int]] = defaultdict(list)
    for row, (asked, ids) in enumerate(zip(options, models, strict=True)):
        alike[asked.quality, ids.get(POSE_KIND)].append(row)
    found: list[list[Figure]] = [[] for _ in pictures]
    for (quality, _), rows in alike.items():
        model = pose_model(worker, models[rows[0]])
        wanted = [options[row].max_people for row in rows]
        group = locate_people(worker, [pictures[row] for row in rows], wanted, quality, model)
        for row, bodies in zip(rows, group, strict=True):
            found[row] = list(map(_sides_swapped, bodies)) if options[row].mirrored else bodies
    return found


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
    bodies = iter(model.locate([person for group in people for person in group]))
    return [sorted(islice(bodies, len(group)), key=lambda body: -body.box.area) for group in people]


def pose_model(worker: Worker, models: ModelIds) -> TopDownModel | None:
    """None for the built-in networks."""
    if POSE_KIND not in models:
        return None
    return served(worker.settings, models, POSE_KIND, _builder(worker))


def joints_asked_for(body: Figure, options: PoseOptions) -> Keypoints:
    return body.keypoints.to(SKELETONS[options.skeleton]) if options.skeleton else body.keypoints


def describe_person(body: Figure, options: PoseOptions) -> Person:
    angles = joint_angles(body.keypoints).round(1).tolist()
    joints = joints_asked_for(body, options)
    return Person(
        box=box_result(body.box),
        score=round(body.score, 4),
        skeleton=joints.skeleton.name,
        keypoints=keypoint_results(joints),
        angles=dict(zip(ANGLE_NAMES, angles, strict=True)),
    )


def _sides_swapped(body: Figure) -> Figure:
    return replace(body, keypoints=body.keypoints.sides_swapped())


@cache
def _builder(worker: Worker) -> Callable[[Bundle], TopDownModel]:
    return partial(TopDownModel, worker.engine)
