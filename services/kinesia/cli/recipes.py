"""`kinesia recipes`."""

from typing import TYPE_CHECKING

import click

from kinesia.cli.connection import with_client
from kinesia.cli.output import json_line

if TYPE_CHECKING:
    from kinesia_client import Kinesia


@click.command()
@with_client
def recipes(client: "Kinesia") -> None:
    """List the ways to train a model, with their options."""
    for recipe in client.trainings.recipes():
        marks = [recipe.kind, *["default"] * recipe.default]
        marks += [f"needs kinesia[{recipe.extra}]"] if recipe.extra else []
        defaults = (
            f"{name}={json_line(option['default'])}" if "default" in option else name
            for name, option in recipe.options["properties"].items()
        )
        click.echo(f"{recipe.name} ({', '.join(marks)})\n  {recipe.description}")
        click.echo(f"  {' '.join(defaults)}")
