"""Google's MediaPipe Hands."""

from kinesia_workers.runtime.sources import mediapipe
from kinesia_workers.runtime.specs import ModelSpec

PALM_DETECTOR = ModelSpec(
    filename="palm_detection_full.tflite",
    sha256="1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    source=mediapipe("palm_detection/palm_detection_full.tflite"),
    licence="Apache-2.0",
    side=192,
    pixel_range=(0, 1),
    outputs=(0, 1),
    int8=True,
)
HAND_LANDMARKS = ModelSpec(
    filename="hand_landmark_full.tflite",
    sha256="11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
    source=mediapipe("hand_landmark/hand_landmark_full.tflite"),
    licence="Apache-2.0",
    side=224,
    pixel_range=(0, 1),
    outputs=(0, 1, 2),  # landmarks, presence, side; not the metric landmarks
    int8=True,
)
