"""Google's BlazeFace and face mesh, and dlib's face embedding."""

from pathlib import Path

from kinesia_workers.runtime.sources import Download, mediapipe
from kinesia_workers.runtime.specs import ModelSpec


def _dlib_to_onnx(path: Path) -> bytes:
    from kinesia_workers.runtime.dlib_resnet import to_onnx

    return to_onnx(path)


NEAR_FACE_DETECTOR = ModelSpec(
    filename="face_detection_short_range.tflite",
    sha256="bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8",
    source=mediapipe("face_detection/face_detection_short_range.tflite"),
    licence="Apache-2.0",
    side=128,
    pixel_range=(-1, 1),
    outputs=(0, 1),
)
FAR_FACE_DETECTOR = ModelSpec(
    filename="face_detection_full_range_sparse.tflite",
    sha256="2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
    source=mediapipe("face_detection/face_detection_full_range_sparse.tflite"),
    licence="Apache-2.0",
    side=192,
    pixel_range=(-1, 1),
    outputs=(0, 1),
)
FACE_MESH = ModelSpec(
    filename="face_landmark.tflite",
    sha256="1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
    source=mediapipe("face_landmark/face_landmark.tflite"),
    licence="Apache-2.0",
    side=192,
    pixel_range=(0, 1),
    outputs=(0, 1),
)
FACE_EMBEDDER = ModelSpec(
    filename="dlib_face_recognition_resnet_model_v1.dat",
    sha256="55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
    source=Download(
        "https://github.com/davisking/dlib-models/raw/fd81b6308a6a73d4ce08859eb2f4b628a21e27a2/"
        "dlib_face_recognition_resnet_model_v1.dat.bz2"
    ),
    licence="public domain",
    side=150,
    pixel_range=(-128 / 256, 127 / 256),
    outputs=(0,),
    to_onnx=_dlib_to_onnx,
)
