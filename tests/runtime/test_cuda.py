"""The torch engine against OpenVINO. With a GPU these run on it; without, torch uses the CPU."""

import os
import subprocess
import sys

import numpy as np
import onnx.parser
import pytest

from kinesia_client import Kinesia
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.regions import Region
from kinesia_workers.runtime.cpu import CpuEngine
from kinesia_workers.runtime.specs import all_specs
from tests.people import people_in
from tools.stack import Stack

torch = pytest.importorskip("torch")

from kinesia_workers.runtime.cuda.engine import CudaEngine, TorchNetwork  # noqa: E402

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SERVED = [spec for spec in all_specs() if spec.outputs]  # the others only start trainings


@pytest.fixture(scope="module")
def reference(network_cache):
    return CpuEngine(network_cache, precision="f32")


@pytest.fixture(scope="module")
def exact(network_cache):
    return CudaEngine(network_cache, precision="f32", device=DEVICE)


@pytest.fixture(scope="module")
def halved(network_cache):
    return CudaEngine(network_cache, device=DEVICE)


@pytest.fixture(scope="module")
def picture(astronaut):
    return Picture(np.asarray(astronaut))


def crops(picture, side, count=2):
    return [picture.crop(Region(256, 200, 500 - 5 * n, 0.1 * n), side) for n in range(count)]


def assert_close(outputs, expected, share=2e-3):
    for output, wanted in zip(outputs, expected, strict=True):
        assert output.dtype == np.float32
        np.testing.assert_allclose(output, wanted, atol=share * abs(wanted).max() + 1e-6)


def graph(body, output="float[N, 8, 8, 3]"):
    """ONNX for 8×8 images. The body makes `out` of `pixels`, which are floats."""
    text = f"""<ir_version: 9, opset_import: ["": 18]>
        network (uint8[N, 8, 8, 3] image) => ({output} out) {{
            pixels = Cast<to = 1>(image)
            {body}
        }}"""
    return onnx.parser.parse_model(text).SerializeToString()


@pytest.mark.parametrize("spec", SERVED, ids=lambda spec: spec.name)
def test_every_built_in_network_matches_openvino(spec, network_cache, picture):
    if not (spec.fetched_at_start or network_cache.holds(spec)):
        pytest.skip("needs `kinesia models pull`")
    network = CudaEngine(network_cache, precision="f32", device=DEVICE).network(spec)
    images = crops(picture, spec.side)
    assert isinstance(network, TorchNetwork)
    expected = CpuEngine(network_cache, precision="f32").network(spec)(images)
    assert_close(network(images), expected)


@pytest.mark.parametrize("quality", ["lite", "fast", "accurate"])
def test_half_precision_moves_a_typical_joint_less_than_a_pixel(
    halved, reference, picture, quality, caplog
):
    [body], [expected] = (people_in(one, picture, quality) for one in (halved, reference))
    gaps = np.hypot(*(body.keypoints.xy - expected.keypoints.seen().xy).T)
    assert 0 < np.nanmedian(gaps) < 1
    assert "stays on the CPU" not in caplog.text


def test_batches_of_any_size_keep_their_order_and_outlive_later_calls(exact, picture):
    network = exact.load(graph("out = Add(pixels, pixels)"))
    assert isinstance(network, TorchNetwork)
    images = crops(picture, 8, count=70)
    batches = [images[:3], images[3:4], images, images[4:8], images[5:38]]
    for batch, [output] in zip(batches, [network(batch) for batch in batches], strict=True):
        np.testing.assert_array_equal(output, 2.0 * np.stack(batch))


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("out = Sin(pixels)", "the operation Sin"),
        (
            """pads = Constant<value = int64[8] {0, 1, 0, 0, 0, -1, 0, 0}>()
            out = Pad<mode = "edge">(pixels, pads)""",
            "Pad with pad_mode=edge",
        ),
    ],
)
def test_what_torch_lacks_stays_on_the_cpu(body, reason, halved, reference, picture, caplog):
    onnx_file, images = graph(body), crops(picture, 8)
    assert_close(halved.load(onnx_file)(images), reference.load(onnx_file)(images))
    assert f"stays on the CPU: it uses {reason}" in caplog.text


def test_a_network_that_overflows_half_precision_runs_in_full(halved, reference, picture):
    onnx_file = graph(
        """maps = Transpose<perm = [0, 3, 1, 2]>(pixels)
        colours = Constant<value = float[1, 3, 1, 1] {1, 2, 3}>()
        ten = Constant<value = float[1, 1, 1, 1] {10}>()
        maps0 = Conv(maps, colours)"""
        + "".join(f"\nmaps{layer + 1} = Conv(maps{layer}, ten)" for layer in range(9))
        + "\nout = Relu(maps9)",
        output="float[N, 1, 8, 8]",
    )
    network, images = halved.load(onnx_file), crops(picture, 8)
    assert isinstance(network, TorchNetwork)
    assert_close(network(images), reference.load(onnx_file)(images))


@pytest.mark.parametrize("command", ["serve", "worker"])
def test_without_a_gpu_the_command_stops_and_says_why(command, tmp_path):
    result = subprocess.run(
        [sys.executable, "-m", "kinesia", command, "--device", "cuda", "--data-dir", tmp_path],
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
        timeout=120,
    )
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert line.startswith("Error: No GPU can be used: ")
    assert "--device cpu" in line


@pytest.mark.skipif(DEVICE != "cuda", reason="needs a GPU")
def test_the_service_answers_from_the_gpu(photo, reference, picture):
    with Stack(device="cuda", workers=1, queues="infer") as stack, Kinesia(stack.url) as client:
        [person] = client.pose(photo).people
        assert "stays on the CPU" not in stack.log
    [expected] = people_in(reference, picture)
    nose = person.keypoints[0]
    assert (nose.x, nose.y) == pytest.approx(expected.keypoints.xy[0], abs=2)
