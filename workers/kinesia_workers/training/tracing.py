"""Writing a graph (see `graphs`) as an ONNX file, a TFLite file or a TensorFlow SavedModel."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from kinesia.catalog import ExportFormat
from kinesia.contracts.models import Card
from kinesia_workers.training.graphs import Graph, Matrix

INPUT, OUTPUT = "input", "probabilities"
_OPSET, _IR_VERSION = 17, 8  # Old enough for runtimes from 2022 on.


def export_graph(graph: Graph, width: int, card: Card, to: ExportFormat, path: Path) -> None:
    """`graph` takes rows of `width` numbers, and gives a probability for each of the labels."""
    if to == "onnx":
        onnx.save(_Onnx().model(graph, width, card), path)
    elif to == "savedmodel":
        _TensorFlow().save(graph, width, path)
    else:
        import tensorflow as tf

        with tempfile.TemporaryDirectory(dir=path.parent) as saved:
            _TensorFlow().save(graph, width, Path(saved))
            path.write_bytes(tf.lite.TFLiteConverter.from_saved_model(saved).convert())


@dataclass
class _Value:
    """A tensor of an ONNX graph under construction."""

    graph: "_Onnx"
    name: str

    def __add__(self, other: Matrix) -> "_Value":
        return self.graph.node("Add", self, other)

    def __sub__(self, other: Matrix) -> "_Value":
        return self.graph.node("Sub", self, other)

    def __mul__(self, other: Matrix) -> "_Value":
        return self.graph.node("Mul", self, other)

    def __truediv__(self, other: Matrix) -> "_Value":
        return self.graph.node("Div", self, other)

    def __matmul__(self, other: Matrix) -> "_Value":
        return self.graph.node("MatMul", self, other)


class _Onnx:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def node(self, operator: str, *inputs: Matrix, **attributes: Any) -> _Value:
        given = [value if isinstance(value, _Value) else self._constant(value) for value in inputs]
        name = f"{operator}_{len(self._nodes)}"
        self._nodes.append(
            helper.make_node(operator, [v.name for v in given], [name], **attributes)
        )
        return _Value(self, name)

    def _constant(self, value: Matrix, dtype: type = np.float32) -> _Value:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return _Value(self, name)

    def maximum(self, one: Matrix, other: Matrix) -> Matrix:
        return self.node("Max", one, other)

    def sqrt(self, values: Matrix) -> Matrix:
        return self.node("Sqrt", values)

    def sigmoid(self, values: Matrix) -> Matrix:
        return self.node("Sigmoid", values)

    def softmax(self, rows: Matrix) -> Matrix:
        return self.node("Softmax", rows, axis=1)

    def concatenate(self, columns: Sequence[Matrix]) -> Matrix:
        return self.node("Concat", *columns, axis=1)

    def reshape(self, values: Matrix, width: int) -> Matrix:
        return self.node("Reshape", values, self._constant([-1, width], np.int64))

    def model(self, graph: Graph, width: int, card: Card) -> onnx.ModelProto:
        result = graph(self, _Value(self, INPUT))
        self._nodes.append(helper.make_node("Identity", [result.name], [OUTPUT]))
        given, answer = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["rows", columns])
            for name, columns in ((INPUT, width), (OUTPUT, len(card.labels)))
        )
        model = helper.make_model(
            helper.make_graph(self._nodes, card.kind, [given], [answer], self._constants),
            producer_name="kinesia",
            ir_version=_IR_VERSION,
            opset_imports=[helper.make_opsetid("", _OPSET)],
        )
        described = {"labels": json.dumps(card.labels), "preprocessing": card.preprocessing}
        helper.set_model_props(model, described)
        return model


class _TensorFlow:
    def __init__(self) -> None:
        import tensorflow as tf

        self._tf = tf

    def maximum(self, one: Matrix, other: Matrix) -> Matrix:
        return self._tf.maximum(one, other)

    def sqrt(self, values: Matrix) -> Matrix:
        return self._tf.sqrt(values)

    def sigmoid(self, values: Matrix) -> Matrix:
        return self._tf.sigmoid(values)

    def softmax(self, rows: Matrix) -> Matrix:
        return self._tf.nn.softmax(rows)

    def concatenate(self, columns: Sequence[Matrix]) -> Matrix:
        return self._tf.concat(columns, axis=1)

    def reshape(self, values: Matrix, width: int) -> Matrix:
        return self._tf.reshape(values, [-1, width])

    def save(self, graph: Graph, width: int, folder: Path) -> None:
        tf, module = self._tf, self._tf.Module()
        module.serve = tf.function(
            lambda rows: {OUTPUT: graph(self, rows)},
            input_signature=[tf.TensorSpec([None, width], tf.float32, INPUT)],
            autograph=False,
        )
        tf.saved_model.save(module, str(folder), signatures=module.serve)
