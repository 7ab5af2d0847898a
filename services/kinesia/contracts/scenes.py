"""What joins the capabilities in one image."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from kinesia.contracts.common import ImageSize
from kinesia.contracts.hands import HANDS, Hand, MaxHands
from kinesia.contracts.models import ModelIds
from kinesia.contracts.operation import Operation
from kinesia.contracts.pose import Person, PoseOptions
from kinesia.contracts.pose_models import POSE_KIND
from kinesia.contracts.postures import POSTURES

Part = Literal["pose", "hands"]

# The kinds of model that a scene's `model` may name.
SCENE_KINDS = (POSE_KIND, POSTURES.name, HANDS.name)


class SceneOptions(PoseOptions, kw_only=True):
    include: Annotated[
        list[Part], Meta(description="What to look for. Repeat it, or put commas between.")
    ] = field(default_factory=lambda: ["pose", "hands"])
    max_hands: MaxHands = 20


class Analysis(Struct):
    """What an image shows. Each list is largest first, and is empty unless it was included."""

    image: ImageSize
    people: list[Person]
    hands: list[Hand]


class SceneRequest(Struct):
    image: bytes
    options: SceneOptions
    models: ModelIds


ANALYZE = Operation("analyze", "infer", SceneRequest, Analysis)
ACCURATE_ANALYZE = Operation("accurate-analyze", "slow", SceneRequest, Analysis)
OVERLAY = Operation("overlay", "infer", SceneRequest, bytes)
ACCURATE_OVERLAY = Operation("accurate-overlay", "slow", SceneRequest, bytes)
