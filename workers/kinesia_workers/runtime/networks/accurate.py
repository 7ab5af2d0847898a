"""What `quality=accurate` adds: Meta's DETR, and the heavy BlazePose."""

from dataclasses import replace
from pathlib import Path

from kinesia_workers.runtime.networks import body
from kinesia_workers.runtime.sources import Download
from kinesia_workers.runtime.specs import ModelSpec


def _detr_as_onnx(weights: Path) -> bytes:
    from safetensors import safe_open

    from kinesia_workers.runtime.detr import Detr

    with safe_open(weights, "numpy") as file:
        return Detr(file.get_tensor, PERSON_DETECTOR.side).to_bytes()


PERSON_DETECTOR = ModelSpec(
    filename="detr_resnet_50.safetensors",
    sha256="830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
    source=Download(
        "https://huggingface.co/facebook/detr-resnet-50/resolve/"
        "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b/model.safetensors"
    ),
    licence="Apache-2.0",
    side=640,
    pixel_range=(0, 1),
    outputs=(0, 1),
    to_onnx=_detr_as_onnx,
    fetched_at_start=False,
)
HEAVY_POSE_LANDMARKS = replace(
    body.POSE_LANDMARKS,
    filename="pose_landmark_heavy.tflite",
    sha256="59e42d71bcd44cbdbabc419f0ff76686595fd265419566bd4009ef703ea8e1fe",
    source=Download(
        "https://storage.googleapis.com/mediapipe-assets/modules/pose_landmark/"
        "pose_landmark_heavy.tflite?generation=1782183666398574"
    ),
    int8=False,
    fetched_at_start=False,
)
