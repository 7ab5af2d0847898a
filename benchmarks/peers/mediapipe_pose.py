"""MediaPipe Pose behind Flask, with its default network."""

import cv2
import mediapipe
import numpy as np
from flask import Flask, request

app = Flask(__name__)
pose = mediapipe.solutions.pose.Pose(static_image_mode=True, model_complexity=1)
NAMES = [landmark.name.lower() for landmark in mediapipe.solutions.pose.PoseLandmark]


@app.get("/health")
def health() -> str:
    return "ok"


@app.post("/v1/pose")
def estimate() -> dict[str, object]:
    bgr = cv2.imdecode(np.frombuffer(request.get_data(), np.uint8), cv2.IMREAD_COLOR)
    assert bgr is not None
    height, width = bgr.shape[:2]
    found = pose.process(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)).pose_landmarks
    if found is None:
        return {"people": []}
    keypoints = [
        {"name": name, "x": p.x * width, "y": p.y * height, "z": p.z * width, "score": p.visibility}
        for name, p in zip(NAMES, found.landmark, strict=True)
    ]
    return {"people": [{"keypoints": keypoints}]}
