"""Joints in the text formats of other tools."""

import numpy as np

from kinesia.formats.keypoints import Keypoints
from kinesia.formats.skeletons import COCO17, KINECT20, KINECT25

NAMED_COLUMNS = [f"{joint}_{axis}" for joint in COCO17.joints for axis in "xy"]


def lines(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def table(bodies, header=None, label=None):
    """A row for each body, after its label if there is one."""
    first = [label] if label else []
    heading = [["class"] * len(first) + header] if header else []
    return lines([*heading, *([*first, *body.ravel()] for body in bodies)])


def long_table(bodies, names=COCO17.joints):
    rows = [
        [frame, name, *point]
        for frame, body in enumerate(bodies)
        for name, point in zip(names, body, strict=True)
    ]
    return lines([["frame", "landmark", "x", "y"], *rows])


def trc(frames, fps=30):
    """Kinect frames in millimetres, with markers named like `RWrist`."""
    names = [n.title().replace("Left_", "L").replace("Right_", "R") for n in KINECT20.joints]
    head = [
        ["PathFileType", 4, "(X/Y/Z)", "take.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [fps, fps, len(frames), len(names), "mm"],
        ["Frame#", "Time", *(cell for name in names for cell in (name, "", ""))],
        ["", "", *(f"{axis}{at + 1}" for at in range(len(names)) for axis in "XYZ")],
        [],
    ]
    rows = [[at + 1, at / fps, *(1000 * frame).round(1).ravel()] for at, frame in enumerate(frames)]
    return lines([*head, *rows], "\t")


def in_layout(frames, skeleton):
    """Kinect frames in another layout, with zeros for the joints that it has no source for."""
    return np.nan_to_num(Keypoints.of(KINECT20, frames).to(skeleton).points.astype(float)).round(4)


def ntu(frames):
    """Each frame is a list of Kinect bodies."""
    rows = [[len(frames)]]
    for bodies in frames:
        rows.append([len(bodies)])
        for track, body in enumerate(bodies):
            rows += [[72057594037930000 + track, 0, 1, 1, 1, 1, 0, 0.1, 0.1, 2], [25]]
            rows += [[*joint, *[0.5] * 8, 2] for joint in in_layout(body, KINECT25)]
    return lines(rows, " ")
