"""Make the built-in posture model from the folder that holds tringn's X and Y files.

Those rows hold a narrow range of views. Stick figures in plain postures, seen
from all round, are learnt beside them, so that the model holds for other cameras.
"""

import json
import tempfile
from pathlib import Path

import click
import numpy as np
from scipy.spatial.transform import Rotation

from kinesia.formats.keypoints import Floats
from tools.builtin import make

CREDIT = "tringn, 2D-Keypoints-based-Pose-Classifier; and stick figures drawn by Kinesia"
# Ranges in degrees: the trunk's lean, the thighs' lift and the knees' bend, and the stride.
POSTURES = {
    "standing": [(-12, 17), (-5, 12), (0, 20), (0, 28)],
    "bending": [(40, 115), (-5, 35), (0, 40), (0, 20)],
    "crouching": [(0, 55), (72, 125), (95, 155), (0, 15)],
}
FIGURES_OF_EACH = 250


def figure(posture: str, rng: np.random.Generator) -> dict[str, Floats]:
    """A person of some build, through a camera at some place. x is their left, and z ahead."""
    lean, lift, bend, stride = (rng.uniform(*limits) for limits in POSTURES[posture])
    trunk, thigh, shin = rng.normal([0.5, 0.42, 0.4], [0.04, 0.03, 0.03])
    shoulders, hips, spread = rng.uniform([0.14, 0.07, -2], [0.2, 0.14, 22])

    def limb(length: float, forward: float, outward: float = 0) -> Floats:
        turn = Rotation.from_euler("zx", [outward, -forward], degrees=True)
        return np.asarray(turn.apply([0, -length, 0]))

    joints = {"nose": limb(trunk, 180 - lean) + limb(0.19, 180 - lean - rng.uniform(-25, 40))}
    for side, sign in (("left", 1), ("right", -1)):
        hip, raised = np.array([sign * hips, 0, 0]), lift + sign * stride
        knee = hip + limb(thigh, raised, sign * spread)
        ankle = knee + limb(shin, raised - bend - rng.uniform(0, stride), sign * spread / 2)
        shoulder = np.array([sign * shoulders, 0, 0]) + limb(trunk, 180 - lean)
        # The arms go anywhere, so that they decide nothing where the trunk and the legs are plain.
        reach, out, flex = rng.uniform([-40, 0, 0], [180, 90, 130]) * rng.random() ** 0.5
        elbow = shoulder + limb(0.29, reach, sign * out)
        wrist = elbow + limb(0.26, reach + flex, sign * out)
        named = {"shoulder": shoulder, "elbow": elbow, "wrist": wrist}
        named |= {"hip": hip, "knee": knee, "ankle": ankle}
        joints |= {f"{side}_{part}": point for part, point in named.items()}
    camera = Rotation.from_euler("yx", [rng.uniform(0, 360), rng.uniform(-10, 25)], degrees=True)
    distance = rng.uniform(2.5, 8)
    seen = {name: camera.apply(point) for name, point in joints.items()}
    return {name: 500 + 1000 * p[:2] * [1, -1] / (distance - p[2]) for name, p in seen.items()}


def figures(count: int, rng: np.random.Generator) -> str:
    lines = (
        {
            "label": posture,
            "keypoints": [
                {"name": n, "x": x, "y": y} for n, (x, y) in figure(posture, rng).items()
            ],
        }
        for posture in POSTURES
        for _ in range(count)
    )
    return "".join(json.dumps(line) + "\n" for line in lines)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "labels.txt").write_text("\n".join(POSTURES))
        Path(scratch, "figures.jsonl").write_text(
            figures(FIGURES_OF_EACH, np.random.default_rng(0))
        )
        rows = [folder / f"{axis}_{side}.txt" for axis in "XY" for side in ("train", "test")]
        make("postures", [*rows, Path(scratch)], [], {"epochs": 600}, CREDIT)


if __name__ == "__main__":
    main()
