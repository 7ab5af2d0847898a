import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper

from kinesia.contracts.pose_models import ImportOptions
from kinesia.errors import InvalidError
from kinesia_workers.pose.importing.uploaded_onnx import read_contained, take_pixels
from tests import dot_networks as dots


def read(model):
    return read_contained(model.SerializeToString())


@pytest.fixture
def outside(tmp_path):
    """A tensor whose numbers are a file's."""
    (tmp_path / "private").write_bytes(bytes(16))
    tensor = TensorProto(name="outside", data_type=TensorProto.FLOAT, dims=[4])
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value=str(tmp_path / "private"))
    return tensor


@pytest.mark.parametrize("place", ["weights", "constant", "sparse", "function"])
def test_a_tensor_that_names_a_file_is_refused_wherever_it_lies(outside, place):
    model, constant = dots.heatmaps(), helper.make_node("Constant", [], ["c"], value=outside)
    if place == "weights":
        model.graph.initializer.append(outside)
    elif place == "constant":
        model.graph.node.append(constant)
    elif place == "sparse":
        model.graph.sparse_initializer.add(values=outside)
    else:
        model.functions.add(name="f", domain="own", output=["c"], node=[constant])
    with pytest.raises(InvalidError, match="other files"):
        read(model)


@pytest.mark.parametrize("operator", ["Loop", "Scan", "SequenceMap"])
def test_loops_are_refused(operator):
    model, body = dots.heatmaps(), helper.make_graph([], "body", [], [])
    model.graph.node.append(helper.make_node(operator, [], ["again"], body=body))
    with pytest.raises(InvalidError, match="loops"):
        read(model)


def test_a_cycle_is_refused():
    model = dots.heatmaps()
    model.graph.node[0].input[0] = "heatmaps"
    with pytest.raises(InvalidError, match="not valid ONNX"):
        read(model)


def test_an_operator_from_elsewhere_is_refused():
    model = dots.heatmaps()
    model.opset_import.add(domain="ai.onnx.contrib", version=1)
    model.graph.node.append(helper.make_node("PyOp", [], ["out"], domain="ai.onnx.contrib"))
    with pytest.raises(InvalidError, match="PyOp"):
        read(model)


def test_the_files_own_functions_are_inlined():
    model = dots.heatmaps()
    relu = next(node for node in model.graph.node if node.op_type == "Relu")
    body = [helper.make_node("Relu", ["x"], ["y"])]
    model.functions.append(helper.make_function("own", "F", "x", "y", body, model.opset_import))
    model.opset_import.add(domain="own", version=1)
    relu.op_type, relu.domain = "F", "own"
    assert "Relu" in [node.op_type for node in read(model).graph.node]


@given(st.binary(max_size=200) | st.integers(0, 2000))
def test_other_and_cut_files_are_refused(content):
    whole = dots.heatmaps().SerializeToString()
    with pytest.raises(InvalidError):
        read_contained(content if isinstance(content, bytes) else whole[:content])


@pytest.mark.parametrize(
    ("size", "options", "cause"),
    [
        (("h", "w"), {}, "width is left open"),
        ((256, 192), {"width": 256}, "192, not 256"),
        ((4096, 192), {}, "1024 or less"),
        ((256, 192, 1), {}, "colour images"),
    ],
)
def test_an_input_of_doubtful_size_is_refused(size, options, cause):
    with pytest.raises(InvalidError, match=cause):
        take_pixels(dots.heatmaps(size=size), ImportOptions(name="a", head="heatmaps", **options))


def test_plain_pixels_give_what_normalised_ones_did():
    model = dots.heatmaps()
    model.ir_version = 3  # as old exporters wrote it, with the weights among the inputs
    for weights in model.graph.initializer:
        values = numpy_helper.to_array(weights)
        model.graph.input.append(helper.make_tensor_value_info(weights.name, 1, values.shape))
    pixels = np.random.default_rng(0).integers(256, size=(2, 256, 192, 3), dtype=np.uint8)
    normalised = dots.floats((pixels - dots.MEAN) / dots.STD).transpose(0, 3, 1, 2)

    def run(**inputs):
        return onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)[0]

    before = run(input=normalised)
    assert take_pixels(model, ImportOptions(name="a", head="heatmaps")) == (192, 256)
    onnx.checker.check_model(model)
    assert before.max() > 0.01
    np.testing.assert_allclose(run(**{model.graph.input[0].name: pixels}), before, atol=1e-5)
