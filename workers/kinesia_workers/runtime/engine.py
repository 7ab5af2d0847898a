"""What the pipelines ask of an engine, so that they are written once for the CPU and the GPU."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from kinesia.formats.keypoints import Floats
from kinesia_workers.runtime.specs import ModelSpec

Pixels = NDArray[np.uint8]
# `auto` rounds wherever that is quicker and safe; `no-bf16` too, but not to bfloat16; `f32` never.
Precision = Literal["auto", "no-bf16", "f32"]


class Network(Protocol):
    def __call__(self, images: Sequence[Pixels]) -> list[Floats]:
        """Each output, with one row for each of the images (at least one)."""


class Engine(Hashable, Protocol):
    # How many requests are worth running together.
    batch_size: int

    def has(self, spec: ModelSpec) -> bool:
        """Whether a pretrained network's weights are on this machine."""

    def weights(self, spec: ModelSpec) -> Path:
        """Their file."""

    def network(self, spec: ModelSpec) -> Network:
        """A pretrained network, loaded at its first use and kept."""

    def load(self, onnx: bytes) -> Network:
        """A trained network that takes `uint8` (batch, height, width, 3). The caller keeps it."""
