"""`kinesia hands`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kinesia.cli import photos

if TYPE_CHECKING:
    from kinesia_client.types import HandsResult


@click.command()
@photos.photos_argument
@click.option("--max-hands", type=click.IntRange(1, 100), help="The most hands in a photo (20).")
@click.option("--model", help="A hands model: NAME, or NAME@2.")
@photos.mirrored_option
@photos.overlay_option
@photos.json_option
@photos.url_option
def hands(
    paths: tuple[Path, ...], url: str | None, as_json: bool, overlay: Path | None, **options: Any
) -> None:
    """Find the hands and their gestures in photos, or in folders of photos."""
    from kinesia_client import Kinesia

    with Kinesia(url) as client:
        send = partial(client.hands, **options)
        draw = partial(client.overlay, include=["hands"], **options)
        photos.send_photos(paths, send, _summarise, draw, as_json=as_json, overlay=overlay)


def _summarise(result: "HandsResult") -> str:
    count = len(result.hands)
    lines = [f"{count} {'hand' if count == 1 else 'hands'}"]
    for hand in result.hands:
        gesture = hand.gesture
        shown = f"{gesture.label} ({gesture.score:.0%})" if gesture.label else "no gesture"
        lines.append(f"  {hand.side} at ({hand.box.x:.0f}, {hand.box.y:.0f})  {shown}")
    return "\n".join(lines)
