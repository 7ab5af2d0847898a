"""`kinesia gestures`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kinesia.cli import photos

if TYPE_CHECKING:
    from kinesia_client.types import GesturesResult


@click.command()
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
@click.option(
    "--segment/--whole", default=True, help="Cut each file up, or take it as one gesture."
)
@click.option("--mirrored", is_flag=True, help="The joints are of a selfie view.")
@click.option("--model", metavar="NAME", help="A trained model, in place of the active one.")
@photos.json_option
@photos.url_option
def gestures(files: tuple[Path, ...], url: str | None, as_json: bool, **options: Any) -> None:
    """Find and name the gestures in skeleton sequences: JSON, or Kinect .log files."""
    from kinesia_client import Kinesia

    with Kinesia(url) as client:
        photos.send_files(files, partial(client.gestures, **options), _summarise, as_json=as_json)


def _summarise(result: "GesturesResult") -> str:
    count = sum(gesture.label is not None for gesture in result.gestures)
    lines = [f"{count} {'gesture' if count == 1 else 'gestures'}"]
    for gesture in result.gestures:
        best = ", ".join(f"{other.label} {other.score:.2f}" for other in gesture.alternatives)
        frames = f"{gesture.start}-{gesture.end}"
        lines.append(f"  frames {frames:<13} {gesture.label or '(unknown)':<12} {best}")
    return "\n".join(lines)
