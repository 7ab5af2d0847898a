"""What the workers do for `/v1/pose` and `/v1/overlay`."""

from kinesia.contracts.pose import POSE, PoseRequest
from kinesia.contracts.scenes import OVERLAY
from kinesia.formats.skeletons import SKELETONS
from kinesia_workers.perception.drawing import Canvas
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.pose.people import find_people
from kinesia_workers.runtime.worker import Worker, handles, handles_each
from kinesia_workers.scenes.poses import estimate_poses

handles(POSE)(estimate_poses)


@handles_each(OVERLAY)
def draw_overlay(worker: Worker, request: PoseRequest) -> bytes:
    picture = Picture.decode(request.image, worker.settings.max_image_pixels)
    [bodies] = find_people(worker, [picture], [request.options])
    canvas = Canvas(picture)
    for body in bodies:
        canvas.box(body.box)
        canvas.skeleton(body.keypoints.to(SKELETONS[request.options.skeleton]), body.box)
    return canvas.jpeg()
