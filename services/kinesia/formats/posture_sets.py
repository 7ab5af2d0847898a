"""`postures` datasets: rows of numbers, JSON lines, or folders of photos and keypoint files."""

import csv
import math
import re
from collections.abc import Iterator
from itertools import chain, dropwhile
from pathlib import PurePosixPath

import msgspec

from kinesia.contracts.common import MAX_COORDINATE
from kinesia.contracts.datasets import Rejection
from kinesia.contracts.keypoint_files import KeypointFile
from kinesia.errors import InvalidError
from kinesia.formats.archives import File
from kinesia.formats.examples import Example, each_file, labelled_photo
from kinesia.formats.keypoint_files import read_people
from kinesia.formats.keypoints import Keypoints
from kinesia.formats.texts import MAX_ROW_LENGTH, filled_lines, json_entries, json_fault

# One body's joints, or a photo in which a worker has yet to find them.
Body = Keypoints | File
Found = Iterator[Example[Body] | Rejection]

_TABLE = re.compile(r"([xy])([_ -].*)?\.(?:txt|csv|tsv)", re.IGNORECASE)
_TEST_TABLE = re.compile(r"[_ -](test|val)", re.IGNORECASE)
_UNKNOWN = {"", "nan", "na", "n/a", "#n/a", "null", "none"}
# What a spreadsheet or NumPy leaves in place of a label. `none` may be a class.
_NO_VALUE = re.compile(r"nan|-?inf|n/a|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)
_THOUSANDS = re.compile(r"-?[1-9]\d?,\d{3}")
_LINE_FORM = 'Write {"label": ..., "keypoints": [...]} on each line.'
_MOST_HEADING_LINES = 10


class _Line(KeypointFile, kw_only=True):
    label: str | int | None = None
    person: str | int | None = None


def read(files: list[File]) -> Found:
    by_place = {_place(file.path): file for file in files}

    def read_file(file: File) -> Found:
        folder, name = _place(file.path)
        if file.is_photo:
            yield Example.of(file, labelled_photo(file).data)
        elif name.startswith("x/"):
            names = (by_place.get((above, "labels.txt")) for above in file.path.parents)
            answers = by_place.get((folder, f"y{name[1:]}"))
            yield from _read_table(file, answers, next(filter(None, names), None))
        elif name.startswith("y/"):
            if (folder, f"x{name[1:]}") not in by_place:
                raise InvalidError("It has no X file of the same name beside it. Add that one.")
        elif name != "labels.txt":
            yield from _read_json(file)

    return each_file(files, read_file)


def _place(path: PurePosixPath) -> tuple[PurePosixPath, str]:
    """Where a file is, with `X_train.TXT` and `x_train.csv` alike as `x/_train`."""
    name = path.name.lower().removesuffix(".gz")
    table = _TABLE.fullmatch(name)
    return path.parent, f"{table[1]}/{table[2] or ''}" if table else name


def _cells(line: str) -> list[str]:
    if len(line) > MAX_ROW_LENGTH:
        return [line]
    delimiter = next((mark for mark in "\t;,|" if mark in line), None)
    if delimiter is None:
        return [cell.strip('"') for cell in line.split()]
    cells = next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _number(cell: str) -> float | None:
    """Raises `ValueError` for text. A comma that is left inside a cell is a decimal one."""
    if cell.lower() in _UNKNOWN:
        return None
    number = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    if not math.fabs(number) <= MAX_COORDINATE:
        raise ValueError(f"{cell} is out of range")
    return number


def _is_number(cell: str) -> bool:
    try:
        return _number(cell) is not None
    except ValueError:
        return False


def _read_table(file: File, answers: File | None, names: File | None) -> Found:
    """The rows of an X file, labelled by the rows of its Y file."""
    if answers is None:
        raise InvalidError(
            "It has no Y file of the same name beside it, with a label for each row."
        )
    rows = list(dropwhile(lambda row: _is_heading(_cells(row[1])), filled_lines(file.text())))
    with_commas = (cell for _, line in rows for cell in _cells(line) if "," in cell)
    if (first := next(with_commas, None)) and all(
        map(_THOUSANDS.fullmatch, chain([first], with_commas))
    ):
        raise InvalidError(f"{first} is ambiguous. Write no separator of thousands.")
    labels = _labels(answers, names, len(rows))
    held_out = file.held_out or bool(_TEST_TABLE.search(file.path.name))
    for (number, line), label in zip(rows, labels, strict=True):
        item, cells = f"{file}, line {number}", _cells(line)
        try:
            if isinstance(label, InvalidError):
                raise label
            if len(cells) % 2 and not cells[-1]:  # A separator ends the line.
                cells.pop()
            body = read_people(KeypointFile(keypoints=[_number(cell) for cell in cells]))[0]
            yield Example(item, body, label, None, held_out)
        except InvalidError as error:
            yield Rejection(item, error.detail)
        except ValueError as error:
            yield Rejection(item, f"It holds more than coordinates: {str(error)[:200]}.")


def _is_heading(cells: list[str]) -> bool:
    """A title, column names, or the numbers that pandas gives to columns."""
    if len(cells) > 1 and cells == [str(column) for column in range(len(cells))]:
        return True
    filled = [cell for cell in cells if cell.lower() not in _UNKNOWN]
    return bool(filled) and 2 * sum(map(_is_number, filled)) <= len(filled)


def _labels(answers: File, names: File | None, rows: int) -> list[str | InvalidError]:
    given = [line.strip(' \t,;"\xa0') for _, line in filled_lines(answers.text())]
    surplus = given[: min(max(len(given) - rows, 0), _MOST_HEADING_LINES)]
    if not any(_is_number(line) or given.count(line) > 1 for line in surplus):
        del given[: len(surplus)]
    if len(given) != rows:
        raise InvalidError(f"It has {rows} rows, but {answers} has {len(given)}. Make them agree.")
    numbers = {label: _number(label) for label in set(given) if _is_number(label)}
    indices = {label: int(n) for label, n in numbers.items() if n is not None and n.is_integer()}
    classes = [line.strip() for _, line in filled_lines(names.text())] if names else []
    used = set(indices.values())
    if names and used and (not classes or (0 not in used and len(classes) in used)):
        raise InvalidError(
            f"{names} has {len(classes)} names, and {answers} goes up to {max(used)}. List one "
            "name a line, and number the classes from 0."
        )

    def named(label: str) -> str | InvalidError:
        if _NO_VALUE.fullmatch(label):
            return InvalidError(f"Its label in {answers} is {label}. Fill it in.")
        if names is None:
            return str(indices.get(label, label))
        if label not in indices:
            is_stray = used and label not in classes
            return InvalidError(f"{names} names no class {label!r:.100}.") if is_stray else label
        if 0 <= indices[label] < len(classes):
            return classes[indices[label]]
        return InvalidError(f"{names} names classes 0 to {len(classes) - 1}, and not {label}.")

    return [named(label) for label in given]


def _read_json(file: File) -> Found:
    """JSON lines, or one JSON document: a list of such lines, or a keypoint file."""
    opens_as_json = file.read().lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"["))
    if not opens_as_json and file.suffix not in (".jsonl", ".ndjson"):
        raise InvalidError(
            "It is no photo, no JSON, and not named like X_train.txt or Y_train.txt."
        )
    for item, entry in json_entries(str(file), file.text()):
        try:
            yield _example(item, msgspec.json.decode(entry, type=_Line), file)
        except InvalidError as error:
            yield Rejection(item, error.detail)
        except (msgspec.DecodeError, RecursionError) as error:
            yield Rejection(item, f"{json_fault(error, entry)}. {_LINE_FORM}")


def _example(item: str, line: _Line, file: File) -> Example[Body]:
    label = file.label if line.label is None else str(line.label).strip()
    if label is None:
        raise InvalidError("It has no `label`. Add one, or put the file in its class's folder.")
    people = read_people(line)
    if len(people) != 1:
        raise InvalidError(f"It shows {len(people)} people. Keep only the one that is {label}.")
    person = file.person if line.person is None else str(line.person)
    return Example(item, people[0], label, person, file.held_out)
