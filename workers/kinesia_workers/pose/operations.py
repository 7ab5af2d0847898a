"""What the workers do for `/v1/pose`."""

from kinesia.contracts.pose import POSE, PoseRequest, PoseResult
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.results import image_size
from kinesia_workers.pose.people import describe_person, find_people
from kinesia_workers.runtime.networks.body import POSE_DETECTOR, POSE_LANDMARKS
from kinesia_workers.runtime.worker import Worker, handles, on_start


@on_start("infer")
def load_networks(worker: Worker) -> None:
    worker.engine.network(POSE_DETECTOR)
    worker.engine.network(POSE_LANDMARKS)


@handles(POSE)
def estimate_poses(worker: Worker, requests: list[PoseRequest]) -> list[PoseResult]:
    limit = worker.settings.max_image_pixels
    pictures = [Picture.decode(request.image, limit) for request in requests]
    options = [request.options for request in requests]
    found = find_people(worker, pictures, options)
    return [
        PoseResult(image_size(picture), [describe_person(body, asked) for body in bodies])
        for picture, asked, bodies in zip(pictures, options, found, strict=True)
    ]
