"""Galleries of people who do not exist, for measuring and testing at size."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import numpy as np

from kinesia.contracts.faces import EMBEDDING_NETWORK, EMBEDDING_SIZE
from kinesia.contracts.identities import IdentityBackup, SavedIdentity
from kinesia.formats.embeddings import pack
from kinesia.stores.database import new_id, now


def made_up_people(count: int, most_photos: int = 1) -> Iterator[SavedIdentity]:
    random = np.random.default_rng(count)
    for number in range(count):
        shape = (random.integers(most_photos) + 1, EMBEDDING_SIZE)
        embeddings = pack(random.normal(0, 0.125, shape))
        yield SavedIdentity(
            new_id(), f"Nobody {number}.", now(), False, EMBEDDING_NETWORK, embeddings
        )


def write_backup(path: Path, people: Iterable[SavedIdentity]) -> Path:
    path.write_bytes(msgspec.json.encode(IdentityBackup(1, list(people))))
    return path
