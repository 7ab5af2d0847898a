"""`kinesia cameras`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kinesia.cli.connection import with_client
from kinesia.cli.options import FILE, NEW_FILE
from kinesia.cli.output import echo_table
from kinesia.cli.sources import pictures_from

if TYPE_CHECKING:
    from kinesia_client import Kinesia
    from kinesia_client.types import Camera

_HEADINGS = ["camera", "room", "x", "y", "heading", "names", "calibrated", "state", "fps", "placed"]


@click.group()
def cameras() -> None:
    """Place and calibrate the cameras that feed the map."""


@cameras.command()
@click.argument("name")
@click.option("--at", type=(float, float), required=True, metavar="X Y", help="In metres.")
@click.option("--heading", type=float, required=True, help="In degrees: 0 is +x, and 90 is +y.")
@click.option("--field-of-view", type=float, required=True, help="The horizontal one, in degrees.")
@click.option("--tilt", type=float, help="Degrees below the horizontal (0).")
@click.option("--room", help="A label for those whom it sees.")
@click.option(
    "--identify/--count-only", default=None, help="Whether it recognises faces (it does)."
)
@with_client
def put(client: "Kinesia", name: str, at: tuple[float, float], **placement: Any) -> None:
    """Add a camera, or change one.

    An option that is left out stays as it was. A calibration that no longer holds is dropped.
    """
    old = next((camera for camera in client.cameras.list() if camera.name == name), None)
    kept: Any = {"tilt": old.tilt, "room": old.room} if old else {}
    kept |= {option: value for option, value in placement.items() if value is not None}
    echo_table(_HEADINGS, [_row(client.cameras.put(name, x=at[0], y=at[1], **kept))])


@cameras.command()
@click.argument("source")
@click.argument("file", type=NEW_FILE)
@click.option("--after", type=float, default=3, help="Seconds in which to take your place (3).")
def snapshot(source: str, file: Path, after: float) -> None:
    """Save one frame of a camera, to calibrate it by.

    SOURCE is as for `kinesia watch`, and FILE is a JPEG.
    """
    picture = next((picture for picture in pictures_from(source) if picture.time >= after), None)
    if picture is None:
        raise click.UsageError(f"The video ends before {after:g} s. Give a smaller --after.")
    file.write_bytes(picture.jpeg)
    click.echo(f"Saved {click.format_filename(file)}", err=True)


@cameras.command()
@click.argument("name")
@click.argument("frame", type=FILE)
@click.option("--distance", type=float, help="Metres from the lens to the face in the frame.")
@click.option(
    "--mark",
    "marks",
    type=(float, float, float, float),
    multiple=True,
    metavar="COLUMN ROW X Y",
    help="A spot on the floor: its pixel in the frame, and its place in metres. Give four or more.",
)
@with_client
def calibrate(
    client: "Kinesia",
    name: str,
    frame: Path,
    distance: float | None,
    marks: tuple[tuple[float, ...], ...],
) -> None:
    """Calibrate a camera by a face, or by marks on the floor. FRAME is a picture from it."""
    if distance is None and not marks:
        raise click.UsageError("Give a face's --distance, or --mark four spots on the floor.")
    if distance is not None:
        face = client.cameras.calibrate_face(name, frame, distance)
        click.echo(
            f"{name} places faces, to about {face.error:.2f} m. This one would be "
            f"{face.face_width:.2f} m wide; most are near 0.15 m."
        )
    if marks:
        points = [(mark[:2], mark[2:]) for mark in marks]
        feet = client.cameras.calibrate_floor(name, _upright_size(frame), points)
        click.echo(f"{name} places feet, to about {feet.error:.2f} m.")


@cameras.command("list")
@with_client
def list_cameras(client: "Kinesia") -> None:
    """List the cameras, with their health."""
    echo_table(_HEADINGS, map(_row, client.cameras.list()))


@cameras.command()
@click.argument("name")
@with_client
def delete(client: "Kinesia", name: str) -> None:
    """Delete a camera."""
    client.cameras.delete(name)


def _row(camera: "Camera") -> list[object]:
    health = camera.health
    place = (
        None if number is None else f"{number:g}" for number in (camera.x, camera.y, camera.heading)
    )
    flow = [f"{health.fps:g}", f"{health.placed} of {health.in_view}"]
    state = [health.state, *(flow if health.state == "live" else [None, None])]
    names = "yes" if camera.identify else "no"
    return [camera.name, camera.room, *place, names, ", ".join(camera.calibrated), *state]


def _upright_size(frame: Path) -> tuple[int, int]:
    from PIL import Image, ImageOps

    with Image.open(frame) as image:
        return ImageOps.exif_transpose(image).size
