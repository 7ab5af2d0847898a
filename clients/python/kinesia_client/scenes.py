"""What joins the capabilities in one image."""

from typing import Unpack

from kinesia_client.images import ImageInput, image_bytes
from kinesia_client.pose import PoseOptions
from kinesia_client.transport import Calls


class SceneCalls(Calls):
    def overlay(self, image: ImageInput, **options: Unpack[PoseOptions]) -> bytes:
        """The image with the results drawn on it, as a JPEG."""
        return self._transport.send(
            "POST", "/v1/overlay", options, content=image_bytes(image)
        ).content
