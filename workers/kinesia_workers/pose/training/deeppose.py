"""DeepPose: AlexNet regresses every joint, then a small network corrects each from close up."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

from kinesia_workers.pose.training.batches import PoseBatches, labelled_mean, to_pixels
from kinesia_workers.training.deep.layers import Standardise, convolution, dense
from kinesia_workers.training.deep.loop import Trainer

if TYPE_CHECKING:
    from kinesia.contracts.deep_training import DeepPoseOptions, RefinerOptions

INPUT_SIZE = 227
_PATCH_SIZE = 64


class AlexNet(nn.Sequential):
    """From crops to joints between -1 and 1."""

    def __init__(self, joints: int) -> None:
        super().__init__(
            Standardise(),
            convolution(3, 64, size=11, stride=4),
            nn.MaxPool2d(3, 2),
            convolution(64, 192, size=5),
            nn.MaxPool2d(3, 2),
            convolution(192, 384),
            convolution(384, 256),
            convolution(256, 256),
            nn.MaxPool2d(3, 2),
            dense(256 * 6 * 6, 4096, 4096, 2 * joints, dropout=0.5),
            nn.Unflatten(1, (joints, 2)),
        )


class Refiner(nn.Module):
    """Moves each estimate by what it sees in a window around it.

    One network serves all joints, so that each learns from the others' examples. It is told which
    joint is meant and where the rest lie, since an elbow's window often shows another elbow too.
    """

    patch: Tensor

    def __init__(self, joints: int, window: float) -> None:
        super().__init__()
        self.window = window
        steps = (torch.arange(_PATCH_SIZE) + 0.5) * 2 / _PATCH_SIZE - 1
        patch = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), dim=-1)
        self.register_buffer("patch", patch * window, persistent=False)
        self.standardise = Standardise()
        self.near = nn.Sequential(
            convolution(3, 24, stride=2), convolution(24, 48, stride=2), convolution(48, 48)
        )
        self.identity = nn.Parameter(0.5 * torch.randn(joints, 64))
        self.pose = nn.Linear(2 * joints, 64)
        self.hint = nn.Sequential(nn.ReLU(), nn.Linear(64, 2 * 96))
        self.down = convolution(48, 96, stride=2)
        self.far = nn.Sequential(
            convolution(96, 96),
            convolution(96, 96),
            convolution(96, 128, stride=2),
            dense(128 * 4 * 4, 256, 256, 2, dropout=0),
        )

    def forward(self, images: Tensor, estimates: Tensor) -> Tensor:
        count, joints, _ = estimates.shape
        # All of an image's windows are sampled at once, as one tall strip.
        grid = (estimates[:, :, None, None] + self.patch).flatten(1, 2)
        strip = F.grid_sample(self.standardise(images), grid, align_corners=False)
        patches = strip.unflatten(2, (joints, _PATCH_SIZE)).transpose(1, 2).flatten(0, 1)
        others = (estimates[:, None] - estimates[:, :, None]).flatten(2)
        hints = self.hint(self.identity + self.pose(others / self.window))
        gain, bias = hints.flatten(0, 1)[..., None, None].chunk(2, dim=1)
        moves: Tensor = self.far(self.down(self.near(patches)) * (1 + gain) + bias)
        return estimates + moves.view(count, joints, 2) * self.window


class DeepPose(nn.Module):
    """From crops to joints in their pixels, through one stage or both."""

    def __init__(self, first: AlexNet, second: Refiner | None = None) -> None:
        super().__init__()
        self.first, self.second = first, second

    def forward(self, images: Tensor) -> Tensor:
        joints = self.first(images)
        return to_pixels(self.second(images, joints) if self.second else joints, INPUT_SIZE)


def train(trainer: Trainer, batches: PoseBatches, options: DeepPoseOptions) -> DeepPose:
    first = AlexNet(batches.joints)

    def squared_error(rows: Tensor, learning: bool) -> Tensor:
        crops, points = batches(rows, learning)
        errors = (first(crops) - points.nan_to_num()) * (INPUT_SIZE / 2)
        return labelled_mean(errors.square().mean(dim=-1), points[..., 0].isfinite())

    trainer.fit("first_stage", first, squared_error, options)
    refining = options.second_stage
    second = _train_refiner(trainer, batches, first, refining) if refining else None
    return DeepPose(first, second).eval()


def _train_refiner(
    trainer: Trainer, batches: PoseBatches, first: AlexNet, options: RefinerOptions
) -> Refiner:
    second = Refiner(batches.joints, options.window)

    def distance(rows: Tensor, learning: bool) -> Tensor:
        crops, points = batches(rows, learning)
        with torch.no_grad():
            estimates = first(crops).float()
        if learning:  # the first stage errs less on its own training data than it will in use
            estimates += torch.randn_like(estimates) * 2 * options.noise
        errors = (second(crops, estimates) - points.nan_to_num()) * (INPUT_SIZE / 2)
        return labelled_mean(errors.norm(dim=-1), points[..., 0].isfinite())

    trainer.fit("second_stage", second, distance, options)
    return second
