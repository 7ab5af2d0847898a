"""Make the built-in gesture model from the public sets in the folder DATA."""

import tempfile
from pathlib import Path

import click

from tools.builtin import make
from tools.gesture_sets import CREDITS, builtin_set, sustained, write_lines


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        files = []
        for name in CREDITS:
            lines = builtin_set(data, name)
            files.append(write_lines(Path(scratch, f"{name}.jsonl"), [*lines, *sustained(lines)]))
        make("gestures", files, [], {}, "; ".join(CREDITS.values()))


if __name__ == "__main__":
    main()
