"""Running a batch as one CUDA graph, in place of hundreds of calls from Python."""

import logging
import os
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from kinesia.formats.keypoints import Floats
from kinesia_workers.runtime.engine import Pixels

logger = logging.getLogger(__name__)

BatchFunction = Callable[[Tensor], list[Tensor]]


class Replay:
    """A function, recorded for one shape of batch. It also takes fewer images than that."""

    def __init__(
        self, function: BatchFunction, shape: tuple[int, ...], sibling: "Replay | None"
    ) -> None:
        """It works in the memory of `sibling`, so the two must never run at once."""
        self._staged = torch.zeros(shape, dtype=torch.uint8, pin_memory=True)
        self._images = self._staged.cuda()
        function(self._images)  # cuDNN chooses its kernels, which it cannot do while recorded
        self._graph: torch.cuda.CUDAGraph = torch.cuda.CUDAGraph()
        pool = sibling._graph.pool() if sibling else None
        with torch.cuda.graph(self._graph, pool, capture_error_mode="thread_local"):
            self._outputs = [output.contiguous() for output in function(self._images)]
        # A blocking wait leaves the core to the workers that have images to decode.
        self._done = torch.cuda.Event(blocking=True)

    def __call__(self, images: Sequence[Pixels]) -> list[Floats]:
        count = len(images)
        np.stack(images, out=self._staged.numpy()[:count])
        try:
            self._images[:count].copy_(self._staged[:count], non_blocking=True)
            self._graph.replay()
            # These land in pinned memory of their own, which the caller's arrays keep alive.
            outputs = [output[:count].to("cpu", non_blocking=True) for output in self._outputs]
            self._done.record()
            self._done.synchronize()
        except torch.AcceleratorError:
            logger.exception("The GPU failed. CUDA recovers only in a new process, so this ends")
            os._exit(1)
        return [output.numpy() for output in outputs]
