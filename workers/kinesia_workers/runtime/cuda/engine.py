"""The GPU engine: torch, in batches, in half precision, as CUDA graphs."""

import logging
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from kinesia.formats.keypoints import Floats
from kinesia_workers.runtime.cache import NetworkCache
from kinesia_workers.runtime.cpu import CpuEngine
from kinesia_workers.runtime.cuda.kernels import UnsupportedError
from kinesia_workers.runtime.cuda.lowering import Program
from kinesia_workers.runtime.cuda.replay import Replay
from kinesia_workers.runtime.engine import Network, Pixels, Precision
from kinesia_workers.runtime.specs import ModelSpec

logger = logging.getLogger(__name__)

# A batch is filled up to one of these sizes, since each needs a CUDA graph of its own.
_BATCH_SIZES = (1, 2, 4, 8, 16, 32)
# Large images go fewer at a time, which bounds the memory that a network takes.
_MAX_BATCH_BYTES = 32 * 256 * 256 * 3
# The most that an output may typically differ from the CPU's, as a share of its usual size.
_TOLERANCE = 0.02


class TorchNetwork:
    def __init__(self, program: Program, device: torch.device) -> None:
        self.image_shape = program.image_shape
        self._function = torch.vmap(program)
        self._device = device
        fitting = _MAX_BATCH_BYTES // math.prod(self.image_shape)
        self._sizes = [size for size in _BATCH_SIZES if size <= max(fitting, 1)]
        self._replays: dict[int, Replay] = {}

    def __call__(self, images: Sequence[Pixels]) -> list[Floats]:
        most = self._sizes[-1]
        parts = [self._run(images[first : first + most]) for first in range(0, len(images), most)]
        return parts[0] if len(parts) == 1 else list(map(np.concatenate, zip(*parts, strict=True)))

    def _run(self, images: Sequence[Pixels]) -> list[Floats]:
        if self._device.type == "cpu":
            return [output.numpy() for output in self._function(torch.tensor(np.stack(images)))]
        size = next(size for size in self._sizes if size >= len(images))
        if size not in self._replays:
            sibling = next(iter(self._replays.values()), None)
            self._replays[size] = Replay(self._function, (size, *self.image_shape), sibling)
        return self._replays[size](images)


class CudaEngine:
    """With `device="cpu"` it runs the same torch calls, so they can be checked with no GPU."""

    batch_size = _BATCH_SIZES[-1]

    def __init__(
        self, cache: NetworkCache, precision: Precision = "auto", device: str = "cuda"
    ) -> None:
        self._cpu = CpuEngine(cache, precision="f32")
        self._device = torch.device(device)
        self._half = precision != "f32"
        self._networks: dict[ModelSpec, Network] = {}
        torch.backends.cudnn.allow_tf32 = False  # TF32 rounds as coarsely as 16 bits do

    def has(self, spec: ModelSpec) -> bool:
        return self._cpu.has(spec)

    def weights(self, spec: ModelSpec) -> Path:
        return self._cpu.weights(spec)

    def network(self, spec: ModelSpec) -> Network:
        if spec not in self._networks:
            on_gpu = self._on_gpu(spec.name, self._cpu.read(spec), self._half and spec.half)
            self._networks[spec] = on_gpu or self._cpu.network(spec)
        return self._networks[spec]

    def load(self, onnx: bytes) -> Network:
        """No test has seen a user's network, so it must first agree with the CPU engine."""
        on_cpu = self._cpu.load(onnx)
        model = self._cpu.read_onnx(onnx)
        return self._on_gpu("A trained network", model, self._half, on_cpu) or on_cpu

    def _on_gpu(
        self, name: str, model: Any, try_half: bool, reference: Network | None = None
    ) -> Network | None:
        try:
            for half in dict.fromkeys([try_half, False]):
                network = TorchNetwork(Program(model, self._device, half=half), self._device)
                noise = np.random.default_rng(0).integers(256, size=network.image_shape, dtype="u1")
                outputs = network([noise])
                if reference is None or all(map(_agree, outputs, reference([noise]))):
                    return network
                logger.info("%s differs from the CPU's in %d bits", name, 16 if half else 32)
            raise UnsupportedError("its results differ from the CPU's")
        except Exception as error:  # torch refuses shapes and types in many ways
            logger.warning("%s stays on the CPU: %s", name, error)
            return None


def _agree(output: Floats, expected: Floats) -> bool:
    """By the median, because rounding may tip an ArgMax either way."""
    if output.shape != expected.shape or (np.isfinite(output) != np.isfinite(expected)).any():
        return False
    return bool(np.nanmedian(abs(output - expected)) <= _TOLERANCE * np.nanmean(abs(expected)))
