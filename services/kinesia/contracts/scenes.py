"""What joins the capabilities in one image."""

from kinesia.contracts.operation import Operation
from kinesia.contracts.pose import PoseRequest

OVERLAY = Operation("overlay", "infer", PoseRequest, bytes)
ACCURATE_OVERLAY = Operation("accurate-overlay", "slow", PoseRequest, bytes)
