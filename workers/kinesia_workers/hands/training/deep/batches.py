"""Hand crops with the paper's seven augmentations, made on the training device."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kinesia.formats.keypoints import Floats
from kinesia_workers.training.deep.images import (
    ImageBank,
    blur,
    chosen,
    crop,
    sharpen,
    shift_saturation,
    shift_value,
    uniform,
    window,
)

if TYPE_CHECKING:
    from kinesia.contracts.deep_training import HandAugmentations

_DEGREES = 40
_LEVELS = 50  # of brightness and saturation, out of 255
_ZOOM = 0.2
_SHIFT = 50 / 256  # the paper's 50 pixels, of half its 512-pixel photos
_SHARPNESS = 3


class HandBatches:
    """`crops` is (N, size, size, 3), with a fourth channel where masks are needed.

    Only the `unsided` classes are ever flipped: a mirror would give the others a wrong label.
    """

    def __init__(
        self,
        crops: NDArray[np.uint8],
        labels: Sequence[str],
        classes: Sequence[str],
        unsided: Collection[str],
        augment: HandAugmentations | None,
        device: str,
    ) -> None:
        self.size = crops.shape[1]
        self.classes = classes
        # A test example may be of a class that is not learnt.
        position = {name: at for at, name in enumerate(classes)}
        self.targets = torch.tensor([position.get(label, -1) for label in labels], device=device)
        self._augment = augment
        self._crops = ImageBank(crops, device)
        self._may_flip = torch.tensor([label in unsided for label in labels], device=device)

    def __call__(self, rows: Tensor, learning: bool) -> tuple[Tensor, Tensor]:
        """Images, and their masks from 0 to 1."""
        crops = self._crops[rows]
        augment = self._augment if learning else None
        if augment:
            crops = _moved(crops, augment, self._may_flip[rows])
        images, masks = crops[:, :3], crops[:, 3:] / 255
        return _retouched(images, augment) if augment else images, masks

    @torch.no_grad()
    def predict(self, network: nn.Module, rows: Tensor) -> Floats:
        batches = rows.to(self.targets.device).split(16)
        return torch.cat([network(self(batch, False)[0]) for batch in batches]).cpu().numpy()


def _moved(crops: Tensor, chances: HandAugmentations, may_flip: Tensor) -> Tensor:
    cropped = chosen(crops, chances.crop)
    windows = window(
        uniform(crops, _SHIFT, 2) * cropped[:, None],
        1 - _ZOOM * cropped,
        uniform(crops, _DEGREES) * chosen(crops, chances.rotation),
        chosen(crops, chances.flip) & may_flip,
    )
    return crop(crops, windows, crops.shape[-1])


def _retouched(images: Tensor, chances: HandAugmentations) -> Tensor:
    brighter = uniform(images, _LEVELS) * chosen(images, chances.brightness)
    richer = uniform(images, _LEVELS) * chosen(images, chances.saturation)
    radii = torch.randint(1, 4, [len(images)], device=images.device) * chosen(images, chances.blur)
    images = shift_saturation(shift_value(images, brighter), richer)
    images = sharpen(images, _SHARPNESS * chosen(images, chances.sharpen))
    return blur(images, 2 * radii + 1)
