"""OpenVINO, without its telemetry. Import it from here and nowhere else."""

import sys

# Importing OpenVINO reports to Intel unless this module is missing.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino.passes  # noqa: E402
from openvino._offline_transformations import apply_moc_transformations  # noqa: E402

__all__ = ["apply_moc_transformations", "openvino"]
