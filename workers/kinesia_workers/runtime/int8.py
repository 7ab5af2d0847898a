"""Running a network's convolutions in 8 bits, from the measured ranges of their inputs.

`tools/calibrate.py` measures them. Detectors and a first glance at a face bear the rounding;
landmark networks do not.
"""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from kinesia_workers.runtime.intel import openvino as ov
from kinesia_workers.runtime.specs import ModelSpec

# Weights use half of their range, since processors without VNNI overflow on the whole of it.
_WEIGHT_HEADROOM = 2


def ranges_path(spec: ModelSpec) -> Path:
    return Path(__file__).with_name("networks") / f"{spec.name}.ranges.json"


def convolutions(model: Any) -> dict[str, Any]:
    """By a checksum of their weights: names and order differ between versions of OpenVINO."""
    for node in model.get_ops():
        for key in list(node.get_rt_info()):  # one of these keeps float16 weights from folding
            del node.get_rt_info()[key]
    ov.passes.ConstantFolding().run_on_model(model)
    nodes = (node for node in model.get_ordered_ops() if "Convolution" in node.get_type_name())
    return {f"{zlib.crc32(_weights(node).tobytes()):08x}": node for node in nodes}


def input_of(convolution: Any) -> Any:
    tensor = convolution.input_value(0)
    while tensor.get_node().get_type_name() == "Pad":
        tensor = tensor.get_node().input_value(0)
    return tensor


def quantize(model: Any, spec: ModelSpec) -> None:
    """Mark the graph in place. OpenVINO turns the marks into integer kernels as it compiles."""
    ranges = json.loads(ranges_path(spec).read_bytes())
    for checksum, node in convolutions(model).items():
        tensor = input_of(node)
        if tensor.get_node().get_type_name() != "FakeQuantize":
            low, high = ranges[checksum]
            peak = max(-low, high)
            readers = tensor.get_target_inputs()
            rounded = _rounded(tensor, 0 if low >= 0 else -peak * 128 / 127, peak, 256)
            for reader in readers:
                reader.replace_source_output(rounded)
        weights = _weights(node)
        peaks = np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True)
        peaks = peaks * _WEIGHT_HEADROOM + 1e-12
        node.input(1).replace_source_output(_rounded(node.input_value(1), -peaks, peaks, 255))
    model.validate_nodes_and_infer_types()


def _weights(convolution: Any) -> Any:
    return convolution.input_value(1).get_node().get_data()


def _rounded(tensor: Any, low: Any, high: Any, levels: int) -> Any:
    bounds = [ov.opset13.constant(np.asarray(b, np.float32)) for b in (low, high, low, high)]
    return ov.opset13.fake_quantize(tensor, *bounds, levels).output(0)
