"""The `face_recognition` library behind Flask, with its defaults and 400 known encodings."""

import io
import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # There is a process for each core.

import face_recognition
import numpy as np
from flask import Flask, request

app = Flask(__name__)
KNOWN = np.random.default_rng(0).normal(0, 0.125, (400, 128))


@app.get("/health")
def health() -> str:
    return "ok"


@app.post("/v1/faces")
def find_faces() -> dict[str, object]:
    image = face_recognition.load_image_file(io.BytesIO(request.get_data()))
    boxes = face_recognition.face_locations(image)
    faces = []
    for box, encoding in zip(boxes, face_recognition.face_encodings(image, boxes), strict=True):
        distances = face_recognition.face_distance(KNOWN, encoding)
        nearest = int(distances.argmin())
        faces.append({"box": box, "identity": nearest if distances[nearest] <= 0.6 else None})
    return {"faces": faces}
