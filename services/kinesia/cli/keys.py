"""`kinesia keys`: keys that may do less than the service's own."""

from typing import Any

import click

from kinesia.cli.photos import url_option


@click.group()
def keys() -> None:
    """Make, list and revoke API keys with scopes."""


@keys.command()
@click.argument("name")
@click.option(
    "--scope",
    "scopes",
    multiple=True,
    type=click.Choice(["infer", "identities", "map", "train", "metrics"]),
    help="What it may do. May repeat.",
)
@click.option("--camera", help="The one camera for which it may report.")
@url_option
def create(name: str, scopes: Any, camera: str | None, url: str | None) -> None:
    """Make a key, and print its secret, which cannot be shown again."""
    from kinesia_client import Kinesia

    if not (scopes or camera):
        raise click.UsageError("Say what the key may do, with --scope or --camera.")
    with Kinesia(url) as client:
        click.echo(client.keys.create(name, scopes, camera=camera).secret)


@keys.command("list")
@url_option
def list_keys(url: str | None) -> None:
    """List the keys, newest first."""
    from kinesia_client import Kinesia

    with Kinesia(url) as client:
        for key in client.keys.list():
            grants = [*key.scopes, *([f"camera {key.camera}"] if key.camera else [])]
            click.echo(f"{key.id}  {key.created:%Y-%m-%d}  {key.name:<24} {', '.join(grants)}")


@keys.command()
@click.argument("key_id", metavar="ID")
@url_option
def revoke(key_id: str, url: str | None) -> None:
    """Revoke a key at once, and close its sockets and feeds."""
    from kinesia_client import Kinesia

    with Kinesia(url) as client:
        client.keys.revoke(key_id)
