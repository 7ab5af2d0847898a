"""A small dense classifier: plain arrays, run with NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from kinesia.formats.keypoints import Floats
from kinesia_workers.models.graphs import Matrix, Ops

Activation = Literal["relu", "sigmoid"]


@dataclass(frozen=True)
class Mlp:
    layers: list[tuple[Floats, Floats]]  # weights (in, out), and biases
    activation: Activation = "relu"

    def __call__(self, ops: Ops, features: Matrix) -> Matrix:
        """The probability of each class."""
        *hidden, (last_weights, last_biases) = self.layers
        for weights, biases in hidden:
            sums = features @ weights + biases
            features = ops.maximum(sums, 0.0) if self.activation == "relu" else ops.sigmoid(sums)
        return ops.softmax(features @ last_weights + last_biases)

    def arrays(self) -> dict[str, Floats]:
        return {
            f"{name}_{at}": array
            for at, layer in enumerate(self.layers)
            for name, array in zip(("weights", "biases"), layer, strict=True)
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], activation: Activation = "relu") -> Self:
        depth = sum(name.startswith("weights_") for name in arrays)
        layers = [(arrays[f"weights_{at}"], arrays[f"biases_{at}"]) for at in range(depth)]
        return cls(layers, activation)
