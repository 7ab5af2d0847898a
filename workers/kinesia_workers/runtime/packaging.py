"""From the form in which a maker publishes a network to the one file whose hash is pinned."""

import bz2
import shutil
import tarfile
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from kinesia.errors import InvalidError

# TensorFlow.js cuts a model's weights into files of 4 MiB, beside its `model.json`.
_SHARDS = "group1-shard*.bin"


def unpacked(source: Path, scratch: Path) -> Path:
    """The weights in a file or a folder. What has to be unpacked is written under `scratch`."""
    target = Path(tempfile.mkdtemp(dir=scratch), "weights")
    try:
        if source.suffix == ".bz2":  # as dlib's are
            with bz2.open(source) as packed, target.open("wb") as plain:
                shutil.copyfileobj(packed, plain)
        elif source.is_dir() or source.name == "model.json" or source.match(_SHARDS):
            folder = source if source.is_dir() else source.parent
            target.write_bytes(b"".join(map(Path.read_bytes, sorted(folder.glob(_SHARDS)))))
        elif tarfile.is_tarfile(source):
            target.write_bytes(_shards_in_archive(source))
        else:
            return source
    except (EOFError, OSError, tarfile.TarError) as error:
        raise InvalidError(f"{source.name} cannot be unpacked: {error}") from error
    if not target.stat().st_size:
        raise InvalidError(
            f"{source} holds no {_SHARDS}. Download the model's TensorFlow.js variation."
        )
    return target


def _shards_in_archive(path: Path) -> bytes:
    with tarfile.open(path) as archive:
        names = sorted(name for name in archive.getnames() if fnmatch(Path(name).name, _SHARDS))
        return b"".join(file.read() for name in names if (file := archive.extractfile(name)))
