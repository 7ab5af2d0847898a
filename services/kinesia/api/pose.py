from kinesia.api.adapter.bodies import Image
from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.api.models import choose_models
from kinesia.contracts.operation import Reply
from kinesia.contracts.pose import ACCURATE_POSE, POSE, PoseOptions, PoseRequest, PoseResult
from kinesia.contracts.pose_models import POSE_KIND
from kinesia.contracts.postures import POSTURES

resource = Resource("pose", "infer")


@resource.post("/v1/pose")
def estimate_pose(image: Image, query: PoseOptions) -> Reply[PoseResult]:
    """Find everyone in an image, with their joints, joint angles and posture."""
    models = choose_models(query.model, POSE_KIND, POSTURES.name)
    operation = POSE if query.quality == "fast" else ACCURATE_POSE
    return service().dispatcher.call(operation, PoseRequest(image, query, models))
