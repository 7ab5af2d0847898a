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
from kinesia.stores.identities import IdentityStore
from kinesia_workers.faces.recognition import recognise
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.runtime.worker import Worker, handles, handles_each
from kinesia_workers.scenes import places, streams  # noqa: F401 (they register their own handlers)
from kinesia_workers.scenes.poses import estimate_poses
from kinesia_workers.scenes.scene import Scene, describe_scene, draw_scene, find_figures
from kinesia_workers.scenes.strangers import strangers_in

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
    analysis = describe_scene(worker, scene)
    IdentityStore(worker.settings).name_faces(analysis.faces)
    blurred = strangers_in(worker, scene, request.gallery_revision) if request.blur else []
    return draw_scene(scene, analysis, blurred).jpeg()


def _scenes(worker: Worker, requests: list[SceneRequest]) -> list[Scene]:
    limit = worker.settings.max_image_pixels
    scenes = [Scene(Picture.decode(r.image, limit), r.options, r.models) for r in requests]
    find_figures(worker, scenes)
    for scene, request in zip(scenes, requests, strict=True):
        faces = [(scene.picture, face) for face in scene.faces]
        scene.matches = recognise(worker, faces, request.gallery_revision)
    return scenes
