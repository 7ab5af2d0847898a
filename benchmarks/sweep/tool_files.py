"""The same movement as other tools save it."""

import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.sweep.inputs import Inputs
from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.formats.skeletons import BLAZEPOSE33, BODY25, COCO17, KINECT20, KINECT25, Skeleton

_FPS, _SIDE, _PIXELS_PER_METRE = 30, 1000, 400


class ToolFiles:
    """Each method writes the movement in one format, and gives its path."""

    def __init__(self, make: Inputs, frames: int) -> None:
        self._folder = make.folder
        self._metres = Keypoints.of(KINECT20, np.array(make.moves(frames), float))

    def table(self) -> Path:
        header = ["time", *(f"{joint}_{part}" for joint in COCO17.joints for part in "xy")]
        bodies = enumerate(self._pixels(COCO17))
        return self._rows("wide.csv", [header, *([at / _FPS, *xy.ravel()] for at, xy in bodies)])

    def long_table(self) -> Path:
        rows = [
            [at / _FPS, joint, *xy]
            for at, body in enumerate(self._pixels(COCO17))
            for joint, xy in zip(COCO17.joints, body, strict=True)
        ]
        return self._rows("long.csv", [["time", "landmark", "x", "y"], *rows])

    def trc(self) -> Path:
        frames, names = (1000 * self._in(KINECT20)).round(1), KINECT20.joints
        head: list[Sequence[object]] = [
            ["PathFileType", 4, "(X/Y/Z)", "take.trc"],
            ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
            [_FPS, _FPS, len(frames), len(names), "mm"],
            ["Frame#", "Time", *(cell for name in names for cell in (name, "", ""))],
            ["", "", *(f"{axis}{at + 1}" for at in range(len(names)) for axis in "XYZ")],
        ]
        rows = ([at + 1, at / _FPS, *frame.ravel()] for at, frame in enumerate(frames))
        return self._rows("take.trc", [*head, *rows], "\t")

    def ntu(self) -> Path:
        rows: list[Sequence[object]] = [[len(self._metres)]]
        for body in self._in(KINECT25):
            rows += [[1], [72057594037930000, 0, 1, 1, 1, 1, 0, 0.1, 0.1, 2], [25]]
            rows += [[*joint, *[0.1234567] * 8, 2 * any(joint)] for joint in body.tolist()]
        return self._rows("take.skeleton", rows, " ")

    def mmpose(self) -> Path:
        frames = [
            {"frame_id": at, "instances": [{"keypoints": body, "keypoint_scores": [0.9] * 17}]}
            for at, body in enumerate(self._pixels(COCO17).tolist())
        ]
        return self._json("mmpose.json", {"meta_info": {}, "instance_info": frames})

    def mediapipe(self) -> Path:
        frames = [
            {"landmarks": [[{"x": x, "y": y, "z": 0, "visibility": 0.9} for x, y in body]]}
            for body in (self._pixels(BLAZEPOSE33) / _SIDE).tolist()
        ]
        return self._json("mediapipe.json", frames)

    def ultralytics(self) -> Path:
        frames = [
            [{"name": "person", "keypoints": {"x": x, "y": y, "visible": [0.9] * 17}}]
            for x, y in self._pixels(COCO17).swapaxes(1, 2).tolist()
        ]
        return self._json("ultralytics.json", frames)

    def openpose(self) -> Path:
        (self._folder / "openpose").mkdir()
        for at, body in enumerate(self._pixels(BODY25)):
            person = {"pose_keypoints_2d": np.c_[body, 0.9 * body.any(axis=1)].ravel().tolist()}
            self._json(f"openpose/{at:012}_keypoints.json", {"people": [person]})
        return self._folder / "openpose"

    def _in(self, layout: Skeleton) -> Floats:
        """Metres, with zeros for the joints that a Kinect has nothing like."""
        return np.asarray(np.nan_to_num(self._metres.to(layout).points), float).round(4)

    def _pixels(self, layout: Skeleton) -> Floats:
        xy = _SIDE / 2 - _PIXELS_PER_METRE * self._metres.to(layout).xy.astype(float)
        return np.asarray(np.nan_to_num(xy), float).round(2)

    def _rows(self, name: str, rows: Iterable[Sequence[object]], delimiter: str = ",") -> Path:
        with (self._folder / name).open("w", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
        return self._folder / name

    def _json(self, name: str, content: object) -> Path:
        (self._folder / name).write_text(json.dumps(content))
        return self._folder / name
