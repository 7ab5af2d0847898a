"""Top-down pose networks: those that are trained here, and those that users import."""

from typing import Literal

from msgspec import Struct

POSE_KIND = "poses"

Head = Literal["coordinates", "heatmaps", "simcc"]


class PoseNetwork(Struct, kw_only=True):
    """The `config` of a stored pose model, whose `model.onnx` takes `uint8` (N, height, width, 3).

    Its head gives (N, joints, 2 or 3) as x, y and a score; (N, joints, rows, columns); or
    (N, joints, bins) for x and then for y.
    """

    head: Head
    skeleton: str
    joints: list[str]
    bones: list[tuple[str, str]] = []
    width: int
    height: int
    padding: float = 1.25
    units: Literal["pixels", "fractions"] = "pixels"
    udp: bool = True
