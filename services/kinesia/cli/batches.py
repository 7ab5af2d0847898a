"""Sending many files at once."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import click

from kinesia.cli.options import FILE
from kinesia.cli.output import json_line

Result = TypeVar("Result")

_IN_FLIGHT = 12

files_argument = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE)


def send_files(
    files: Sequence[Path],
    send: Callable[[Path], Result],
    summarise: Callable[[Result], str],
    *,
    as_json: bool,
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
            return json_line({"file": name, **msgspec.to_builtins(result)}), False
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
        raise click.ClickException(f"{failures} of {len(files)} files failed.")
