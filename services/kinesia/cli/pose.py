"""`kinesia pose`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kinesia.cli import photos

if TYPE_CHECKING:
    from kinesia_client.types import PoseResult

LAYOUT = click.Choice(["blazepose33", "coco17", "openpose18", "body25", "kinect20"])
quality_option = click.option(
    "--quality",
    type=click.Choice(["fast", "accurate"]),
    help="accurate is slower, and also finds small, hidden and turned-away people (fast).",
)


@click.command()
@photos.photos_argument
@click.option("--max-people", type=click.IntRange(1, 100), help="The most people in a photo (10).")
@quality_option
@click.option("--model", multiple=True, help="A pose or posture model: NAME, or NAME@2.")
@click.option(
    "--skeleton",
    type=LAYOUT,
    help="The layout of the joints (blazepose33, or the pose model's own).",
)
@photos.mirrored_option
@photos.overlay_option
@photos.json_option
@photos.url_option
def pose(
    paths: tuple[Path, ...], url: str | None, as_json: bool, overlay: Path | None, **options: Any
) -> None:
    """Find the people in photos, or in folders of photos."""
    from kinesia_client import Kinesia

    with Kinesia(url) as client:
        send = partial(client.pose, **options)
        draw = partial(client.overlay, include=["pose"], **options)
        photos.send_photos(paths, send, _summarise, draw, as_json=as_json, overlay=overlay)


def _summarise(result: "PoseResult") -> str:
    count = len(result.people)
    lines = [f"{count} {'person' if count == 1 else 'people'}"]
    for person in result.people:
        box = person.box
        angles = (
            f"{name} {angle:.0f}°" for name, angle in person.angles.items() if angle is not None
        )
        lines.append(
            f"  {box.width:.0f}×{box.height:.0f} at ({box.x:.0f}, {box.y:.0f})  {', '.join(angles)}"
        )
    return "\n".join(lines)
