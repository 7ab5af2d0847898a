"""Copying everything that lasts into one file, and back, whichever database and store hold it."""

from collections.abc import Collection, Iterable, Iterator, Set
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sqlalchemy import URL, delete, func, insert, select
from sqlalchemy import Table as Schema
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from kinesia.discovery import modules_in
from kinesia.errors import ConflictError, InvalidError, KinesiaError, NotFoundError
from kinesia.formats.backups import (
    BackupReader,
    BackupWriter,
    is_safe_key,
    read_backup,
    write_backup,
)
from kinesia.formats.bundles import bundle_key
from kinesia.scratch import scratch_folder
from kinesia.stores.database import Database, Store, Table, now
from kinesia.stores.datasets import DatasetRow
from kinesia.stores.files import LooseRow
from kinesia.stores.gallery import GalleryRow, lock_gallery
from kinesia.stores.identities import IdentityRow
from kinesia.stores.jobs import UNFINISHED, Claim, JobRow, work_key
from kinesia.stores.models import ModelRow

# A file in one of these is of use only while a row holds it. Any other file is always copied.
_HELD_FOLDERS = ("artifacts/", "datasets/", "models/", "work/")
# These have rows even in a service that holds nothing of its user's.
_BOOKKEEPING = (GalleryRow.__tablename__, LooseRow.__tablename__)
_MAX_ROUNDS = 50
_ROWS_AT_ONCE = 200


class Contents(NamedTuple):
    """`rows` counts each table's. `lost` names files that the records need and the store lacks."""

    created: datetime
    rows: dict[str, int]
    files: int
    lost: Collection[str] = ()


class BackupStore(Store):
    def save(self, path: Path) -> Contents:
        """The records of one moment, with their files. Nothing is locked meanwhile.

        A file is stored before its row and deleted after it, so it was copied whole if its row
        outlasts the copying. If one does not, the next round takes a later moment, and copies only
        what is new.
        """
        copied: set[str] = set()
        whole: set[str] = set()
        with write_backup(path) as backup, scratch_folder() as scratch:
            copy = _open(records := scratch / "records.db")
            for _ in range(_MAX_ROUNDS):
                created = now()
                with self.database.snapshot() as source, copy.write() as target:
                    _copy_rows(source, target)
                    held, rows = _held(target), _count_rows(target)
                files = {key for key in (*self.blobs.keys(), *copied) if _is_needed(key, held)}
                copied |= {key for key in files - copied if self._save_file(key, backup)}
                with self.database.read() as session:
                    whole |= held & _held(session)
                if held <= whole:
                    break
            else:
                raise ConflictError("Files go faster than they can be copied. Try again later.")
            copy.engine.dispose()  # Closing it moves its log into the file.
            backup.finish(records, created, sorted(files & copied))
        lost = sorted(key for key in held - copied if not key.startswith("work/"))
        return Contents(created, rows, len(files & copied), lost)

    def restore(self, path: Path, *, replace: bool) -> Contents:
        """Files come first, so that one transaction moves the service from old to restored."""
        if not replace:
            with self.database.read() as session:
                _refuse_data(session)
        with read_backup(path) as backup, scratch_folder() as scratch:
            records, keys = backup.extract_records(scratch), set(backup.manifest.files)
            with _blamed_on(path, KinesiaError):
                copy = _open(records)
            present = set(self.blobs.keys())
            try:
                self._restore_files(keys, backup)
                with _blamed_on(path), copy.read() as source, self.database.write() as target:
                    if not replace:
                        _refuse_data(target)
                    replaced = _held(target)
                    _restore_rows(source, target)
                    rows = _count_rows(target)
            except BaseException:
                with suppress(KinesiaError):
                    self._delete_unheld(keys - present)
                raise
            # A running worker may have tidied some away while they had no row.
            self._restore_files(keys - set(self.blobs.keys()), backup)
        self._delete_unheld(key for key in present - keys if _is_held(key, replaced))
        self.database.scrub(IdentityRow)
        return Contents(backup.manifest.created, rows, len(keys))

    def _save_file(self, key: str, backup: BackupWriter) -> bool:
        if not is_safe_key(key):
            raise InvalidError(f"The store holds {key!r}, which is not Kinesia's. Move it away.")
        with suppress(NotFoundError, FileNotFoundError), scratch_folder() as scratch:
            backup.add_file(key, self.blobs.fetch(key, scratch))
            return True
        return False

    def _restore_files(self, keys: Iterable[str], backup: BackupReader) -> None:
        for key in keys:
            with backup.open_file(key) as file:
                self.blobs.put(key, file)

    def _delete_unheld(self, keys: Iterable[str]) -> None:
        with self.database.read() as session:
            held = _held(session)
        for key in keys:
            if not _is_held(key, held):
                self.blobs.delete(key)


