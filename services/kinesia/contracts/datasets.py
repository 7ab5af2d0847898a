"""Datasets: the examples that users upload."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

MAX_LISTED_REJECTIONS = 1000


class Rejection(Struct):
    """A file or a row that was left out."""

    item: str
    reason: str


class Dataset(Struct, kw_only=True):
    id: str
    kind: str
    labels: Annotated[list[str], Meta(description="Its classes, in alphabetical order.")]
    counts: Annotated[dict[str, int], Meta(description="The examples of each class.")]
    examples: int
    rejected: Annotated[list[Rejection], Meta(description="The first 1,000 items left out.")]
    rejected_count: int
    credit: Annotated[str | None, Meta(description="Whose data it is, and on what terms.")]
    created: datetime
