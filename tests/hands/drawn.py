"""Made-up hands, as joints and as pictures that the networks take for hands."""

import cv2
import numpy as np
from PIL import Image

# A right hand with its palm to the camera: each finger's knuckle, lean in degrees, and length.
_FINGERS = [((26, -88), 8, 80), ((4, -93), 0, 88), ((-17, -87), -7, 81), ((-35, -76), -17, 63)]
_OPEN_THUMB = [(24, -12), (47, -33), (63, -55), (79, -70)]
_SHUT_THUMB = [(24, -12), (38, -38), (22, -58), (2, -62)]
RAISED = {"five": (0, 1, 2, 3), "vee": (0, 1), "horns": (0, 3), "three": (0, 1, 2)}
RAISED |= {"fist": (), "two": (0, 1)}


def hand_joints(shape, turn=0.0, rng=None):
    """(21, 2), with the wrist at the origin. `turn` is clockwise, in degrees."""
    joints = [(0, 0), *(_OPEN_THUMB if shape == "five" else _SHUT_THUMB)]
    for finger, (knuckle, lean, length) in enumerate(_FINGERS):
        angle = np.radians(1.6 * lean - 6 * (shape == "vee" and finger == 1))
        reach = (0, 0.45, 0.75, 1) if finger in RAISED[shape] else (0, 0.2, -0.15, -0.4)
        joints += [
            knuckle + length * part * np.array([np.sin(angle), -np.cos(angle)]) for part in reach
        ]
    joints = np.array(joints, float) + (rng.normal(0, 3, (21, 2)) if rng else 0)
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return joints @ [[cos, sin], [-sin, cos]]


def hand_picture(joints, size=(400, 400), wrist=(190, 300)):
    pixels = np.full((size[1], size[0], 3), (70, 95, 125), np.uint8)
    points = (joints + wrist).astype(np.int32)

    def limb(chain, width):
        for step in np.linspace(0, 1, 6):  # lighter towards its middle, so that it looks round
            skin = (np.array([170, 115, 90]) + step**0.5 * np.array([62, 68, 66])).tolist()
            cv2.polylines(pixels, [chain], False, skin, int(width * (1 - 0.8 * step)), cv2.LINE_AA)

    limb(np.array([points[0], points[0] - 2 * (points[9] - points[0])]), 58)
    for knuckle in (5, 9, 13, 17):
        limb(points[[0, knuckle]], 30)
    cv2.fillConvexPoly(pixels, cv2.convexHull(points[[0, 1, 2, 5, 9, 13, 17]]), (226, 174, 148))
    pixels = cv2.GaussianBlur(pixels, (0, 0), 2.5)
    for first in (17, 13, 9, 5, 1):
        limb(points[first : first + 4], 24 if first == 1 else 20)
    return Image.fromarray(cv2.GaussianBlur(pixels, (0, 0), 1))


def export_row(hand):
    """What an exported model of the joints takes, from a hand as the service gives it."""
    rightness = hand.side_score if hand.side == "right" else 1 - hand.side_score
    xy = [getattr(joint, axis) for axis in "xy" for joint in hand.keypoints]
    return np.array([[*xy, rightness]], np.float32)