def _held(session: Session) -> set[str]:
    """The keys of the files, and of the unfinished jobs' folders, that the rows rely on."""
    held = {key for parts in session.scalars(select(DatasetRow.parts)) for key, *_ in parts}
    held |= {bundle_key(model_id) for model_id in session.scalars(select(ModelRow.id))}
    jobs = select(JobRow.id, JobRow.state, JobRow.attempt, JobRow.artifacts)
    for job_id, state, attempt, artifacts in session.execute(jobs):
        held |= {Claim(job_id, attempt).artifact_key(name) for name in artifacts}
        if state in UNFINISHED:
            held.add(work_key(job_id))
    return held


def _is_held(key: str, held: Set[str]) -> bool:
    return key in held or any(str(folder) in held for folder in PurePosixPath(key).parents)


def _is_needed(key: str, held: Set[str]) -> bool:
    return _is_held(key, held) or not key.startswith(_HELD_FOLDERS)


def _tables() -> list[Schema]:
    list(modules_in(__package__))  # Importing one declares its tables.
    return Table.metadata.sorted_tables


def _copy_rows(source: Session, target: Session) -> None:
    for table in reversed(_tables()):
        target.execute(delete(table))
    for table in _tables():
        rows = source.execute(select(table), execution_options={"yield_per": _ROWS_AT_ONCE})
        for some in rows.mappings().partitions(_ROWS_AT_ONCE):
            target.execute(insert(table), [dict(row) for row in some])


def _restore_rows(source: Session, target: Session) -> None:
    """What workers cache by must not go back in time: the gallery's revision, and the attempts
    from which models get their ids.
    """
    revision = target.scalars(select(GalleryRow.revision)).one()
    attempts = dict(target.execute(select(JobRow.id, JobRow.attempt)).all())
    _copy_rows(source, target)
    gallery = lock_gallery(target)
    gallery.revision = max(gallery.revision, revision)
    gallery.era = gallery.advance()
    for job in target.scalars(select(JobRow).where(JobRow.state.in_(UNFINISHED))):
        job.state, job.attempt = "queued", max(job.attempt, attempts.get(job.id, 0))


def _count_rows(session: Session) -> dict[str, int]:
    counts = {
        table.name: session.scalars(select(func.count()).select_from(table)).one()
        for table in _tables()
    }
    return {name: count for name, count in counts.items() if count and name not in _BOOKKEEPING}


def _refuse_data(session: Session) -> None:
    if rows := _count_rows(session):
        raise ConflictError(
            f"This service already holds data ({', '.join(rows)}). To delete it, and put the "
            "backup's in its place, add --replace."
        )


@contextmanager
def _blamed_on(path: Path, *others: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (SQLAlchemyError, TypeError, ValueError, *others) as error:
        cause = str(error).partition("\n")[0]
        raise InvalidError(f"The records in {path} cannot be restored. {cause}") from error


def _open(file: Path) -> Database:
    """Like any other, it is migrated as it opens, so an older Kinesia's backup can be read."""
    return Database(URL.create("sqlite", database=str(file)))
