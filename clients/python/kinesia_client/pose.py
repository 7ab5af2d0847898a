"""Body pose."""

from typing import TypedDict, Unpack

from kinesia_client.images import ImageInput
from kinesia_client.references import ModelsInput
from kinesia_client.transport import Calls
from kinesia_client.types import BodyLayout, Layout, Page, PoseResult, Quality


class PeopleOptions(TypedDict, total=False):
    quality: Quality
    max_people: int
    min_score: float
    min_height: float


class PoseOptions(PeopleOptions, total=False):
    skeleton: BodyLayout
    mirrored: bool
    model: ModelsInput


class PoseCalls(Calls):
    def pose(self, image: ImageInput, **options: Unpack[PoseOptions]) -> PoseResult:
        """Everyone in an image, largest first, with their joints, joint angles and posture."""
        return self._transport.post_image(PoseResult, "/v1/pose", image, options)

    def skeletons(self) -> list[Layout]:
        """The layouts of joints, with the bones by which to draw them."""
        return self._transport.call(Page[Layout], "GET", "/v1/skeletons").items
