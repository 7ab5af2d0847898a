from kinesia.api.adapter.bodies import Image
from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.api.models import choose_models
from kinesia.contracts.operation import Reply
from kinesia.contracts.pose import POSE, PoseOptions, PoseRequest, PoseResult
from kinesia.contracts.postures import POSTURES

resource = Resource("pose")


@resource.post("/v1/pose")
def estimate_pose(image: Image, query: PoseOptions) -> Reply[PoseResult]:
    """Find everyone in an image, with their joints, joint angles and posture."""
    models = choose_models(query.model, POSTURES.name)
    return service().dispatcher.call(POSE, PoseRequest(image, query, models))
