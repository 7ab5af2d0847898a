"""What a dataset's reader makes of its files."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

from pi_heif import register_heif_opener
from PIL import Image, UnidentifiedImageError

from kinesia.contracts.datasets import Rejection
from kinesia.errors import InvalidError
from kinesia.formats.archives import File

T = TypeVar("T")

MAX_LABEL_LENGTH = 100

register_heif_opener(thumbnails=False, decode_threads=1)


@dataclass(frozen=True)
class Example(Generic[T]):
    """`item` names it in messages. `held_out` puts it on the test side."""

    item: str
    data: T
    label: str | None = None
    person: str | None = None
    held_out: bool = False

    @classmethod
    def of(cls, file: File, data: T) -> Self:
        """A whole file, labelled by its folders."""
        return cls(str(file), data, file.label, file.person, file.held_out)


def name_problem(label: str | None) -> str | None:
    """Why a label cannot be used. Labels are written one a line, so none may hold a line break."""
    if label is None or (label.strip() and label.isprintable() and len(label) <= MAX_LABEL_LENGTH):
        return None
    return f"Its label must be 1 to {MAX_LABEL_LENGTH} printable characters."


def each_file(
    files: Iterable[File], read: Callable[[File], Iterable[Example[T] | Rejection]]
) -> Iterator[Example[T] | Rejection]:
    """Read every file. One that raises `InvalidError` is listed, and the rest are kept."""
    for file in files:
        try:
            yield from read(file)
        except InvalidError as error:
            yield Rejection(str(file), error.detail)


def labelled_photo(file: File) -> Example[File]:
    """A photo in its class's folder. Only its header is read: pixels are for the workers."""
    if file.label is None:
        raise InvalidError("It has no label. Put it in a folder named after what it shows.")
    try:
        with file.open() as stream, Image.open(stream):
            return Example.of(file, file)
    except (UnidentifiedImageError, Image.DecompressionBombError, OSError, ValueError) as error:
        raise InvalidError("It is not a readable image. Save it again as a JPEG.") from error
