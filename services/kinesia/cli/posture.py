"""`kinesia posture`."""

from pathlib import Path

import click

from kinesia.cli import photos


@click.command()
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(True, dir_okay=False, path_type=Path)
)
@click.option("--model", help="A trained model, as NAME or NAME@2 (the active one).")
@photos.json_option
@photos.url_option
def posture(files: tuple[Path, ...], model: str | None, url: str | None, as_json: bool) -> None:
    """Name the posture of everyone in OpenPose, AlphaPose or COCO results files."""
    import msgspec

    from kinesia_client import InvalidRequestError, Kinesia

    with Kinesia(url) as client:
        for file in files:
            name = click.format_filename(file)
            try:
                result = client.posture(file, model=model)
            except InvalidRequestError as error:
                raise click.ClickException(f"{name}: {error}") from error
            labels = ((one.posture and one.posture.label) or "unknown" for one in result.people)
            line = msgspec.json.encode({"file": name, "people": result.people})
            click.echo(line if as_json else f"{name}: {', '.join(labels) or 'nobody'}")
