"""Datasets. Each upload is kept as one zip, a part, and read again by the job that uses it."""

import pkgutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import IO, Any

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Mapped

from kinesia.catalog import kind_named
from kinesia.contracts.common import Page, PageQuery
from kinesia.contracts.datasets import MAX_LISTED_REJECTIONS, Dataset, Rejection
from kinesia.contracts.trainings import DatasetSnapshot
from kinesia.errors import ConflictError, InvalidError, TooLargeError
from kinesia.formats.archives import File, open_archive
from kinesia.formats.examples import Example, name_problem
from kinesia.formats.labels import Spellings, tidied
from kinesia.stores.database import Record, find, new_id, newest
from kinesia.stores.files import StoreWithFiles, discard
from kinesia.stores.jobs import UNFINISHED, JobRow

MAX_LABELS = 1000
MAX_ITEMS_AT_ONCE = 2_000_000


class DatasetRow(Record):
    __tablename__ = "datasets"

    kind: Mapped[str]
    credit: Mapped[str | None]
    parts: Mapped[list[Any]]
    examples: Mapped[int]
    counts: Mapped[dict[str, Any]]
    rejected: Mapped[list[Any]]
    rejected_count: Mapped[int]

    @property
    def labels(self) -> list[str]:
        return sorted(self.counts)

    def describe(self) -> Dataset:
        return msgspec.convert(self, Dataset, from_attributes=True)


@dataclass(frozen=True)
class Part:
    """A zip on this machine. `label` and `person` apply to everything in it.

    `spellings` are those of the whole dataset's labels.
    """

    zipped: Path | IO[bytes]
    label: str | None = None
    person: str | None = None
    spellings: Spellings = field(default_factory=Spellings)

    def read(self, kind: str, keep_open: ExitStack) -> Iterator[Example[Any] | Rejection]:
        return self.examples(kind, self.open(keep_open))

    def open(self, keep_open: ExitStack) -> list[File]:
        return keep_open.enter_context(open_archive(self.zipped, self.label, self.person))

    def examples(self, kind: str, files: list[File]) -> Iterator[Example[Any] | Rejection]:
        for found in pkgutil.resolve_name(kind_named(kind).read)(files):
            if not isinstance(found, Example):
                yield found
                continue
            label, person = self.label or found.label, self.person or found.person
            if problem := name_problem(label and tidied(label)):
                yield Rejection(found.item, problem)
                continue
            label = label and self.spellings.of(label)
            is_same = (label, person) == (found.label, found.person)
            yield found if is_same else replace(found, label=label, person=person)


