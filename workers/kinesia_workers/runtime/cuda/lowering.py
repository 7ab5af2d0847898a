"""From OpenVINO's graph, which it reads from TFLite and ONNX alike, to a list of torch calls."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from kinesia_workers.runtime.cuda.kernels import CONVOLUTIONS, Kernel, Node, kernel_for
from kinesia_workers.runtime.intel import apply_moc_transformations

# A node's id, and which of its outputs.
Name = tuple[int, int]


@dataclass
class _Step:
    kernel: Kernel
    # A constant is held here, and any other input is named.
    inputs: list[Tensor | Name]
    node: int
    precision: torch.dtype
    # The values that no later step reads.
    spent: list[Name] = field(default_factory=list)

    def run(self, values: dict[Name, Tensor]) -> None:
        inputs = (given if isinstance(given, Tensor) else values[given] for given in self.inputs)
        results = self.kernel(*(_cast(tensor, self.precision) for tensor in inputs))
        for index, result in enumerate(results if isinstance(results, tuple) else [results]):
            values[self.node, index] = result
        for name in self.spent:
            del values[name]


class Program:
    """A network for one image. `torch.vmap` makes it one for many, whatever its reshapes say.

    With `half`, the trunk runs in 16 bits and both ends in 32: rounding in the first convolution
    would cost more than in all the others, and 16 bits place a joint only to a quarter of a pixel.
    """

    def __init__(self, model: Any, device: torch.device, *, half: bool) -> None:
        # Folds shape arithmetic and batch normalisation away, and joins pads to convolutions.
        apply_moc_transformations(model, cf=True)
        self.image_shape = tuple(model.input().get_shape())[1:]
        self._input = _name(model.get_parameters()[0].output(0))
        self._outputs = [_name(result.output(0)) for result in model.get_results()]
        nodes = model.get_ordered_ops()
        self._steps = _plan(nodes, device, _trunk(nodes) if half else set())

    def __call__(self, image: Tensor) -> list[Tensor]:
        values = {self._input: image[None]}
        for step in self._steps:
            step.run(values)
        return [values[name][0].float() for name in self._outputs]


def _plan(nodes: list[Node], device: torch.device, halved: set[int]) -> list[_Step]:
    """The steps that depend on the image. The others are run here, once."""
    constants: dict[Name, Tensor] = {}
    steps: list[_Step] = []
    last_readers: dict[Name, _Step] = {}
    for node in nodes:
        identity, names = node.get_instance_id(), list(map(_name, node.input_values()))
        if node.get_type_name() == "Constant":
            constants[identity, 0] = torch.tensor(node.get_data())
        elif names and all(name in constants for name in names):
            _Step(kernel_for(node), [*names], identity, torch.float32).run(constants)
        elif names:
            precision = torch.float16 if identity in halved else torch.float32
            inputs = [
                _placed(constants[name], device, precision) if name in constants else name
                for name in names
            ]
            steps.append(_Step(kernel_for(node), inputs, identity, precision))
            last_readers |= {name: steps[-1] for name in names if name not in constants}
    for name, step in last_readers.items():
        step.spent.append(name)
    return steps


def _trunk(nodes: list[Node]) -> set[int]:
    """The nodes that lie from the second convolution on, and still feed another."""
    depths: dict[int, int] = {}
    for node in nodes:
        before = max((depths[_name(value)[0]] for value in node.input_values()), default=0)
        depths[node.get_instance_id()] = before + (node.get_type_name() in CONVOLUTIONS)
    feeding: set[int] = set()
    for node in reversed(nodes):
        if node.get_type_name() in CONVOLUTIONS or node.get_instance_id() in feeding:
            feeding.update(_name(value)[0] for value in node.input_values())
    return {node for node in feeding if depths[node] > 1}


def _name(value: Any) -> Name:
    return value.get_node().get_instance_id(), value.get_index()


def _cast(tensor: Tensor, precision: torch.dtype) -> Tensor:
    wanted = tensor.is_floating_point() and tensor.dtype != precision
    return tensor.to(precision) if wanted else tensor


def _placed(constant: Tensor, device: torch.device, precision: torch.dtype) -> Tensor:
    """Tensor cores want channels last, and a convolution follows the layout of its weights."""
    layout = torch.channels_last if constant.ndim == 4 else torch.preserve_format
    return _cast(constant, precision).to(device, memory_format=layout)
