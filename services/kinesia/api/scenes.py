from kinesia.api.adapter.bodies import Image
from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.contracts.operation import Reply
from kinesia.contracts.pose import PoseOptions, PoseRequest
from kinesia.contracts.scenes import OVERLAY

resource = Resource("scenes")


@resource.post("/v1/overlay", media="image/jpeg")
def draw_overlay(image: Image, query: PoseOptions) -> Reply[bytes]:
    """Get the image back, upright, with the results drawn on it."""
    return service().dispatcher.call(OVERLAY, PoseRequest(image, query))
