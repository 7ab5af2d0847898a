"""MediaPipe Hands behind Flask, with its default networks and two hands. It names no gesture."""

import cv2
import mediapipe
import numpy as np
from flask import Flask, request

app = Flask(__name__)
hands = mediapipe.solutions.hands.Hands(static_image_mode=True)
NAMES = [landmark.name.lower() for landmark in mediapipe.solutions.hands.HandLandmark]


@app.get("/health")
def health() -> str:
    return "ok"


@app.post("/v1/hands")
def find() -> dict[str, object]:
    bgr = cv2.imdecode(np.frombuffer(request.get_data(), np.uint8), cv2.IMREAD_COLOR)
    assert bgr is not None
    height, width = bgr.shape[:2]
    found = hands.process(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
    results = [
        {
            "side": side.classification[0].label,
            "keypoints": [
                {"name": name, "x": p.x * width, "y": p.y * height, "z": p.z * width}
                for name, p in zip(NAMES, joints.landmark, strict=True)
            ],
        }
        for joints, side in zip(
            found.multi_hand_landmarks or [], found.multi_handedness or [], strict=True
        )
    ]
    return {"hands": results}
