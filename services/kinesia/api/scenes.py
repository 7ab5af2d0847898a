from kinesia.api.adapter.bodies import Image
from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.api.models import choose_models
from kinesia.contracts.operation import Reply
from kinesia.contracts.pose import PoseOptions, PoseRequest
from kinesia.contracts.pose_models import POSE_KIND
from kinesia.contracts.scenes import ACCURATE_OVERLAY, OVERLAY

resource = Resource("scenes")


@resource.post("/v1/overlay", media="image/jpeg")
def draw_overlay(image: Image, query: PoseOptions) -> Reply[bytes]:
    """Get the image back, upright, with the results drawn on it."""
    request = PoseRequest(image, query, choose_models(query.model, POSE_KIND))
    operation = OVERLAY if query.quality == "fast" else ACCURATE_OVERLAY
    return service().dispatcher.call(operation, request)
