"""dlib's face ResNet as ONNX, built from its file of weights without dlib."""

import math
from pathlib import Path

import numpy as np

from kinesia.formats.keypoints import Floats
from kinesia_workers.runtime.onnx_graphs import OnnxGraph

_MEAN_COLOUR = np.array([122.782, 117.001, 104.298], np.float32)
# The channels and the blocks of each group. Every group but the first begins by halving the map.
_GROUPS = ((32, 3), (64, 4), (128, 3), (256, 3), (256, 1))


class _Weights:
    """The layers' parameters, which the file holds from the input to the output."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def next(self, marker: bytes, skip: int = 0) -> Floats:
        """The next layer of a kind. `skip` counts the integers between its marker and tensor."""
        self._at = self._data.index(marker, self._at) + len(marker)
        shape = [self._integer() for _ in range(skip + 5)][-4:]  # a version comes first
        values = np.frombuffer(self._data, "<f4", math.prod(shape), self._at)
        self._at += values.nbytes
        return values

    def _integer(self) -> int:
        start = self._at + 1
        self._at = start + self._data[self._at]
        return int.from_bytes(self._data[start : self._at], "little")

    def convolution(self, channels: int, kernel: int) -> tuple[Floats, Floats]:
        """Its weights and bias, with the affine layer that follows folded in."""
        values = self.next(b"con_4")
        scale, shift = self.next(b"affine_").reshape(2, channels)
        weights = values[:-channels].reshape(channels, -1, kernel, kernel)
        return weights * scale[:, None, None, None], values[-channels:] * scale + shift


def _pad(graph: OnnxGraph, maps: str, channels: int = 0, cells: int = 0) -> str:
    ends = np.array([0, 0, 0, 0, 0, channels, cells, cells], np.int64)
    return graph.node("Pad", maps, ends) if channels or cells else maps


def to_onnx(path: Path) -> bytes:
    """The graph takes (batch, 150, 150, 3) RGB, less 128 and over 256, and gives 128 numbers."""
    weights, graph = _Weights(path.read_bytes()), OnnxGraph("dlib_face_resnet")
    kernels, bias = weights.convolution(32, 7)
    # The first convolution is unpadded, so its bias can take the rest of the mean colour.
    bias += kernels.sum(axis=(2, 3)) @ (128 - _MEAN_COLOUR) / 256
    maps = graph.node("Transpose", graph.input("image", ["batch", 150, 150, 3]), perm=[0, 3, 1, 2])
    maps = graph.node("Relu", graph.node("Conv", maps, kernels, bias, strides=[2, 2]))
    maps = graph.node("MaxPool", maps, kernel_shape=[3, 3], strides=[2, 2])
    side, width = 35, 32
    for group, (channels, blocks) in enumerate(_GROUPS):
        for block in range(blocks):
            skip, missing_cells, first = maps, 0, {"pads": [1] * 4}
            if group and not block:
                skip = graph.node("AveragePool", maps, kernel_shape=[2, 2], strides=[2, 2])
                skip = _pad(graph, skip, channels=channels - width)
                missing_cells, first = 1 - side % 2, {"strides": [2, 2]}
                side, width = side // 2, channels
            maps = graph.node("Conv", maps, *weights.convolution(channels, 3), **first)
            maps = graph.node("Relu", maps)
            maps = graph.node("Conv", maps, *weights.convolution(channels, 3), pads=[1] * 4)
            maps = graph.node(
                "Relu", graph.node("Add", _pad(graph, maps, cells=missing_cells), skip)
            )
    features = graph.node("ReduceMean", maps, axes=[2, 3], keepdims=0)
    embedding = graph.node("MatMul", features, weights.next(b"fc_2", skip=2).reshape(256, 128))
    graph.output("embedding", embedding, ["batch", 128])
    return bytes(graph.model.SerializeToString())
