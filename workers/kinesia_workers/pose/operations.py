"""What the workers do for `/v1/pose` before they take a request. `scenes.poses` answers it."""

from kinesia_workers.runtime.networks.body import POSE_DETECTOR, POSE_LANDMARKS
from kinesia_workers.runtime.worker import Worker, on_start


@on_start("infer")
def load_networks(worker: Worker) -> None:
    worker.engine.network(POSE_DETECTOR)
    worker.engine.network(POSE_LANDMARKS)
