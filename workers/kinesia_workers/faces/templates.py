"""Each enrolled person as one row: the mean of their photos' embeddings."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from kinesia.contracts.faces import EMBEDDING_SIZE
from kinesia.formats.embeddings import EMBEDDING_BYTES, unpack
from kinesia.formats.keypoints import Floats
from kinesia_workers.faces.distances import directions, distances_to, room


class Templates:
    def __init__(self, ids: Sequence[str], directions: Floats, room: Floats) -> None:
        self.ids = list(ids)
        self.rows = dict(zip(ids, range(len(ids)), strict=True))
        # These two may be longer than `ids`, so that one more person costs no copy.
        self.directions, self.room = directions, room

    @classmethod
    def of(cls, people: Sequence[tuple[str, bytes]]) -> Self:
        """From each person's id and packed embeddings."""
        photos = np.array([len(packed) // EMBEDDING_BYTES for _, packed in people], np.intp)
        sums = np.zeros((len(people), EMBEDDING_SIZE), np.float32)
        for count in np.unique(photos).tolist():
            [rows] = np.nonzero(photos == count)
            alike = unpack(b"".join([people[row][1] for row in rows.tolist()]))
            sums[rows] = alike.reshape(len(rows), count, -1).sum(axis=1)
        counts = photos.astype(np.float32)
        # A mean of few photos is noisy, and so lies farther from everyone. Five is the usual.
        allowance = (1 + 0.09 * (1 / counts - 1 / 5)) ** 2
        ids = [identity_id for identity_id, _ in people]
        return cls(ids, directions(sums), room(sums / counts[:, None]) * allowance)

    def __len__(self) -> int:
        return len(self.ids)

    def update(self, changed: "Templates") -> None:
        for identity_id in changed.ids:
            if self.rows.setdefault(identity_id, len(self)) == len(self):
                self.ids.append(identity_id)
        if len(self) > len(self.room):
            spare = len(self) - len(self.room) + len(self) // 8
            self.directions = np.pad(self.directions, ((0, spare), (0, 0)))
            self.room = np.pad(self.room, (0, spare))
        rows = [self.rows[identity_id] for identity_id in changed.ids]
        self.directions[rows], self.room[rows] = changed.directions, changed.room

    def distances(self, embeddings: Floats, only: int | None = None) -> Floats:
        """From each embedding to each person, or to the one in a row."""
        rows = slice(len(self)) if only is None else slice(only, only + 1)
        return distances_to(embeddings, self.directions[rows], self.room[rows])

    def wipe(self) -> None:
        """Freed memory keeps its bytes, so overwrite them first."""
        self.directions.fill(0)
