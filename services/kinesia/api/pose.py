from kinesia.api.adapter.bodies import Image
from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.api.models import choose_models
from kinesia.contracts.common import Page
from kinesia.contracts.operation import Reply
from kinesia.contracts.pose import POSE, Layout, PoseOptions, PoseRequest, PoseResult
from kinesia.contracts.pose_models import POSE_KIND
from kinesia.contracts.postures import POSTURES
from kinesia.formats.skeletons import SKELETONS

resource = Resource("pose", "infer")


@resource.post("/v1/pose")
def estimate_pose(image: Image, query: PoseOptions) -> Reply[PoseResult]:
    """Find everyone in an image, with their joints, joint angles and posture."""
    models = choose_models(query.model, POSE_KIND, POSTURES.name)
    operation = POSE.on(query.preset.queue)
    return service().dispatcher.call(operation, PoseRequest(image, query, models))


@resource.get("/v1/skeletons", scopes=("infer", "map"))
def list_skeletons() -> Page[Layout]:
    """List the layouts of joints, with the bones by which to draw them."""
    layouts = SKELETONS.values()
    return Page([Layout(s.name, [*s.joints], [[*bone] for bone in s.bones]) for s in layouts])
