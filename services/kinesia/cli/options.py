"""The options and kinds of argument that several commands take."""

import sys
from pathlib import Path

import click

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)
LAYOUT = click.Choice(["blazepose33", "coco17", "openpose18", "body25", "kinect20"])

json_option = click.option(
    "--json/--text",
    "as_json",
    default=lambda: not sys.stdout.isatty(),
    help="Print lines of JSON (when piped), or a summary (in a terminal).",
)
mirrored_option = click.option("--mirrored", is_flag=True, help="The view is a selfie's.")
model_option = click.option("--model", help="A trained model: NAME, or NAME@2 (the active one).")
quality_option = click.option(
    "--quality",
    type=click.Choice(["fast", "accurate"]),
    help="accurate is slower, and also finds small, hidden and turned-away people (fast).",
)
