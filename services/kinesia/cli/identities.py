"""`kinesia enroll` and `kinesia identities`."""

import sys
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kinesia.cli import photos

if TYPE_CHECKING:
    from kinesia_client import Kinesia
    from kinesia_client.types import Enrolment

_PHOTOS_AT_ONCE = 10


@click.command()
@click.argument("folder", type=click.Path(True, file_okay=False, path_type=Path))
@click.option("--consent", is_flag=True, help="Everyone in the folder agreed to be recognised.")
@click.option("--on-map", is_flag=True, help="Those who are new also agreed to be on the map.")
@photos.url_option
def enroll(folder: Path, consent: bool, on_map: bool, url: str | None) -> None:
    """Enrol people from FOLDER, which holds a folder of photos for each, under their name.

    Someone who is already enrolled under that name gains the photos, so it is safe to repeat.
    """
    from kinesia_client import ConflictError, InvalidRequestError, Kinesia, TooLargeError

    people = _people_in(folder)
    if not (consent or (sys.stdin.isatty() and click.confirm(_question(len(people))))):
        raise click.ClickException("Only those who agreed can be enrolled. If so, add --consent.")
    failures = 0
    with Kinesia(url) as client:
        ids = {identity.name: identity.id for identity in client.identities.list()}
        for name, files in people.items():
            try:
                click.echo(_enrol(client, name, files, ids.get(name), on_map))
            except (ConflictError, InvalidRequestError, TooLargeError, OSError) as error:
                click.echo(f"{name}: {error}", err=True)
                failures += 1
    if failures:
        raise click.ClickException(f"{failures} of {len(people)} people failed.")


def _question(people: int) -> str:
    return "Did this person agree to be recognised?" if people == 1 else f"Did all {people} agree?"


def _people_in(folder: Path) -> dict[str, list[Path]]:
    from kinesia_client.images import photos_in

    people = defaultdict(list)
    for photo in photos_in(folder):
        name, *below = photo.relative_to(folder).parts
        if below:  # macOS stores the ë of a folder's name as two characters.
            people[unicodedata.normalize("NFC", click.format_filename(name))].append(photo)
        else:
            click.echo(
                f"Skipped {click.format_filename(name)}: it is in nobody's folder.", err=True
            )
    if not people:
        raise click.ClickException("Put each person's photos in a folder: FOLDER/NAME/photo.jpg.")
    return people


def _enrol(
    client: "Kinesia", name: str, files: list[Path], identity_id: str | None, on_map: bool
) -> str:
    notes: list[str] = []
    for first in range(0, len(files), _PHOTOS_AT_ONCE):
        some = files[first : first + _PHOTOS_AT_ONCE]
        if identity_id:
            enrolment = client.identities.add_photos(identity_id, *some)
        else:
            enrolment = client.identities.create(name, *some, consent=True, on_map=on_map)
        identity_id = enrolment.id
        notes += _notes(enrolment)
    count = enrolment.photo_count
    heading = f"{name}: enrolled with {count} {'photo' if count == 1 else 'photos'}"
    return "\n  ".join([heading, *dict.fromkeys(notes)])


def _notes(enrolment: "Enrolment") -> list[str]:
    notes = [f"refused {p.filename}: {p.reason}" for p in enrolment.photos if not p.accepted]
    if other := enrolment.resembles:
        notes.append(f"This face is also enrolled as {other.name} ({other.id}).")
    return notes


@click.group()
def identities() -> None:
    """List, erase and back up the people who enrolled."""


@identities.command("list")
@photos.url_option
def list_identities(url: str | None) -> None:
    """List everyone: the id, the day of consent, the number of photos and the name."""
    from kinesia_client import Kinesia

    with Kinesia(url) as client:
        for one in client.identities.list():
            click.echo(f"{one.id}  {one.consented_at:%Y-%m-%d}  {one.photo_count:3}  {one.name}")


@identities.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@photos.url_option
def erase(ids: tuple[str, ...], url: str | None) -> None:
    """Erase people's names and embeddings from the whole service."""
    from kinesia_client import Kinesia

    with Kinesia(url) as client:
        for identity_id in ids:
            client.identities.erase(identity_id)
            click.echo(f"Erased {identity_id}.")


@identities.command("export")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@photos.url_option
def export_identities(file: Path, url: str | None) -> None:
    """Write every name and embedding to a backup, which later erasures do not reach."""
    from kinesia_client import Kinesia

    with Kinesia(url) as client:
        try:
            client.identities.export(file)
        except OSError as error:
            raise click.FileError(str(file), error.strerror) from error


@identities.command("import")
@click.argument("file", type=click.Path(True, dir_okay=False, path_type=Path))
@photos.url_option
def import_identities(file: Path, url: str | None) -> None:
    """Add those in a backup who are not enrolled, even if they were erased after it was made."""
    from kinesia_client import Kinesia

    with Kinesia(url) as client:
        summary = client.identities.restore(file)
    click.echo(f"Imported {summary.imported}; {summary.skipped} were already enrolled.")
