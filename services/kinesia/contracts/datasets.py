"""Datasets: the examples that users upload."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from kinesia.contracts.common import PageQuery, Time
from kinesia.contracts.operation import Operation
from kinesia.contracts.uploads import Upload

MAX_LISTED_REJECTIONS = 1000
MAX_LABEL_LENGTH = 100

_Name = Annotated[str, Meta(min_length=1, max_length=MAX_LABEL_LENGTH)]
_Files = Annotated[list[Upload], Meta(description="Zips, data files or photos. It may repeat.")]
_OnlyLabel = Annotated[_Name | None, Meta(description="Only the items with this label.")]
_OnlyFlagged = Annotated[bool | None, Meta(description="Only those with a flag, or with none.")]

Media = Literal["photo", "video", "joints"]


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
    flagged: Annotated[int, Meta(description="The photos that a training would leave out.")] = 0
    unchecked: Annotated[int, Meta(description="The photos that are yet to be checked.")] = 0
    duplicates: Annotated[
        int, Meta(description="In the reply to an upload: its examples that were there already.")
    ] = 0
    credit: Annotated[str | None, Meta(description="Whose data it is, and on what terms.")]
    created: Time


class DatasetItem(Struct, kw_only=True):
    """One example. `name` gives its file as it was uploaded, and its place in that file."""

    id: str
    name: str
    label: Annotated[str | None, Meta(description="Null in a poses dataset.")]
    person: str | None
    held_out: Annotated[bool, Meta(description="Whether it is marked as a test example.")]
    media: Media
    checked: Annotated[bool, Meta(description="False while a photo waits to be checked.")]
    flag: Annotated[str | None, Meta(description="Why a training would leave it out.")]


class ItemFilter(Struct, kw_only=True):
    label: _OnlyLabel = None
    flagged: _OnlyFlagged = None
    id: Annotated[list[str], Meta(max_length=100, description="Only these items.")] = []


class ItemQuery(PageQuery, kw_only=True):
    label: _OnlyLabel = None
    flagged: _OnlyFlagged = None


class ItemChange(Struct, kw_only=True, forbid_unknown_fields=True):
    label: Annotated[_Name, Meta(description="A label that the dataset has, or a new one.")]


class PreviewRequest(Struct):
    dataset: str
    item: str


PREVIEW_ITEM = Operation("preview_item", "infer", PreviewRequest, bytes)
# Its request is a dataset's id. Nobody waits for it: the verdicts go to the database.
CHECK_PHOTOS = Operation("check_photos", "slow", str, bytes)
