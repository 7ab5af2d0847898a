import errno
import io

import pytest

from kinesia.errors import KinesiaError, NotFoundError
from kinesia.stores.blobs import Blobs


@pytest.fixture(params=["folder", "remote"])
def blobs(request, tmp_path):
    return Blobs(str(tmp_path / "files") if request.param == "folder" else f"memory://{tmp_path}")


class FillsTheDisk(io.BytesIO):
    def read(self, size=-1):
        if self.tell():
            raise OSError(errno.ENOSPC, "No space left on device")
        return super().read(2)


def test_files_are_stored_fetched_and_deleted(blobs, tmp_path):
    blobs.put("a/b/one", b"1")
    blobs.put("a/two", io.BytesIO(b"22"))
    assert sorted(blobs.names("a")) == ["b", "two"]
    assert blobs.keys() == ["a/b/one", "a/two"]
    assert (blobs.get("a/b/one"), blobs.size("a/two")) == (b"1", 2)
    assert blobs.fetch("a/two", tmp_path / "scratch").read_bytes() == b"22"
    blobs.delete("a")
    blobs.delete("a")
    assert not blobs.exists("a/two")
    with pytest.raises(NotFoundError, match="KINESIA_STORAGE_URL"):
        blobs.get("a/two")


def test_a_write_that_fails_keeps_the_old_file(blobs):
    blobs.put("a/file", b"old")
    with pytest.raises(KinesiaError, match="disk is full"):
        blobs.put("a/file", FillsTheDisk(b"new and longer"))
    assert (blobs.get("a/file"), blobs.names("a")) == (b"old", ["file"])


@pytest.mark.parametrize("key", ["../out", "a/../../out", "/out", "a/", ""])
def test_a_key_cannot_leave_the_store(blobs, key):
    with pytest.raises(ValueError, match="not a key"):
        blobs.delete(key)
