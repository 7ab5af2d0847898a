"""`kinesia watch`."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any

import click

from kinesia.cli.connection import with_client
from kinesia.cli.edge import Uplink
from kinesia.cli.following import event_line, follow_options
from kinesia.cli.options import json_option
from kinesia.cli.output import json_line
from kinesia.cli.sources import RETRY_SECONDS, Picture, pictures_from

if TYPE_CHECKING:
    from kinesia_client import Kinesia
    from kinesia_client.streams import OpenStream
    from kinesia_client.types import Event, FrameResult


@click.command()
@click.argument("source")
@follow_options
@click.option("--fps", type=click.FloatRange(0.1), help="Send at most this many frames a second.")
@click.option("--camera", help="Put those who are seen on the map, as this camera's.")
@click.option("--edge", is_flag=True, help="Read the pictures here, and send only sightings.")
@click.option(
    "--edge-url",
    default="http://127.0.0.1:8000",
    help="The Kinesia on this machine, for --edge. If it has a key, set KINESIA_EDGE_KEY.",
)
@click.option("--frames", is_flag=True, help="Print every frame's result as JSON, not only events.")
@json_option
@with_client
def watch(
    client: "Kinesia",
    source: str,
    fps: float | None,
    edge_url: str,
    *,
    edge: bool,
    frames: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Print the events of a webcam or a camera as they happen.

    SOURCE is a webcam's number such as 0, an address such as rtsp://camera/live, or a video file.
    It reconnects to the camera and to the service by itself. Ctrl-C stops it.
    """
    from kinesia_client import Kinesia

    def tell(events: list["Event"]) -> None:
        for event in events:
            click.echo(json_line(event) if as_json or frames else event_line(event))

    if edge and not options["camera"]:
        raise click.UsageError("--edge needs --camera, with the camera's name at the centre.")
    with ExitStack() as opened:
        uplink = None
        if edge:
            uplink = opened.enter_context(Uplink(client, options.pop("camera")))
            client = opened.enter_context(Kinesia(edge_url, os.environ.get("KINESIA_EDGE_KEY", "")))
            options = uplink.stream_options(options)
        feed = opened.enter_context(_Feed(lambda: client.streams.open(**options)))
        with suppress(KeyboardInterrupt):
            for result in feed.send(pictures_from(source, fps)):
                if uplink:
                    uplink.send(result, bool(options["mirrored"]))
                if frames:
                    click.echo(json_line(result))
                else:
                    tell(result.events)
        tell(feed.stream.close())


class _Feed:
    """A stream that outlasts the service's outages, and is opened again if it was lost in one."""

    def __init__(self, open_stream: Callable[[], "OpenStream"]) -> None:
        self._open = open_stream
        self.stream = open_stream()

    def send(self, pictures: Iterable[Picture]) -> Iterator["FrameResult"]:
        from kinesia_client import ConflictError, NotFoundError, UnavailableError, UnreachableError

        for picture in pictures:
            is_down = is_lost = False
            while True:
                try:
                    if is_lost:
                        self.stream, is_lost = self._open(), False
                    yield self.stream.send(*picture)
                    break
                except NotFoundError:
                    if is_lost:  # not the stream, then, but a model
                        raise
                    is_lost = True
                except (ConflictError, UnavailableError, UnreachableError) as error:
                    if not is_down:
                        click.echo(f"{error} Trying again until it answers.", err=True)
                    is_down = True
                    time.sleep(RETRY_SECONDS)

    def __enter__(self) -> "_Feed":
        return self

    def __exit__(self, *failure: Any) -> None:
        if failure[0]:
            self.stream.__exit__(*failure)
