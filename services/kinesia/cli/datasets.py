"""`kinesia datasets`."""

from typing import TYPE_CHECKING

import click

from kinesia.cli.connection import with_client
from kinesia.cli.output import echo_table

if TYPE_CHECKING:
    from kinesia_client import Kinesia


@click.group()
def datasets() -> None:
    """List and delete uploaded datasets."""


@datasets.command("list")
@with_client
def list_datasets(client: "Kinesia") -> None:
    """List datasets, newest first."""
    rows = (
        (one.id, one.kind, one.examples, ", ".join(one.labels)) for one in client.datasets.list()
    )
    echo_table(["id", "kind", "examples", "labels"], rows)


@datasets.command()
@click.argument("dataset_id", metavar="ID")
@with_client
def delete(client: "Kinesia", dataset_id: str) -> None:
    """Delete a dataset with its files."""
    client.datasets.delete(dataset_id)
