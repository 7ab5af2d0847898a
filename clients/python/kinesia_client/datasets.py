"""Datasets."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from kinesia_client.files import FileInput, as_path, file_name, is_file, rewindable
from kinesia_client.images import ImageInput, image_bytes
from kinesia_client.references import segment
from kinesia_client.transport import Calls
from kinesia_client.types import Dataset, Page

_TEXT = {".csv", ".json", ".jsonl", ".log", ".skeleton", ".trc", ".tsv", ".txt"}


class DatasetCalls(Calls):
    def create(
        self, source: FileInput | Iterable[FileInput] = (), *, kind: str, credit: str | None = None
    ) -> Dataset:
        """Upload a dataset.

        Args:
            source: A folder, a zip or data files. With none, it is empty until items are added.
            kind: What it teaches, such as `postures`, `hands`, `gestures` or `poses`.
            credit: Whose data it is, for the cards of the models that learn from it.
        """
        sources: Any = [source] if is_file(source) else source
        return self._post("/v1/datasets", {"kind": kind, "credit": credit}, sources)

    def add(
        self,
        dataset: Dataset | str,
        *items: ImageInput,
        label: str | None = None,
        person: str | None = None,
    ) -> Dataset:
        """Add examples to a dataset.

        Args:
            dataset: The dataset, or its id.
            *items: Files, folders or images in memory.
            label: The class that they all show, unless they say it themselves.
            person: Who is in them, so that one person is not both learnt and tested.
        """
        path = f"/v1/datasets/{segment(dataset)}/items"
        return self._post(path, {"label": label, "person": person}, items)

    def get(self, dataset: Dataset | str) -> Dataset:
        """A dataset, with its counts and what it refused.

        Args:
            dataset: The dataset, or its id.
        """
        return self._transport.call(Dataset, "GET", f"/v1/datasets/{segment(dataset)}")

    def delete(self, dataset: Dataset | str) -> None:
        """Delete a dataset and its files.

        Args:
            dataset: The dataset, or its id.
        """
        self._transport.send("DELETE", f"/v1/datasets/{segment(dataset)}")

    def _post(
        self, path: str, fields: dict[str, str | None], items: Iterable[ImageInput]
    ) -> Dataset:
        # As parts with no file name, so that the form is multipart even when it has no file.
        texts = [(name, (None, text)) for name, text in fields.items() if text is not None]
        with ExitStack() as opened:
            files = [("file", _part(item, opened)) for item in items]
            return self._transport.call(Dataset, "POST", path, files=[*texts, *files])

    def list(self) -> Iterator[Dataset]:
        """Every dataset, newest first."""
        return self._transport.list(Page[Dataset], "/v1/datasets")


def _part(item: ImageInput, opened: ExitStack) -> tuple[str, IO[bytes]]:
    if isinstance(item, str | os.PathLike) and as_path(item).is_dir():
        packed = opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        _pack(as_path(item), packed)
        return "folder.zip", packed
    file = item if is_file(item) else image_bytes(item)
    return file_name(item, "file"), opened.enter_context(rewindable(file))


def _pack(path: Path, packed: IO[bytes]) -> None:
    with ZipFile(packed, "w", compresslevel=1, strict_timestamps=False) as archive:
        for folder, folders, names in os.walk(path, followlinks=True):
            # Hidden files, such as a repository's history or a key, are not the dataset's.
            folders[:] = [name for name in folders if not name.startswith(".")]
            for file in (Path(folder, name) for name in names if not name.startswith(".")):
                packing = ZIP_DEFLATED if file.suffix.lower() in _TEXT else ZIP_STORED
                archive.write(file, file.relative_to(path), packing)
