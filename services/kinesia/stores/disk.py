"""A full disk: saying so, and keeping back the room that deleting and erasing need."""

import errno
import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kinesia.errors import KinesiaError
from kinesia.settings import MEBIBYTE

DISK_IS_FULL = "The server's disk is full. Delete datasets, models or jobs, or add space."
TEMP_IS_FULL = "The server's temporary folder is full. Free some space there, or set its TMPDIR."

_STEP = 4 * MEBIBYTE
_ONE_WRITE = 8 * MEBIBYTE


class NoRoomError(KinesiaError):
    status = 507


def is_out_of_room(error: Exception) -> bool:
    return getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Reserve:
    """A file of zeros beside SQLite's. Deleting a row takes room, and erasing one copies them all.

    It shrinks while a write borrows from it, and nothing may be added until it is whole again.
    """

    def __init__(self, database: Path) -> None:
        self._database, self._file = database, database.with_suffix(".reserve")

    def restore(self) -> None:
        """Raises if the disk has no room for it."""
        with self._file.open("ab", buffering=0) as file:
            if file.tell() != self._size():
                fcntl.flock(file, fcntl.LOCK_EX)
                while (missing := self._size() - file.seek(0, os.SEEK_END)) > 0:
                    file.write(bytes(min(missing, _STEP)))
                file.truncate(file.tell() + missing)

    @contextmanager
    def lent(self, *, whole: bool) -> Iterator[None]:
        try:
            with self._file.open("ab", buffering=0) as file:
                fcntl.flock(file, fcntl.LOCK_SH)
                needed = self._size() if whole else _ONE_WRITE
                if (lacking := needed - shutil.disk_usage(self._file).free) > 0:
                    file.truncate(max(0, file.seek(0, os.SEEK_END) - lacking))
                yield
        finally:
            with suppress(OSError):
                self.restore()

    def _size(self) -> int:
        """A vacuum writes every page to the log, and the log is then moved into the file."""
        stored, logged = map(_size_of, (self._database, Path(f"{self._database}-wal")))
        return _ONE_WRITE + _STEP * (1 + int(1.1 * stored + 2 * logged) // _STEP)


def _size_of(file: Path) -> int:
    with suppress(FileNotFoundError):
        return file.stat().st_size
    return 0
