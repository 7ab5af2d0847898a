"""Google's BlazePose."""

from kinesia_workers.runtime.sources import mediapipe
from kinesia_workers.runtime.specs import ModelSpec

POSE_DETECTOR = ModelSpec(
    filename="pose_detection.tflite",
    sha256="9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
    source=mediapipe("pose_detection/pose_detection.tflite"),
    licence="Apache-2.0",
    side=224,
    pixel_range=(-1, 1),
    outputs=(0, 1),
    half=False,  # rounding here shifts the crop, and the landmark network magnifies that
    int8=True,
)
POSE_LANDMARKS = ModelSpec(
    filename="pose_landmark_full.tflite",
    sha256="e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    source=mediapipe("pose_landmark/pose_landmark_full.tflite"),
    licence="Apache-2.0",
    side=256,
    pixel_range=(0, 1),
    outputs=(0, 1, 4, 3),  # landmarks, presence, metric landmarks, heatmaps; not the mask
    int8=True,
)
