from kinesia.api.adapter.bodies import Image
from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.contracts.operation import Reply
from kinesia.contracts.pose import POSE, PoseOptions, PoseRequest, PoseResult

resource = Resource("pose")


@resource.post("/v1/pose")
def estimate_pose(image: Image, query: PoseOptions) -> Reply[PoseResult]:
    """Find everyone in an image, with their joints and joint angles."""
    return service().dispatcher.call(POSE, PoseRequest(image, query))
