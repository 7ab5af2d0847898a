"""Hands and their gestures."""

from typing import TypedDict, Unpack

from kinesia_client.images import ImageInput
from kinesia_client.references import ModelsInput
from kinesia_client.transport import Calls
from kinesia_client.types import HandsResult


class HandsOptions(TypedDict, total=False):
    max_hands: int
    mirrored: bool
    model: ModelsInput


class HandCalls(Calls):
    def hands(self, image: ImageInput, **options: Unpack[HandsOptions]) -> HandsResult:
        """Every hand in an image, largest first, with its side, joints and gesture."""
        return self._transport.post_image(HandsResult, "/v1/hands", image, options)
