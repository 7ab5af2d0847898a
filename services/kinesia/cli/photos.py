"""What the commands that send photos share: finding the files, sending them, and printing."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import click

Result = TypeVar("Result")

_IN_FLIGHT = 12

# The key comes from KINESIA_API_KEY alone, since other users can read a command line.
url_option = click.option("--url", help="The service (http://127.0.0.1:8000).  [KINESIA_URL]")
json_option = click.option(
    "--json/--text",
    "as_json",
    default=lambda: not sys.stdout.isatty(),
    help="Print lines of JSON (when piped), or a summary (in a terminal).",
)
overlay_option = click.option(
    "--overlay",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also save each photo in this folder, with the results drawn.",
)
mirrored_option = click.option("--mirrored", is_flag=True, help="The images are selfie views.")
photos_argument = click.argument(
    "paths", metavar="PHOTO...", nargs=-1, required=True, type=click.Path(True, path_type=Path)
)


def send_photos(
    paths: Sequence[Path],
    send: Callable[[bytes], Result],
    summarise: Callable[[Result], str],
    draw: Callable[[bytes], bytes],
    *,
    as_json: bool,
    overlay: Path | None,
) -> None:
    photos = _find_photos(paths)
    targets = _overlay_paths(photos, overlay) if overlay else {}

    def send_photo(photo: Path) -> Result:
        result = send(image := photo.read_bytes())
        if photo in targets:
            targets[photo].write_bytes(draw(image))
        return result

    send_files(photos, send_photo, summarise, as_json=as_json, noun="photos")


def send_files(
    files: Sequence[Path],
    send: Callable[[Path], Result],
    summarise: Callable[[Result], str],
    *,
    as_json: bool,
    noun: str = "files",
) -> None:
    """Print a result for each file, in order. One that fails is reported, and the rest go on."""
    from concurrent.futures import ThreadPoolExecutor

    import msgspec

    from kinesia_client import InvalidRequestError, TooLargeError

    def report(file: Path) -> tuple[str, bool]:
        name = click.format_filename(file)
        try:
            result = send(file)
        except (InvalidRequestError, TooLargeError, OSError) as error:
            return f"{name}: {error}", True
        if as_json:
            return msgspec.json.encode(
                {"file": name, **msgspec.to_builtins(result)}
            ).decode(), False
        return f"{name}: {summarise(result)}", False

    failures = 0
    pool = ThreadPoolExecutor(_IN_FLIGHT)
    try:
        for line, failed in pool.map(report, files):
            click.echo(line, err=failed)
            failures += failed
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        raise click.ClickException(f"{failures} of {len(files)} {noun} failed.")


def _find_photos(paths: Sequence[Path]) -> list[Path]:
    from kinesia_client.images import photos_in

    photos = [photo for path in paths for photo in (photos_in(path) if path.is_dir() else [path])]
    if not photos:
        raise click.ClickException("There is no photo in that folder.")
    return list(dict.fromkeys(photos))


def _overlay_paths(photos: Sequence[Path], folder: Path) -> dict[Path, Path]:
    """A name for each overlay that is neither a photo's nor another overlay's."""
    folder.mkdir(parents=True, exist_ok=True)
    taken = {photo.resolve() for photo in photos}
    targets = {}
    for photo in photos:
        target, copies = folder / f"{photo.stem}.overlay.jpg", 1
        while target.resolve() in taken:
            copies += 1
            target = folder / f"{photo.stem}.overlay-{copies}.jpg"
        taken.add(target.resolve())
        targets[photo] = target
    return targets
