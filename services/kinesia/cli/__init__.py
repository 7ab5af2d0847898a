"""The `kinesia` command. Each module here that defines a click command adds it.

`--help` imports them all, so they import what is heavy inside their functions.
"""

from typing import Any

import click

from kinesia import __version__
from kinesia.discovery import instances_in
from kinesia.errors import KinesiaError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            from kinesia_client import KinesiaError as ClientError

            if isinstance(error, KinesiaError | ClientError):
                raise click.ClickException(str(error)) from error
            raise


def main() -> None:
    commands = instances_in(__name__, click.Command)
    groups = [command for command in commands if isinstance(command, click.Group)]
    nested = [command for group in groups for command in group.commands.values()]
    root = _Commands(
        commands=[command for command in commands if command not in nested],
        help="Kinesia reads people in images, video and skeleton data.",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    click.version_option(__version__)(root)(prog_name="kinesia")
