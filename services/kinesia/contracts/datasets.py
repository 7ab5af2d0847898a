"""Datasets: the examples that users upload."""

from typing import Annotated

from msgspec import Meta, Struct

from kinesia.contracts.common import Time
from kinesia.contracts.uploads import Upload

MAX_LISTED_REJECTIONS = 1000
MAX_LABEL_LENGTH = 100

_Name = Annotated[str, Meta(min_length=1, max_length=MAX_LABEL_LENGTH)]
_Files = Annotated[list[Upload], Meta(description="Zips, data files or photos. It may repeat.")]


class DatasetForm(Struct, kw_only=True):
    """Without a file, the dataset is empty until items are added."""

    kind: Annotated[str, Meta(max_length=40, description="postures, hands, gestures or poses.")]
    file: _Files = []
    credit: Annotated[
        str, Meta(max_length=2000, pattern=r"^[^\x00]*$", description="For its models' cards.")
    ] = ""


class ItemsForm(Struct, kw_only=True):
    """More examples. Without `label`, they are labelled as at the first upload."""

    label: _Name | None = None
    person: Annotated[str, Meta(max_length=MAX_LABEL_LENGTH, description="Who is shown.")] = ""
    file: _Files = []
    files: Annotated[list[Upload], Meta(description="The same as `file`.")] = []
    image: Annotated[list[Upload], Meta(description="The same as `file`.")] = []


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
    created: Time
