"""Writing an ONNX graph, one node at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

_OPSET, _IR_VERSION = 17, 8  # Old enough for runtimes from 2022 on.
_FLOAT = onnx.TensorProto.FLOAT


class OnnxGraph:
    """A tensor is known by its name. An array that stands in a tensor's place is a constant."""

    def __init__(self, name: str) -> None:
        opsets = [helper.make_opsetid("", _OPSET)]
        self.model = onnx.ModelProto(
            ir_version=_IR_VERSION, opset_import=opsets, producer_name="kinesia"
        )
        self._graph = self.model.graph
        self._graph.name = name

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self.constant(given) for given in inputs]
        output = f"{operator}_{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, values: NDArray[Any]) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(values, name))
        return name

    def reshape(self, tensor: str, *shape: int) -> str:
        """A 0 keeps the size that the axis had."""
        return self.node("Reshape", tensor, np.array(shape, np.int64))

    def input(self, name: str, shape: Sequence[int | str], kind: int = _FLOAT) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, tensor: str, shape: Sequence[int | str]) -> None:
        self._graph.node.append(helper.make_node("Identity", [tensor], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, _FLOAT, shape))
