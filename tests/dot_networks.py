"""Small pose networks whose right answer is known: each joint is a dot of its own colour."""

import numpy as np
from onnx import TensorProto
from PIL import ImageDraw

from kinesia_workers.runtime.onnx_graphs import OnnxGraph

WIDTH, HEIGHT = 192, 256
MEAN, STD = np.array([123.675, 116.28, 103.53]), np.array([58.395, 57.12, 57.375])
COLOURS = {"nose": (0, 255, 0), "left_wrist": (255, 0, 255), "right_wrist": (0, 255, 255)}
DOTS = {"nose": (224, 126), "left_wrist": (330, 440), "right_wrist": (90, 380)}
JOINTS = list(COLOURS)


def with_dots(image, dots=DOTS):
    image = image.copy()
    for joint, (x, y) in dots.items():
        ImageDraw.Draw(image).ellipse((x - 11, y - 11, x + 10, y + 10), COLOURS[joint])
    return image


def floats(values):
    return np.array(values, np.float32)


def responses(graph, size=(HEIGHT, WIDTH), channels="rgb", raw=False, mean=MEAN, std=STD):
    """(N, joints, height, width): a bump on each dot. It takes ImageNet's scale unless `raw`."""
    order = slice(None, None, 1 if channels == "rgb" else -1)
    signs = np.array(list(COLOURS.values()))[:, order] / 127.5 - 1
    mean, std = (np.zeros(3), np.ones(3)) if raw else (mean * np.ones(3), std * np.ones(3))
    if raw:
        x = graph.input("pixels", [1, *size, 3], TensorProto.UINT8)
        x = graph.node("Transpose", graph.node("Cast", x, to=TensorProto.FLOAT), perm=[0, 3, 1, 2])
    else:
        x = graph.input("input", ["batch", 3, *size])
    bias = (signs @ (mean - 127.5) - 300) / 82.5
    x = graph.node("Conv", x, floats(signs * std / 82.5)[..., None, None], floats(bias))
    x = graph.node("Relu", x)
    blur = floats(np.eye(3)[..., None] * np.exp(-(np.arange(-9, 10) ** 2) / 24) / 5)
    x = graph.node("Conv", x, blur[:, :, None], pads=[0, 9, 0, 9])
    return graph.node("Conv", x, blur[..., None], pads=[9, 0, 9, 0])


def resized(graph, maps, down, across, mode):
    scales = floats([1, 1, down, across])
    return graph.node(
        "Resize", maps, "", scales, mode="linear", coordinate_transformation_mode=mode
    )


def heatmaps(udp=True, **options):
    graph = OnnxGraph("heatmaps")
    mode = "align_corners" if udp else "asymmetric"
    maps = resized(graph, responses(graph, **options), 0.25, 0.25, mode)
    graph.output("heatmaps", maps, ["batch", 3, "rows", "columns"])
    return graph.model


def simcc(order="xy"):
    graph = OnnxGraph("simcc")
    maps = resized(graph, responses(graph), 2, 2, "asymmetric")
    for axis in order:
        bins = graph.node("ReduceMax", maps, axes=[2 if axis == "x" else 3], keepdims=0)
        graph.output(f"simcc_{axis}", bins, ["batch", 3, f"bins_{axis}"])
    return graph.model


def coordinates(unit=(1, 1)):
    graph = OnnxGraph("coordinates")
    flat = graph.reshape(responses(graph), 0, 3, -1)
    shares = graph.node("Softmax", graph.node("Mul", flat, floats(40)), axis=-1)
    centres = (np.mgrid[:HEIGHT, :WIDTH][::-1].reshape(2, -1).T + 0.5) / unit
    graph.output("keypoints", graph.node("MatMul", shares, floats(centres)), ["batch", 3, 2])
    return graph.model


def add_model(client, folder, model, name, head="heatmaps", **options):
    """The import's job, not yet waited for."""
    path = folder / f"{name}.onnx"
    path.write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
    return client.models.create(path, name=name, head=head, **{"joints": JOINTS} | options)


def yolo(end_to_end=False):
    """One person, around the dots. It gives a near copy and a faint thing too, as YOLO would."""
    side, graph = 320, OnnxGraph("yolo")
    flat = graph.reshape(responses(graph, (side, side), mean=0, std=255), 0, 3, -1)
    shares = graph.node("Softmax", graph.node("Mul", flat, floats(40)), axis=-1)
    centres = np.mgrid[:side, :side][::-1].reshape(2, -1).T + 0.5
    xy = graph.reshape(graph.node("MatMul", shares, floats(centres)), 0, 1, 6)
    # Each row is a linear function of the six coordinates. The box is 80×120, around the nose.
    first = 6 if end_to_end else 5
    weights, bias = np.zeros((6, first + 9)), np.zeros((3, first + 9))
    weights[range(6), [first + 3 * joint + axis for joint in range(3) for axis in (0, 1)]] = 1
    weights[[0, 1], [0, 1]] = 1
    if end_to_end:
        weights[[0, 1], [2, 3]] = 1
    bias[:, :4] = (-40, -60, 40, 60) if end_to_end else (0, 0, 80, 120)
    bias[:, 4], bias[:, first + 2 :: 3] = (0.8, 0.9, 0.1), 0.7
    bias[0, 0] += 2
    bias[2, :2] += 100
    rows = graph.node("Add", graph.node("MatMul", xy, floats(weights)), floats(bias))
    rows = rows if end_to_end else graph.node("Transpose", rows, perm=[0, 2, 1])
    graph.output("output0", rows, ["batch", "rows", "columns"])
    return graph.model
