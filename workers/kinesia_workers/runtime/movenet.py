"""Google's MoveNet, rebuilt as ONNX from the weights of its TensorFlow.js release.

It is a MobileNetV2, a feature pyramid of three levels, and heads at a stride of 4. The release's
own decoding is left out, since it keeps at most six people.
"""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kinesia.formats.keypoints import Floats
from kinesia_workers.runtime.onnx_graphs import OnnxGraph

# MobileNetV2's stages: the number of blocks in each, and the stride of the first.
_STAGES = ((1, 1), (2, 2), (3, 2), (4, 2), (3, 1), (3, 2), (1, 1))
# The stages that the pyramid reads, from coarse to fine, and the channels that each level gives.
_PYRAMID = ((3, 32), (2, 24), (1, 24))
_EXPANSION, _TOP_CHANNELS, _PYRAMID_CHANNELS, _HEAD_CHANNELS = 6, 1280, 64, 96
_HEAD_OUTPUTS = {
    "centres": 1,
    "heatmaps": 17,
    "regressions": 34,
    "offsets": 34,
    "box_sizes": 2,
    "box_offsets": 2,
}


@dataclass(frozen=True)
class Release:
    """A network's widths, and the byte at which each run of its float16 weights starts.

    The file's hash is pinned, so these never move.
    """

    stem_channels: int
    stage_channels: tuple[int, ...]
    backbone: int
    top: int
    laterals: tuple[int, int, int]
    depthwise: tuple[int, int, int]
    pointwise: int
    heads: dict[str, int]


MULTIPOSE = Release(
    stem_channels=48,
    stage_channels=(24, 40, 48, 96, 144, 240, 480),
    backbone=234_646,
    top=45_444,
    laterals=(209_432, 223_020, 226_766),
    depthwise=(221_848, 226_156, 228_734),
    pointwise=9_441_894,
    heads={
        "centres": 229_166,
        "heatmaps": 24_800,
        "regressions": 12_732,
        "offsets": 4,
        "box_sizes": 39_110,
        "box_offsets": 33_410,
    },
)
THUNDER = Release(
    stem_channels=56,
    stage_channels=(32, 40, 56, 112, 168, 280, 560),
    backbone=248_836,
    top=48_814,
    laterals=(212_790, 228_414, 232_664),
    depthwise=(227_254, 232_062, 234_632),
    pointwise=12_470_164,
    heads={"centres": 235_064, "heatmaps": 12_064, "regressions": 36_978, "offsets": 4},
)


class _Layers:
    """Adds layers to a graph, reading their weights one after another from a place in the file."""

    def __init__(self, graph: OnnxGraph, weights: bytes, start: int) -> None:
        self._node, self._weights, self._position = graph.node, weights, start

    def read(self, *shape: int) -> Floats:
        values = np.frombuffer(self._weights, np.float16, math.prod(shape), self._position)
        self._position += values.nbytes
        return values.reshape(shape).astype(np.float32)

    def convolution(self, x: str, inputs: int, outputs: int, size: int = 1, stride: int = 1) -> str:
        kernel = self.read(size, size, inputs, outputs).transpose(3, 2, 0, 1)
        return self._node("Conv", x, kernel, self.read(outputs), **_window(size, stride))

    def depthwise(self, x: str, channels: int, stride: int = 1, *, bias: bool = False) -> str:
        weights = [self.read(3, 3, channels, 1).transpose(2, 3, 0, 1)]
        weights += [self.read(channels)] if bias else []
        return self._node("Conv", x, *weights, group=channels, **_window(3, stride))


def _window(size: int, stride: int) -> dict[str, list[int]]:
    """TensorFlow's `SAME` padding, which for a stride of 2 lies below and to the right."""
    pads = [size // 2] * 4 if stride == 1 else [0, 0, 1, 1]
    return {"strides": [stride, stride], "pads": pads}


def to_onnx(release: Release, path: Path) -> bytes:
    """From RGB in -1 to 1, channels first, to each head's maps, channels last."""
    graph, weights = OnnxGraph("movenet"), path.read_bytes()
    node = graph.node

    def layers(start: int) -> _Layers:
        return _Layers(graph, weights, start)

    def relu6(x: str) -> str:
        return node("Clip", x, np.array(0, np.float32), np.array(6, np.float32))

    x = graph.input("image", ["batch", 3, "rows", "columns"])
    backbone, channels = layers(release.backbone), release.stem_channels
    stages: list[str] = []
    x = relu6(backbone.convolution(x, 3, channels, size=3, stride=2))
    for (blocks, stride), outputs in zip(_STAGES, release.stage_channels, strict=True):
        for block in range(blocks):
            hidden = channels * _EXPANSION if stages else channels
            y = relu6(backbone.convolution(x, channels, hidden)) if stages else x
            y = relu6(backbone.depthwise(y, hidden, 1 if block else stride, bias=True))
            y = backbone.convolution(y, hidden, outputs)
            x, channels = node("Add", x, y) if block else y, outputs
        stages.append(x)
    x = relu6(backbone.convolution(x, channels, _TOP_CHANNELS))

    x = layers(release.top).convolution(x, _TOP_CHANNELS, _PYRAMID_CHANNELS)
    pointwise, channels = layers(release.pointwise), _PYRAMID_CHANNELS
    for (stage, outputs), lateral, depthwise in zip(
        _PYRAMID, release.laterals, release.depthwise, strict=True
    ):
        no_region, doubling = np.array([], np.float32), np.array([1, 1, 2, 2], np.float32)
        x = node("Resize", x, no_region, doubling, mode="linear")
        y = layers(lateral).convolution(stages[stage], release.stage_channels[stage], channels)
        x = layers(depthwise).depthwise(node("Add", x, y), channels)
        x, channels = node("Relu", pointwise.convolution(x, channels, outputs)), outputs

    for name, start in release.heads.items():
        head = layers(start)
        y = node("Relu", head.convolution(head.depthwise(x, channels), channels, _HEAD_CHANNELS))
        y = head.convolution(y, _HEAD_CHANNELS, _HEAD_OUTPUTS[name])
        shape: list[int | str] = ["batch", "map_rows", "map_columns", _HEAD_OUTPUTS[name]]
        graph.output(name, node("Transpose", y, perm=[0, 2, 3, 1]), shape)
    return bytes(graph.model.SerializeToString())
