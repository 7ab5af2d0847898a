from kinesia.api.adapter.bodies import Image
from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.api.models import choose_models
from kinesia.contracts.operation import Reply
from kinesia.contracts.scenes import (
    ACCURATE_ANALYZE,
    ACCURATE_OVERLAY,
    ANALYZE,
    OVERLAY,
    SCENE_KINDS,
    Analysis,
    SceneOptions,
    SceneRequest,
)

resource = Resource("scenes")


@resource.post("/v1/analyze")
def analyze(image: Image, query: SceneOptions) -> Reply[Analysis]:
    """Find people and hands at once, with each hand tied to its person."""
    operation = ANALYZE if query.quality == "fast" else ACCURATE_ANALYZE
    return service().dispatcher.call(operation, _request(image, query))


@resource.post("/v1/overlay", media="image/jpeg")
def draw_overlay(image: Image, query: SceneOptions) -> Reply[bytes]:
    """Get the image back, upright, with what `/v1/analyze` finds drawn on it."""
    operation = OVERLAY if query.quality == "fast" else ACCURATE_OVERLAY
    return service().dispatcher.call(operation, _request(image, query))


def _request(image: bytes, query: SceneOptions) -> SceneRequest:
    return SceneRequest(image, query, choose_models(query.model, *SCENE_KINDS))
