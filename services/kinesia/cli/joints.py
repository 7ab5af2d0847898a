"""What the commands that read files of joints share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from kinesia.cli.options import FILE_OR_FOLDER, LAYOUT

Command = TypeVar("Command", bound=Callable[..., Any])

_SIDE = click.IntRange(min=1)
_PARAMETERS = (
    click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE_OR_FOLDER),
    click.option("--skeleton", type=LAYOUT, help="The joints' layout (told from the file)."),
    click.option(
        "--space",
        type=click.Choice(["pixels", "fractions", "world"]),
        help="What the coordinates mean (told from the file).",
    ),
    click.option("--width", type=_SIDE, help="The picture's, for joints that are fractions of it."),
    click.option("--height", type=_SIDE, help="The picture's."),
)


def joint_files(command: Command) -> Command:
    """Add the files, and the options for what they leave out."""
    for parameter in reversed(_PARAMETERS):
        command = parameter(command)
    return command
