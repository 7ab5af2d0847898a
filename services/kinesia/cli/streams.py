"""`kinesia watch`, and what it shares with `kinesia video`."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any

import click

from kinesia.cli import photos
from kinesia.cli.edge import Uplink
from kinesia.cli.pose import quality_option
from kinesia.cli.sources import RETRY_SECONDS, Picture, pictures_from

if TYPE_CHECKING:
    from kinesia_client.streams import OpenStream
    from kinesia_client.types import Event, FrameResult


def _names(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> Any:
    return [name.strip() for names in given for name in names.split(",")] or None


def follow_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options of a stream, under the names that the SDK takes."""
    for option in (
        click.option("--cooldown", type=float, help="Seconds from one hand sign to the next (1)."),
        click.option("--hold", type=float, help="Seconds for which a hand sign is held (0.5)."),
        click.option("--exercise", help="auto, none, a name such as squat, or a joint (auto)."),
        click.option("--max-people", type=int, help="The most people to follow (10)."),
        quality_option,
        photos.mirrored_option,
        click.option("--model", "models", multiple=True, callback=_names, help="A trained model."),
        click.option(
            "--include",
            multiple=True,
            callback=_names,
            help="Any of pose, hands, faces and gestures, with commas (pose).",
        ),
    ):
        command = option(command)
    return command


@click.command()
@click.argument("source")
@follow_options
@click.option("--fps", type=click.FloatRange(0.1), help="Send at most this many frames a second.")
@click.option("--camera", help="Put those who are seen on the map, as this camera's.")
@click.option("--edge", is_flag=True, help="Read the pictures here, and send only sightings.")
@click.option(
    "--edge-url", default="http://127.0.0.1:8000", help="The Kinesia on this machine, for --edge."
)
@click.option("--frames", is_flag=True, help="Print every frame's result as JSON, not only events.")
@photos.json_option
@photos.url_option
def watch(
    source: str,
    fps: float | None,
    url: str | None,
    edge_url: str,
    *,
    edge: bool,
    frames: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Send a webcam (0), a camera's address (rtsp://…) or a video file, and print the events.

    It reconnects to the camera and to the service by itself. Ctrl-C stops it.
    """
    import msgspec

    from kinesia_client import Kinesia

    def tell(events: list["Event"]) -> None:
        for event in events:
            click.echo(msgspec.json.encode(event) if as_json or frames else event_line(event))

    if edge and not options["camera"]:
        raise click.UsageError("--edge needs --camera, with the camera's name at the centre.")
    with ExitStack() as opened:
        client, uplink = opened.enter_context(Kinesia(url)), None
        if edge:
            uplink = opened.enter_context(Uplink(client, options.pop("camera")))
            client, options = (
                opened.enter_context(Kinesia(edge_url)),
                uplink.stream_options(options),
            )
        feed = opened.enter_context(_Feed(lambda: client.streams.open(**options)))
        with suppress(KeyboardInterrupt):
            for result in feed.send(pictures_from(source, fps)):
                if uplink:
                    uplink.send(result, bool(options["mirrored"]))
                if frames:
                    click.echo(msgspec.json.encode(result))
                else:
                    tell(result.events)
        tell(feed.stream.close())


def event_line(event: "Event") -> str:
    minutes, seconds = divmod(event.start, 60)
    details = f" ({event.side})" if event.side else ""
    if event.type == "repetition":
        details = (
            f" {event.count}: {event.joint} {event.min_angle:.0f}° to {event.max_angle:.0f}°, "
            f"down {event.down_seconds:.1f} s, up {event.up_seconds:.1f} s"
        )
    label = "".join(letter if letter.isprintable() else "?" for letter in event.label)
    return f"{minutes:3.0f}:{seconds:04.1f}  #{event.track:<3} {event.type:<12} {label}{details}"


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
