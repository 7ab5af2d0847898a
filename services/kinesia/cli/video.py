"""`kinesia video`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kinesia.cli.connection import with_client
from kinesia.cli.following import event_line, follow_options
from kinesia.cli.options import FILE, NEW_FOLDER, json_option
from kinesia.cli.output import counted, json_line

if TYPE_CHECKING:
    from kinesia_client import Kinesia
    from kinesia_client.types import VideoResult


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--out",
    "-o",
    type=NEW_FOLDER,
    help="The folder for frames.jsonl, joints.csv and overlay.mp4 (NAME.kinesia, here).",
)
@click.option("--overlay/--no-overlay", default=True, help="Whether to make overlay.mp4.")
@click.option(
    "--blur", is_flag=True, help="In overlay.mp4, blur everyone not enrolled, and keep the sound."
)
@click.option("--draw/--no-draw", default=True, help="Whether to draw skeletons and labels on it.")
@follow_options
@json_option
@with_client
def video(client: "Kinesia", file: Path, out: Path | None, as_json: bool, **options: Any) -> None:
    """Follow everyone through a video, and count repetitions.

    It prints the events, and saves each frame's joints and angles, and an overlay.
    """
    if options["blur"] and not options["overlay"]:
        raise click.UsageError("--blur needs the overlay. To have nothing drawn, use --no-draw.")
    folder = out or Path(f"{file.stem}.kinesia")
    if folder.resolve() == file.resolve().parent and file.name == "overlay.mp4":
        raise click.UsageError("The overlay would replace the video. Choose another --out.")
    job = client.videos.create(file, **options)
    try:
        job.wait()
    except KeyboardInterrupt:
        client.jobs.delete(job)
        raise
    try:
        saved = job.save(folder)
    except OSError as error:
        raise click.ClickException(f"{error}. The job {job.id} still has the files.") from error
    click.echo(json_line(job.result) if as_json else _summarise(job.summary))
    click.echo(f"Saved {', '.join(map(click.format_filename, saved))}", err=True)


def _summarise(result: "VideoResult") -> str:
    size = f"{result.image.width}×{result.image.height}"
    lines = [f"{counted(result.frames, 'frame')} of {size}, {result.seconds:.1f} s"]
    for track in result.tracks:
        repetitions = f", repetitions: {track.repetitions}" if track.repetitions else ""
        span = f"from {track.start:.1f} to {track.end:.1f} s"
        lines.append(f"  #{track.track:<3} {track.kind} {span}{repetitions}")
    return "\n".join([*lines, *map(event_line, result.events)])
