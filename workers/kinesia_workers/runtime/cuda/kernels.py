"""OpenVINO's operations in torch.

A builder reads a node, whose shapes are fixed, and returns a function of the node's inputs. That
function must never read a tensor's values into Python, or it could not join a CUDA graph.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F  # noqa: N812

Node = Any  # OpenVINO's, which has no types
Kernel = Callable[..., Tensor | tuple[Tensor, ...]]

CONVOLUTIONS = ("Convolution", "GroupConvolution")
_TYPES = {"f32": torch.float32, "i32": torch.int32, "i64": torch.int64, "boolean": torch.bool}


class UnsupportedError(Exception):
    """The graph holds something that has no counterpart here."""


def kernel_for(node: Node) -> Kernel:
    name = node.get_type_name()
    if any(output.get_partial_shape().is_dynamic for output in node.outputs()):
        raise UnsupportedError(f"the shape of a {name} depends on the image")
    if name in _PLAIN:
        return _PLAIN[name]
    if name in _BUILDERS:
        return _BUILDERS[name](node)
    raise UnsupportedError(f"it uses the operation {name}")


def _require(node: Node, **allowed: tuple[object, ...]) -> dict[str, Any]:
    """The node's attributes, of which those named must have one of the allowed values."""
    attributes: dict[str, Any] = node.get_attributes()
    for key, values in allowed.items():
        if attributes[key] not in values:
            raise UnsupportedError(f"it uses {node.get_type_name()} with {key}={attributes[key]}")
    return attributes


def _shape(node: Node) -> list[int]:
    return list(node.get_output_shape(0))


def _numbers(node: Node, position: int) -> list[Any]:
    """An input that must be known beforehand, such as axes."""
    source = node.input_value(position).get_node()
    if source.get_type_name() != "Constant":
        raise UnsupportedError(f"the settings of a {node.get_type_name()} depend on the image")
    return list(source.get_data().ravel().tolist())


def _padded(maps: Tensor, before: list[int], after: list[int], value: float) -> Tensor:
    """Padding alone would reorder the memory, and make every later convolution slower."""
    order = [0, *range(2, maps.ndim), 1]
    widths = [width for axis in reversed(order) for width in (before[axis], after[axis])]
    return F.pad(maps.movedim(1, -1), widths, value=value).movedim(-1, 1)


def _windowed(node: Node, run: Callable[..., Tensor], fill: float) -> Kernel:
    """Torch's windows pad both sides alike. Any other padding is a step of its own."""
    given = node.get_attributes()
    before, after, stride = given["pads_begin"], given["pads_end"], given["strides"]
    if before == after:
        return lambda maps, *rest: run(maps, *rest, stride=stride, padding=before)
    before, after = [0, 0, *before], [0, 0, *after]
    return lambda maps, *rest: run(_padded(maps, before, after, fill), *rest, stride=stride)


def _convolution(node: Node) -> Kernel:
    dilation = node.get_attributes()["dilations"]

    def convolve(maps: Tensor, weights: Tensor, **window: Any) -> Tensor:
        groups = len(weights) if weights.ndim == 5 else 1
        return F.conv2d(maps, weights.flatten(0, -4), dilation=dilation, groups=groups, **window)

    return _windowed(node, convolve, 0)


def _max_pool(node: Node) -> Kernel:
    size = _require(node, rounding_type=("floor",), dilations=([1, 1],))["kernel"]
    return _windowed(node, lambda maps, **window: F.max_pool2d(maps, size, **window), -torch.inf)


def _average_pool(node: Node) -> Kernel:
    given = _require(node, rounding_type=("floor",), pads_begin=([0, 0],), pads_end=([0, 0],))
    return lambda maps: F.avg_pool2d(maps, given["kernel"], given["strides"])


def _pad(node: Node) -> Kernel:
    _require(node, pad_mode=("constant",))
    before, after, [value] = (_numbers(node, position) for position in (1, 2, 3))
    return lambda maps, *_: _padded(maps, before, after, value)


def _interpolate(node: Node) -> Kernel:
    size = _shape(node)[2:]
    if _require(node, mode=("nearest", "linear_onnx"), antialias=(False,))["mode"] == "nearest":
        _require(node, coordinate_transformation_mode=("asymmetric",), nearest_mode=("floor",))
        return lambda maps, *_: F.interpolate(maps, size)
    _require(node, coordinate_transformation_mode=("half_pixel",))
    return lambda maps, *_: F.interpolate(maps, size, mode="bilinear")


def _depth_to_space(node: Node) -> Kernel:
    block, shape = _require(node, mode=("blocks_first",))["block_size"], _shape(node)
    return lambda maps: (
        maps.unflatten(1, (block, block, -1)).permute(0, 3, 4, 1, 5, 2).reshape(shape)
    )


def _grid_sample(node: Node) -> Kernel:
    corners = _require(node, mode=("bilinear",), padding_mode=("zeros",))["align_corners"]
    # In 16 bits, positions in a large image would be too coarse.
    return lambda maps, grid: F.grid_sample(maps.float(), grid.float(), align_corners=corners)


def _reshape(node: Node) -> Kernel:
    shape = _shape(node)
    return lambda tensor, *_: tensor.reshape(shape)


