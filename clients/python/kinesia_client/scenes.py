"""What joins the capabilities in one image."""

from collections.abc import Iterable
from typing import Unpack

from kinesia_client.images import ImageInput, image_bytes
from kinesia_client.pose import PoseOptions
from kinesia_client.transport import Calls
from kinesia_client.types import Analysis, Part


class SceneOptions(PoseOptions, total=False):
    include: Part | Iterable[Part]
    max_hands: int
    max_faces: int


class SceneCalls(Calls):
    def analyze(self, image: ImageInput, **options: Unpack[SceneOptions]) -> Analysis:
        """The people, hands and faces in an image, each hand and face tied to its person."""
        return self._transport.post_image(Analysis, "/v1/analyze", image, options)

    def overlay(
        self,
        image: ImageInput,
        *,
        blur: bool = False,
        draw: bool = True,
        **options: Unpack[SceneOptions],
    ) -> bytes:
        """The image with what `analyze` finds drawn on it, as a JPEG.

        `blur` hides the face of everyone who is not recognised, and `draw=False` leaves out the
        skeletons, boxes and labels.
        """
        return self._transport.send(
            "POST",
            "/v1/overlay",
            {**options, "blur": blur, "draw": draw},
            content=image_bytes(image),
        )
