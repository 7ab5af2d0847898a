"""What the workers do for `/v1/pose` and `/v1/overlay`."""

from kinesia.contracts.pose import ACCURATE_POSE, POSE, PoseRequest
from kinesia.contracts.scenes import ACCURATE_OVERLAY, OVERLAY
from kinesia_workers.perception.drawing import Canvas
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.pose.people import find_people, joints_asked_for
from kinesia_workers.runtime.worker import Worker, handles, handles_each
from kinesia_workers.scenes.poses import estimate_poses

handles(POSE)(estimate_poses)
handles(ACCURATE_POSE)(estimate_poses)


@handles_each(OVERLAY)
@handles_each(ACCURATE_OVERLAY)
def draw_overlay(worker: Worker, request: PoseRequest) -> bytes:
    picture = Picture.decode(request.image, worker.settings.max_image_pixels)
    [bodies] = find_people(worker, [picture], [request.options], [request.models])
    canvas = Canvas(picture)
    for body in bodies:
        canvas.box(body.box)
        canvas.skeleton(joints_asked_for(body, request.options), body.box)
    return canvas.jpeg()