def _transpose(node: Node) -> Kernel:
    order = _numbers(node, 1)
    return lambda tensor, _: tensor.permute(order)


def _concatenate(node: Node) -> Kernel:
    axis = node.get_attributes()["axis"]
    return lambda *tensors: torch.cat(tensors, axis)


def _split(node: Node) -> Kernel:
    [axis] = _numbers(node, 1)
    sizes = [list(output.get_shape())[axis] for output in node.outputs()]
    return lambda tensor, *_: tensor.split(sizes, axis)


def _select(tensor: Tensor, axis: int, indices: Tensor) -> Tensor:
    # The remainder counts negative indices from the end. It also keeps a wild index from
    # faulting on the GPU, after which the process could run no network at all.
    return tensor.index_select(axis, indices.flatten() % tensor.shape[axis])


def _gather(node: Node) -> Kernel:
    _require(node, batch_dims=(0,))
    [axis], shape = _numbers(node, 2), _shape(node)
    return lambda tensor, indices, _: _select(tensor, axis, indices).reshape(shape)


def _gather_rows(node: Node) -> Kernel:
    _require(node, batch_dims=(0,))
    if list(node.get_input_shape(1))[-1] != 1:
        raise UnsupportedError("it uses GatherND along several axes")
    shape = _shape(node)
    return lambda tensor, indices: _select(tensor, 0, indices).reshape(shape)


def _top(node: Node) -> Kernel:
    """ONNX's ArgMax arrives as the top one."""
    axis = _require(node, mode=("max",))["axis"]
    if _numbers(node, 1) != [1]:
        raise UnsupportedError("it uses TopK for more than the greatest")
    return lambda tensor, _: tuple(tensor.max(axis, keepdim=True))


def _reduction(reduce: Callable[..., Tensor]) -> Callable[[Node], Kernel]:
    def build(node: Node) -> Kernel:
        axes, keep = _numbers(node, 1), node.get_attributes()["keep_dims"]
        return lambda tensor, _: reduce(tensor, axes, keep)

    return build


def _normalise(node: Node) -> Kernel:
    """Layer normalisation, less its scale and shift."""
    epsilon = _require(node, normalize_variance=(True,), eps_mode=("INSIDE_SQRT",))["eps"]
    shape = _shape(node)
    if [axis % len(shape) for axis in _numbers(node, 1)] != [len(shape) - 1]:
        raise UnsupportedError("it normalises along other axes than the last")
    return lambda tensor, _: F.layer_norm(tensor, shape[-1:], eps=epsilon)


def _multiply_matrices(node: Node) -> Kernel:
    given = node.get_attributes()
    return lambda a, b: (
        (a.mT if given["transpose_a"] else a) @ (b.mT if given["transpose_b"] else b)
    )


def _attention(node: Node) -> Kernel:
    _require(node, causal=(False,))
    return lambda query, key, value, bias, scale: (
        (query @ key.mT * scale + bias).softmax(-1) @ value
    )


def _softmax(node: Node) -> Kernel:
    axis = node.get_attributes()["axis"]
    return lambda tensor: tensor.softmax(axis)


def _clamp(node: Node) -> Kernel:
    given = node.get_attributes()
    return lambda tensor: tensor.clamp(given["min"], given["max"])


def _convert(node: Node) -> Kernel:
    dtype = _TYPES[_require(node, destination_type=tuple(_TYPES))["destination_type"]]
    return lambda tensor: tensor.to(dtype)


def _divide(node: Node) -> Kernel:
    if not node.get_element_type().is_real():
        raise UnsupportedError("it divides integers")
    return torch.div


_PLAIN: dict[str, Kernel] = {
    "Add": torch.add,
    "HardSigmoid": lambda tensor, slope, offset: (tensor * slope + offset).clamp(0, 1),
    "HSwish": F.hardswish,
    "LessEqual": torch.le,
    "Multiply": torch.mul,
    "Power": torch.pow,
    "PRelu": lambda maps, slopes: F.prelu(maps, slopes.flatten()),
    "Relu": torch.relu,
    "Result": lambda tensor: tensor,
    "Sigmoid": torch.sigmoid,
    "Subtract": torch.sub,
}
_BUILDERS: dict[str, Callable[[Node], Kernel]] = {
    **dict.fromkeys(CONVOLUTIONS, _convolution),
    **dict.fromkeys(("Reshape", "Squeeze", "Unsqueeze"), _reshape),
    **dict.fromkeys(("Split", "VariadicSplit"), _split),
    "AvgPool": _average_pool,
    "Clamp": _clamp,
    "Concat": _concatenate,
    "Convert": _convert,
    "DepthToSpace": _depth_to_space,
    "Divide": _divide,
    "Gather": _gather,
    "GatherND": _gather_rows,
    "GridSample": _grid_sample,
    "Interpolate": _interpolate,
    "MatMul": _multiply_matrices,
    "MaxPool": _max_pool,
    "MVN": _normalise,
    "Pad": _pad,
    "ReduceMean": _reduction(torch.mean),
    "ReduceSum": _reduction(torch.sum),
    "ScaledDotProductAttention": _attention,
    "Softmax": _softmax,
    "TopK": _top,
    "Transpose": _transpose,
}
