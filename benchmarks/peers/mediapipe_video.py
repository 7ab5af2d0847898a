"""MediaPipe Pose in its tracking mode over a video. Prints the frames and the loop's seconds."""

import sys
import time

import cv2
import mediapipe

with mediapipe.solutions.pose.Pose(model_complexity=1) as pose:
    started, video, people = time.perf_counter(), cv2.VideoCapture(sys.argv[1]), []
    while (bgr := video.read()[1]) is not None:
        found = pose.process(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)).pose_landmarks
        people.append(found and [(p.x, p.y, p.z, p.visibility) for p in found.landmark])
    print(len(people), time.perf_counter() - started)
