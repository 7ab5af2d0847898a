"""Make the built-in posture model from the folder that holds tringn's X and Y files.

Those rows hold a narrow range of views, and nobody who sits on a chair or lies. Stick figures in
all five postures are learnt beside them.
"""

import tempfile
from pathlib import Path

import click
import numpy as np

from tools.builtin import make
from tools.posture_figures import POSTURES, figures

CREDIT = "tringn, 2D-Keypoints-based-Pose-Classifier; and stick figures drawn by Kinesia"
FIGURES = {"standing": 300, "bending": 250, "crouching": 450, "sitting": 1000, "lying": 600}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "labels.txt").write_text("\n".join(POSTURES))
        Path(scratch, "figures.jsonl").write_text(figures(FIGURES, np.random.default_rng(0)))
        rows = [folder / f"{axis}_{side}.txt" for axis in "XY" for side in ("train", "test")]
        make("postures", [*rows, Path(scratch)], [], {"epochs": 1500}, CREDIT)


if __name__ == "__main__":
    main()
