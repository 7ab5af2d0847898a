from kinesia.api.adapter.bodies import Image
from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.api.models import choose_models
from kinesia.contracts.hands import FIND_HANDS, HANDS, HandsOptions, HandsRequest, HandsResult
from kinesia.contracts.operation import Reply

resource = Resource("hands", "infer")


@resource.post("/v1/hands")
def find_hands(image: Image, query: HandsOptions) -> Reply[HandsResult]:
    """Find every hand in an image, with its side, joints and gesture."""
    models = choose_models(query.model, HANDS.name)
    return service().dispatcher.call(FIND_HANDS, HandsRequest(image, query, models))