class DatasetStore(StoreWithFiles):
    def create(self, kind: str, parts: Sequence[Part], credit: str | None = None) -> Dataset:
        row = DatasetRow(
            id=new_id(),
            kind=kind_named(kind).name,
            credit=credit,
            parts=[],
            examples=0,
            counts={},
            rejected=[],
            rejected_count=0,
        )
        return self._add(row, parts, is_new=True)

    def extend(self, dataset_id: str, parts: Sequence[Part]) -> Dataset:
        with self.database.read() as session:
            row = find(session, DatasetRow, dataset_id)
        return self._add(row, parts, is_new=False)

    def get(self, dataset_id: str) -> Dataset:
        with self.database.read() as session:
            return find(session, DatasetRow, dataset_id).describe()

    def page(self, query: PageQuery) -> Page[Dataset]:
        with self.database.read() as session:
            found, cursor = newest(session, DatasetRow, select(DatasetRow), query)
            return Page([row.describe() for row in found], cursor)

    def delete(self, dataset_id: str) -> None:
        unfinished = select(JobRow.id, JobRow.datasets).where(JobRow.state.in_(UNFINISHED))
        with self.discarding() as session:
            row = find(session, DatasetRow, dataset_id, lock=True)
            for job_id, datasets in session.execute(unfinished).all():
                if dataset_id in datasets:
                    raise ConflictError(
                        f"The job {job_id} uses this dataset. Cancel it, or wait for it to end."
                    )
            session.delete(row)
            discard(session, f"datasets/{dataset_id}")

    def snapshot(self, dataset_id: str) -> DatasetSnapshot:
        with self.database.read() as session:
            row = find(session, DatasetRow, dataset_id)
            return DatasetSnapshot(row.id, row.kind, len(row.parts))

    def parts(self, snapshot: DatasetSnapshot, folder: Path) -> list[Part]:
        """A dataset's zips, copied into `folder` if they lie on another machine."""
        with self.database.read() as session:
            row = find(session, DatasetRow, snapshot.id)
            stored, spellings = row.parts[: snapshot.parts], Spellings(row.labels)
        return [
            Part(self.blobs.fetch(key, folder), label, person, spellings)
            for key, label, person in stored
        ]

    def _add(self, row: DatasetRow, parts: Sequence[Part], *, is_new: bool) -> Dataset:
        spellings = Spellings(row.labels)
        labels, rejected = _survey(row.kind, [replace(p, spellings=spellings) for p in parts])
        upload = f"datasets/{row.id}/{new_id()}"
        keyed = {f"{upload}/{at}.zip": part for at, part in enumerate(parts)}
        stored = [[key, part.label, part.person] for key, part in keyed.items()]
        for part in parts:
            if not isinstance(part.zipped, Path):
                part.zipped.seek(0)
        files = {key: part.zipped for key, part in keyed.items()}
        with self.adding(f"datasets/{row.id}" if is_new else upload, files) as session:
            row = row if is_new else find(session, DatasetRow, row.id, lock=True)
            row.parts = [*row.parts, *stored]
            row.examples += labels.total()
            # Another upload may have added a class since the survey began.
            counts, spellings = Counter(row.counts), Spellings(row.labels)
            for label in filter(None, labels):
                counts[spellings.of(label)] += labels[label]
            if len(counts) > MAX_LABELS:
                raise InvalidError(
                    f"The dataset has {len(counts):,} labels, and the limit is {MAX_LABELS:,}. "
                    "Check that each label names a class, and not one example."
                )
            row.counts = dict(sorted(counts.items()))
            listed = msgspec.to_builtins(rejected[:MAX_LISTED_REJECTIONS])
            row.rejected = [*listed, *row.rejected][:MAX_LISTED_REJECTIONS]
            row.rejected_count += len(rejected)
            session.add(row)
            session.flush()
            return row.describe()


def _survey(kind: str, parts: Sequence[Part]) -> tuple[Counter[str | None], list[Rejection]]:
    """How many examples each label has, and what cannot be used."""
    labels: Counter[str | None] = Counter()
    rejected = []
    with ExitStack() as archives:
        items = (found for part in parts for found in _checked(part, kind, archives))
        for count, found in enumerate(items, 1):
            if count > MAX_ITEMS_AT_ONCE:
                raise TooLargeError(
                    f"The upload holds over {MAX_ITEMS_AT_ONCE:,} items. Add them in several."
                )
            if isinstance(found, Rejection):
                rejected.append(found)
            else:
                labels[found.label] += 1
    if parts and not labels:
        causes = "".join(f" {first.item}: {first.reason}" for first in rejected[:3])
        raise InvalidError(f"The upload holds no example.{causes} {kind_named(kind).description}")
    return labels, rejected


def _checked(part: Part, kind: str, keep_open: ExitStack) -> Iterator[Example[Any] | Rejection]:
    """A new upload's examples. It is refused if a label comes from a name that may be misread."""
    files = part.open(keep_open)
    garbled = "/".join(tidied(str(file)).casefold() for file in files if file.has_garbled_path)

    @cache
    def is_garbled(label: str | None) -> bool:
        return bool(label and not label.isascii() and tidied(label).casefold() in garbled)

    for found in part.examples(kind, files):
        if isinstance(found, Example) and is_garbled(found.label) and not part.label:
            raise InvalidError(
                f"The zip's names are not in UTF-8, so the label {found.label!r} is misread. Pack "
                "it with UTF-8 names (in 7-Zip, add the parameter `cu`), or give the folder itself "
                "to `kinesia train`."
            )
        yield found
