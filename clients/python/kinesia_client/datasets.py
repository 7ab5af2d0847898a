"""Datasets."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from kinesia_client.images import ImageInput, image_bytes
from kinesia_client.jobs import id_of
from kinesia_client.transport import Calls, segment
from kinesia_client.types import Dataset, Page

Source = str | os.PathLike[str]

_TEXT = {".csv", ".json", ".jsonl", ".log", ".tsv", ".txt"}


class DatasetCalls(Calls):
    def create(
        self, source: Source | Iterable[Source] = (), *, kind: str, credit: str | None = None
    ) -> Dataset:
        """Upload a folder, a zip or data files. With none, it is empty until items are added."""
        sources = [source] if isinstance(source, str | os.PathLike) else source
        with ExitStack() as opened:
            parts = [_part(Path(path), opened) for path in sources]
            return self._post("/v1/datasets", {"kind": kind, "credit": credit}, parts)

    def add(
        self,
        dataset: Dataset | str,
        *items: ImageInput,
        label: str | None = None,
        person: str | None = None,
    ) -> Dataset:
        """Add files, folders or images in memory, all showing `label` if that is given."""
        with ExitStack() as opened:
            parts = [
                _part(Path(item), opened)
                if isinstance(item, str | os.PathLike)
                else ("image", image_bytes(item))
                for item in items
            ]
            path = f"/v1/datasets/{segment(id_of(dataset))}/items"
            return self._post(path, {"label": label, "person": person}, parts)

    def get(self, dataset: Dataset | str) -> Dataset:
        return self._transport.call(Dataset, "GET", f"/v1/datasets/{segment(id_of(dataset))}")

    def delete(self, dataset: Dataset | str) -> None:
        self._transport.send("DELETE", f"/v1/datasets/{segment(id_of(dataset))}")

    def _post(self, path: str, fields: dict[str, str | None], files: Iterable[Any]) -> Dataset:
        # As parts with no file name, so that the form is multipart even when it has no file.
        parts = [(name, (None, text)) for name, text in fields.items() if text is not None]
        parts += [("file", file) for file in files]
        return self._transport.call(Dataset, "POST", path, files=parts)

    def list(self) -> Iterator[Dataset]:
        """Every dataset, newest first."""
        return self._transport.list(Page[Dataset], "/v1/datasets")


def _part(path: Path, opened: ExitStack) -> tuple[str, Any]:
    if not path.is_dir():
        return path.name, opened.enter_context(path.open("rb"))
    packed = opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with ZipFile(packed, "w", compresslevel=1, strict_timestamps=False) as archive:
        for folder, folders, names in os.walk(path, followlinks=True):
            # Hidden files, such as a repository's history or a key, are not the dataset's.
            folders[:] = [name for name in folders if not name.startswith(".")]
            for file in (Path(folder, name) for name in names if not name.startswith(".")):
                packing = ZIP_DEFLATED if file.suffix.lower() in _TEXT else ZIP_STORED
                archive.write(file, file.relative_to(path), packing)
    return "folder.zip", packed
