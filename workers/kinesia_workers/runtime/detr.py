"""DETR with a ResNet-50 (Carion et al., 2020), rebuilt as ONNX from its weights alone."""

from collections.abc import Callable
from itertools import product

import numpy as np

from kinesia.formats.keypoints import Floats
from kinesia_workers.runtime.onnx_graphs import OnnxGraph

_BACKBONE = "model.backbone.conv_encoder.model"
_BLOCKS = (3, 4, 6, 3)
_STRIDE = 32
_LAYERS, _HEADS, _WIDTH, _QUERIES = 6, 8, 256, 100
_PERSON = 1  # among COCO's categories
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)[:, None, None]
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)[:, None, None]


class Detr:
    """From RGB in 0 to 1, to each query's chance of being a person, and its box.

    A box is its centre and its size, as shares of the side.
    """

    def __init__(self, weight: Callable[[str], Floats], side: int) -> None:
        self._weight = weight
        self._graph = graph = OnnxGraph("detr")
        self._node = graph.node
        self._positions = graph.constant(_position_codes(side // _STRIDE))
        features = self._backbone(graph.input("image", ["batch", side, side, 3]))
        answers = self._decoder(self._encoder(features))
        chances = self._node("Softmax", self._linear(answers, "class_labels_classifier"), axis=-1)
        person = self._node("Gather", chances, np.array(_PERSON), axis=2)
        graph.output("scores", person, ["batch", _QUERIES])
        for layer, activation in enumerate(("Relu", "Relu", "Sigmoid")):
            answers = self._node(
                activation, self._linear(answers, f"bbox_predictor.layers.{layer}")
            )
        graph.output("boxes", answers, ["batch", _QUERIES, 4])

    def to_bytes(self) -> bytes:
        return bytes(self._graph.model.SerializeToString())

    def _backbone(self, images: str) -> str:
        node = self._node
        x = node("Transpose", images, perm=[0, 3, 1, 2])
        x = node("Mul", node("Sub", x, _MEAN), 1 / _DEVIATION)
        x = node("Relu", self._convolve(x, f"{_BACKBONE}.conv1", f"{_BACKBONE}.bn1", 2))
        x = node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for stage, blocks in enumerate(_BLOCKS, 1):
            for block in range(blocks):
                name = f"{_BACKBONE}.layer{stage}.{block}"
                stride = 2 if stage > 1 and block == 0 else 1
                y = node("Relu", self._convolve(x, f"{name}.conv1", f"{name}.bn1"))
                y = node("Relu", self._convolve(y, f"{name}.conv2", f"{name}.bn2", stride))
                y = self._convolve(y, f"{name}.conv3", f"{name}.bn3")
                if block == 0:
                    x = self._convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
                x = node("Relu", node("Add", y, x))
        x = node("Conv", x, *self._parameters("model.input_projection"))
        return node("Transpose", self._graph.reshape(x, 0, _WIDTH, -1), perm=[0, 2, 1])

    def _encoder(self, x: str) -> str:
        for layer in range(_LAYERS):
            name = f"model.encoder.layers.{layer}"
            placed = self._node("Add", x, self._positions)
            x = self._feed_forward(self._attend(x, f"{name}.self_attn", placed, placed, x), name)
        return x

    def _decoder(self, memory: str) -> str:
        node, graph = self._node, self._graph
        queries = graph.constant(self._weight("model.query_position_embeddings.weight"))
        placed_memory = node("Add", memory, self._positions)
        x = graph.constant(np.zeros((1, _QUERIES, _WIDTH), np.float32))
        for layer in range(_LAYERS):
            name = f"model.decoder.layers.{layer}"
            placed = node("Add", x, queries)
            x = self._attend(x, f"{name}.self_attn", placed, placed, x)
            placed = node("Add", x, queries)
            x = self._attend(x, f"{name}.encoder_attn", placed, placed_memory, memory)
            x = self._feed_forward(x, name)
        return self._normalise(x, "model.decoder.layernorm")

    def _attend(self, x: str, name: str, queries: str, keys: str, values: str) -> str:
        node, graph = self._node, self._graph

        def heads(tensor: str, projection: str, *order: int, scale: float = 1) -> str:
            projected = self._linear(tensor, f"{name}.{projection}_proj", scale)
            return node("Transpose", graph.reshape(projected, 0, 0, _HEADS, -1), perm=order)

        queries = heads(queries, "q", 0, 2, 1, 3, scale=(_WIDTH / _HEADS) ** -0.5)
        shares = node("Softmax", node("MatMul", queries, heads(keys, "k", 0, 2, 3, 1)), axis=-1)
        mixed = node("MatMul", shares, heads(values, "v", 0, 2, 1, 3))
        mixed = graph.reshape(node("Transpose", mixed, perm=[0, 2, 1, 3]), 0, 0, _WIDTH)
        change = self._linear(mixed, f"{name}.out_proj")
        return self._normalise(node("Add", x, change), f"{name}_layer_norm")

    def _feed_forward(self, x: str, name: str) -> str:
        change = self._linear(self._node("Relu", self._linear(x, f"{name}.fc1")), f"{name}.fc2")
        return self._normalise(self._node("Add", x, change), f"{name}.final_layer_norm")

    def _convolve(self, x: str, name: str, norm: str, stride: int = 1) -> str:
        """A convolution, with the batch norm that follows it folded in."""
        gain, bias = self._parameters(norm)
        gain = gain / np.sqrt(self._weight(f"{norm}.running_var") + 1e-5)
        bias = bias - self._weight(f"{norm}.running_mean") * gain
        kernel = self._weight(f"{name}.weight") * gain[:, None, None, None]
        pads = [kernel.shape[-1] // 2] * 4
        return self._node("Conv", x, kernel, bias, strides=[stride] * 2, pads=pads)

    def _linear(self, x: str, name: str, scale: float = 1) -> str:
        matrix, bias = self._parameters(name)
        return self._node("Add", self._node("MatMul", x, matrix.T * scale), bias * scale)

    def _normalise(self, x: str, name: str) -> str:
        return self._node("LayerNormalization", x, *self._parameters(name))

    def _parameters(self, name: str) -> tuple[Floats, Floats]:
        return self._weight(f"{name}.weight"), self._weight(f"{name}.bias")


def _position_codes(cells: int) -> Floats:
    """(cells², width): for each cell, the sines and cosines of its row and then of its column."""
    wavelengths = 10_000 ** np.linspace(0, 1, _WIDTH // 4, endpoint=False)
    angles = np.arange(1, cells + 1)[:, None] * (2 * np.pi / cells) / wavelengths
    codes = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(cells, -1)
    return np.array([np.concatenate(pair) for pair in product(codes, codes)], np.float32)
