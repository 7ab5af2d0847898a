"""Pose and posture together."""

from collections.abc import Sequence

from kinesia.contracts.models import ModelIds
from kinesia.contracts.pose import Person, PoseOptions, PoseRequest, PoseResult
from kinesia_workers.perception.landmarks import Figure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.results import image_size
from kinesia_workers.pose.people import describe_person, find_people
from kinesia_workers.postures.classifier import posture_model
from kinesia_workers.runtime.worker import Worker


def estimate_poses(worker: Worker, requests: list[PoseRequest]) -> list[PoseResult]:
    limit = worker.settings.max_image_pixels
    pictures = [Picture.decode(request.image, limit) for request in requests]
    options, models = [asked.options for asked in requests], [asked.models for asked in requests]
    found = find_people(worker, pictures, options, models)
    return [
        PoseResult(
            image_size(picture), describe_people(worker, bodies, asked.options, asked.models)
        )
        for picture, asked, bodies in zip(pictures, requests, found, strict=True)
    ]


def describe_people(
    worker: Worker, bodies: Sequence[Figure], options: PoseOptions, models: ModelIds
) -> list[Person]:
    """Each body as the API gives it, with its posture."""
    people = [describe_person(body, options) for body in bodies]
    model = posture_model(worker.settings, models)
    for person, posture in zip(
        people, model.classify_each([b.keypoints for b in bodies]), strict=True
    ):
        person.posture = posture
    return people
