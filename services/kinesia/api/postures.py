from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.api.models import choose_models
from kinesia.contracts.keypoint_files import GivenPeople, KeypointFile
from kinesia.contracts.operation import Reply
from kinesia.contracts.postures import (
    BULK_POSTURE,
    POSTURE,
    POSTURES,
    PostureQuery,
    PostureRequest,
    PostureResult,
)
from kinesia.formats.keypoint_files import read_people

resource = Resource("posture", "infer")

_MOST_QUICK_PEOPLE = 3000


@resource.post("/v1/posture")
def classify_posture(body: KeypointFile | GivenPeople, query: PostureQuery) -> Reply[PostureResult]:
    """Name the posture of people whose joints are known, and measure their joint angles.

    An OpenPose, AlphaPose or COCO results file, or a reply of /v1/pose, can be sent as it is.
    """
    models = choose_models(query.model, POSTURES.name)
    people = read_people(body, query.skeleton)
    request = PostureRequest(people.points.tobytes(), people.scores.tobytes(), models)
    operation = POSTURE if len(people) <= _MOST_QUICK_PEOPLE else BULK_POSTURE
    return service().dispatcher.call(operation, request)
