"""A user's ONNX file: refusing what could reach outside it, and making it take plain pixels."""

from collections.abc import Iterator

import numpy as np
import onnx
from google.protobuf.message import DecodeError, Message
from onnx import TensorProto, helper, inliner

from kinesia.contracts.pose_models import MAX_INPUT_SIDE, ImportOptions
from kinesia.errors import InvalidError
from kinesia_workers.runtime.onnx_graphs import OnnxGraph

_STANDARD = ("", "ai.onnx")
_FLOATS = (TensorProto.FLOAT, TensorProto.FLOAT16)
_OWN = "kinesia/"
_SIMPLIFY = "Export it with fixed sizes, or simplify it with onnxsim."


def read_contained(content: bytes) -> onnx.ModelProto:
    """A graph of standard operators that run once each, on nothing but what the file holds."""
    try:
        model = onnx.ModelProto.FromString(content)
    except DecodeError:
        model = onnx.ModelProto()
    if not model.graph.node:
        raise InvalidError("The file is not ONNX, or is cut short. Send the .onnx file itself.")
    model.DiscardUnknownFields()
    # This comes first, since even ONNX's checker looks for the files that tensors name.
    for part in _parts(model):
        if isinstance(part, TensorProto) and (part.external_data or part.data_location):
            raise InvalidError(
                "Some of its weights lie in other files. Save it as one file: "
                "onnx.save(onnx.load(path), new_path)."
            )
        if isinstance(part, onnx.AttributeProto) and (part.HasField("g") or part.graphs):
            raise InvalidError(f"It loops or branches, so its time has no bound. {_SIMPLIFY}")
    try:
        onnx.checker.check_model(model)
    except onnx.checker.ValidationError as error:
        reason = " ".join(str(error).split())[:300]
        raise InvalidError(f"It is not valid ONNX ({reason}). Export it again.") from error
    model = inliner.inline_local_functions(model) if model.functions else model
    for node in model.graph.node:
        if node.domain not in _STANDARD:
            raise InvalidError(
                f"It uses {node.domain[:60]!r}'s own operator {node.op_type[:60]!r}. Export it "
                "with ONNX's standard operators only."
            )
    return model


def take_pixels(model: onnx.ModelProto, options: ImportOptions) -> tuple[int, int]:
    """Change it to take `uint8` RGB, (batch, height, width, 3). Returns the width and height."""
    given = _only_input(model.graph)
    kind = given.type.tensor_type.elem_type
    sizes = [axis.dim_value for axis in given.type.tensor_type.shape.dim]
    if kind not in (*_FLOATS, TensorProto.UINT8) or len(sizes) != 4 or 3 not in sizes[1::2]:
        raise InvalidError(
            f"Its input is {helper.printable_type(given.type)[:100]}. It must be colour images, "
            "(N, 3, height, width) or (N, height, width, 3), as floats or `uint8`."
        )
    if sizes[0] > 1:
        raise InvalidError(f"It takes {sizes[0]} images at once. Export it for one, or any number.")
    channels_first = sizes[1] == 3
    height, width = sizes[2:] if channels_first else sizes[1:3]
    width, height = _side("width", width, options.width), _side("height", height, options.height)

    front = OnnxGraph("pose")
    batch = 1 if sizes[0] == 1 else "batch"
    x = front.input("image", [batch, height, width, 3], TensorProto.UINT8)
    x = front.node("Cast", x, to=TensorProto.FLOAT)
    if options.channels == "bgr":
        x = front.node("Gather", x, np.array([2, 1, 0]), axis=3)
    if kind in _FLOATS:
        x = front.node("Sub", x, np.array(options.mean, np.float32))
        x = front.node("Div", x, np.array(options.std, np.float32))
    if channels_first:
        x = front.node("Transpose", x, perm=[0, 3, 1, 2])
    front.node("Cast", x, to=kind)
    _put_in_front(onnx.compose.add_prefix_graph(front.model.graph, _OWN), model, given.name)
    return width, height


def _parts(message: Message) -> Iterator[Message]:
    """Every message within, at any depth."""
    yield message
    for described, value in message.ListFields():
        if described.message_type:
            for inner in [value] if isinstance(value, Message) else value:
                yield from _parts(inner)


def _only_input(graph: onnx.GraphProto) -> onnx.ValueInfoProto:
    weights = {tensor.name for tensor in graph.initializer}  # old exporters list them as inputs
    inputs: list[onnx.ValueInfoProto] = [put for put in graph.input if put.name not in weights]
    if len(inputs) != 1:
        raise InvalidError(
            f"It has {len(inputs)} inputs. Export it with the image as its only one."
        )
    return inputs[0]


def _side(name: str, in_file: int, stated: int | None) -> int:
    side = in_file if in_file > 0 else stated
    if side is None:
        raise InvalidError(f"Its input's {name} is left open. Give `{name}`, as it was trained.")
    if stated not in (None, side):
        raise InvalidError(f"Its input's {name} is {side}, not {stated}. Leave `{name}` out.")
    if side > MAX_INPUT_SIDE:
        raise InvalidError(f"Its input's {name} is {side}. Export it at {MAX_INPUT_SIDE} or less.")
    return side


def _put_in_front(front: onnx.GraphProto, model: onnx.ModelProto, old_input: str) -> None:
    graph = model.graph
    front.node[-1].output[0] = old_input
    for position, node in enumerate(front.node):
        graph.node.insert(position, node)
    graph.initializer.extend(front.initializer)
    del graph.input[:]
    graph.input.extend(front.input)
    # What the file says of inner shapes may be stale, or untrue: the engine works them out.
    del graph.value_info[:]
    # From version 4 on, weights need not be listed as inputs. Free text at the start of a file
    # could pass for another format's header.
    model.ir_version = max(model.ir_version, 4)
    for text in ("producer_name", "producer_version", "domain", "doc_string"):
        model.ClearField(text)
