"""`kinesia faces`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kinesia.cli import photos

if TYPE_CHECKING:
    from kinesia_client.types import FacesResult


@click.command()
@photos.photos_argument
@click.option("--max-faces", type=click.IntRange(1, 500), help="The most faces in a photo (100).")
@photos.mirrored_option
@photos.overlay_option
@click.option("--blur", is_flag=True, help="In the overlays, blur everyone who is not enrolled.")
@photos.json_option
@photos.url_option
def faces(
    paths: tuple[Path, ...],
    url: str | None,
    as_json: bool,
    overlay: Path | None,
    blur: bool,
    **options: Any,
) -> None:
    """Find the faces in photos, or in folders of photos, and name those who enrolled."""
    from kinesia_client import Kinesia

    if blur and not overlay:
        raise click.UsageError("--blur needs --overlay, the folder for the blurred copies.")
    with Kinesia(url) as client:
        send = partial(client.faces, **options)
        draw = partial(client.overlay, include=["faces"], blur=blur, **options)
        photos.send_photos(paths, send, _summarise, draw, as_json=as_json, overlay=overlay)


def _summarise(result: "FacesResult") -> str:
    count = len(result.faces)
    lines = [f"{count} {'face' if count == 1 else 'faces'}"]
    for face in result.faces:
        who = f"{face.identity.name} (distance {face.distance:.2f})" if face.identity else "unknown"
        lines.append(f"  at ({face.box.x:.0f}, {face.box.y:.0f})  {who}")
    return "\n".join(lines)
