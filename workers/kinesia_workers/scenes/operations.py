"""What the workers do for `/v1/pose`, `/v1/analyze` and `/v1/overlay`."""

from kinesia.contracts.pose import ACCURATE_POSE, POSE
from kinesia.contracts.scenes import (
    ACCURATE_ANALYZE,
    ACCURATE_OVERLAY,
    ANALYZE,
    OVERLAY,
    Analysis,
    SceneRequest,
)
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.runtime.worker import Worker, handles, handles_each
from kinesia_workers.scenes.poses import estimate_poses
from kinesia_workers.scenes.scene import Scene, describe_scene, draw_scene, find_figures

handles(POSE)(estimate_poses)
handles(ACCURATE_POSE)(estimate_poses)


@handles(ANALYZE)
@handles(ACCURATE_ANALYZE)
def analyze(worker: Worker, requests: list[SceneRequest]) -> list[Analysis]:
    return [describe_scene(worker, scene) for scene in _scenes(worker, requests)]


@handles_each(OVERLAY)
@handles_each(ACCURATE_OVERLAY)
def draw_overlay(worker: Worker, request: SceneRequest) -> bytes:
    [scene] = _scenes(worker, [request])
    return draw_scene(scene, describe_scene(worker, scene)).jpeg()


def _scenes(worker: Worker, requests: list[SceneRequest]) -> list[Scene]:
    limit = worker.settings.max_image_pixels
    scenes = [Scene(Picture.decode(r.image, limit), r.options, r.models) for r in requests]
    find_figures(worker, scenes)
    return scenes
