"""Joints in a table: a row for each body, or for each joint, with or without a header."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, product
from operator import itemgetter

import numpy as np

from kinesia.contracts.common import MAX_COORDINATE
from kinesia.errors import InvalidError
from kinesia.formats import tables
from kinesia.formats.conventions import (
    Stated,
    Z,
    layouts_of,
    no_layout_fits,
    sample_of,
    width_of,
)
from kinesia.formats.joint_files import (
    COLUMNS_OF_WIDTH,
    MAX_JOINTS,
    Body,
    Form,
    Frame,
    JointFile,
    Size,
)
from kinesia.formats.joint_names import usual_name
from kinesia.formats.keypoints import Floats
from kinesia.formats.proportions import misfit
from kinesia.formats.skeleton_logs import HALF_TURN, LOG20
from kinesia.formats.skeletons import KINECT20
from kinesia.formats.table_headers import Columns, read_header, roles_in
from kinesia.formats.texts import MAX_ROW_LENGTH, filled_lines

Lines = list[tuple[int, str]]

_MOST_HEADING_LINES = 30
_SAMPLE_SIZE = 64
_SECONDS_IN = {"seconds": 1, "milliseconds": 1e-3, "microseconds": 1e-6}
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")  # but not a spreadsheet's error
_LEADING_WORD = re.compile(r"[A-Za-z_]+")
_NO_ROWS = (
    "It has no frames. Send JSON, a TRC or NTU file, or a table with a row of joints for each "
    "frame, such as a Kinect log."
)


@dataclass
class _Table:
    lines: Lines
    delimiter: str | None
    width: int
    columns: Columns
    # A TRC file may leave out the empty cells at the end of a row.
    may_end_early: bool = False


def read_table(text: str, stated: Stated, size: Size | None = None) -> JointFile:
    """A row that cannot be read becomes one of the file's `faults`."""
    lines = filled_lines(text, with_comments=True)
    for number, line in lines:
        if len(line) > MAX_ROW_LENGTH:
            raise InvalidError(f"Line {number} is too long for a frame. Write one frame a line.")
    if any(line.lstrip('" ').startswith("PathFileType") for _, line in lines[:_MOST_HEADING_LINES]):
        table, stated = _trc(lines), stated._replace(captured=True)
    else:
        table = _with_header(lines) or _without_header(lines, stated.skeleton)
    _check_commas(table)
    with np.errstate(over="ignore"):  # Such a number is refused later, as out of range.
        return _read_rows(table, stated, size)


def _cells(line: str) -> list[str]:
    line = line.partition("#")[2] if _COMMENT.match(line) else line  # as NumPy writes a header
    return [cell.strip() for cell in tables.split(line, tables.delimiter_of(line))]


def _rows(lines: Lines, header: str = "") -> tuple[Lines, str | None]:
    """The lines that hold data, and their delimiter. A file that grew may repeat its header."""
    rows = [row for row in lines if row[1] != header and not _COMMENT.match(row[1])]
    if not rows:
        raise InvalidError(_NO_ROWS)
    delimiters = Counter(tables.delimiter_of(line) for _, line in rows[:9])
    return rows, delimiters.most_common(1)[0][0]


def _trc(lines: Lines) -> _Table:
    """A motion capture file: a line of markers, a line of their axes, and then the frames."""
    heads = (line.lstrip('" ') for _, line in lines[:_MOST_HEADING_LINES])
    at = next((at for at, line in enumerate(heads) if line.startswith("Frame#")), None)
    if at is None:
        raise InvalidError("The TRC file has no line that starts with Frame#. Export it again.")
    markers = [cell for cell in _cells(lines[at][1]) if cell][2:]
    joints = [
        (name, {axis: 2 + 3 * number + shift for shift, axis in enumerate("xyz")})
        for number, name in enumerate(markers)
    ]
    columns = Columns(joints, {"frame": 0, "seconds": 1})
    return _Table(*_rows(lines[at + 2 :]), 2 + 3 * len(markers), columns, may_end_early=True)


def _with_header(lines: Lines) -> _Table | None:
    """The table under a line that names the x and the y of some joints."""
    above: list[str] = []
    for at, (_, line) in enumerate(lines[:_MOST_HEADING_LINES]):
        header = _cells(line)
        if re.search("[xX]", line) and (columns := read_header(header, above)).joints:
            rows, delimiter = _rows(lines[at + 1 :], line)
            while not header[-1] and len(header) > 1 + max(columns.roles.values(), default=0):
                header.pop()
            width = len(tables.split(rows[0][1], delimiter))
            has_every_joint = len(columns.joints) > 1 or width < 2 * len(KINECT20) - 6
            if has_every_joint and 2 * len(header) > width:  # and is not just a remark on the rows
                columns.joints = _body_among(columns.joints)
                return _Table(rows, delimiter, len(header), columns)
        above = header
    return None


def _body_among(joints: list[tuple[str, dict[str, int]]]) -> list[tuple[str, dict[str, int]]]:
    """Numbered joints in their order, without others such as a box's corner or a hand's joints."""
    if len(joints) == 1 or any(usual_name(name) for name, _ in joints):
        return joints
    series = defaultdict(list)
    for joint in joints:
        series[re.sub(r"\d+", "0", joint[0])].append(joint)
    for members in series.values():
        if layouts_of(len(members)):
            return sorted(members, key=lambda joint: [*map(int, re.findall(r"\d+", joint[0]))])
    return joints


def _is_heading(cells: list[str]) -> bool:
    """A title, column names, or the numbers that pandas gives to columns."""
    filled = [cell for cell in cells if not tables.is_unknown(cell)]
    numbers = [cell for cell in filled if tables.is_number(cell)]
    counted = [str(column) for column in range(len(numbers))]
    return bool(filled) and (
        2 * len(numbers) <= len(filled) or (len(numbers) > 1 and numbers == counted)
    )


def _without_header(lines: Lines, declared: str | None) -> _Table:
    """A table whose joints are told by their position, and other columns by what they hold."""
    lines = [row for row in lines if not _COMMENT.match(row[1])]
    start = next((at for at, (_, line) in enumerate(lines) if not _is_heading(_cells(line))), None)
    rows, delimiter = _rows(lines[start:] if start is not None else [])
    sample = [tables.split(line, delimiter) for _, line in rows[:: len(rows) // _SAMPLE_SIZE + 1]]
    width = Counter(map(len, sample)).most_common(1)[0][0]
    cells = [*zip(*(row for row in sample if len(row) == width), strict=True)]
    header = _cells(lines[start - 1][1]) if start else []
    roles = roles_in([cell or "index" for cell in header]) if len(header) == width else {}
    texts = [at for at, column in enumerate(cells) if _is_text(column)]
    if texts and not roles:
        roles["label"] = min(texts, key=lambda at: len(set(cells[at])))
    free = sorted(set(range(width)) - {*texts, *roles.values()})
    numbers = np.array([[*map(_number_or_nan, cells[at])] for at in free]).T
    if not (choices := [*_choices(numbers, declared)] if free else []):
        cause = no_layout_fits(len(free), declared).detail
        raise InvalidError(f"Line {rows[0][0]} has {width} values. {cause}")
    before, after, each = choices[0] if len(choices) == 1 else min(choices, key=_misfit_in(numbers))
    for at in (*range(before), *range(len(free) - after, len(free))):
        column = numbers[:, at]
        if (column % 1 == 0).all() and 2 * len(set(column.tolist())) <= len(column):
            roles.setdefault("label", free[at])
        elif at < before:
            roles.setdefault("seconds" if at == before - 1 else "frame", free[at])
    places = np.reshape(free[before : len(free) - after], (-1, each)).tolist()
    joints = [("", dict(zip(COLUMNS_OF_WIDTH[each], place, strict=True))) for place in places]
    return _Table(rows, delimiter, width, Columns(joints, roles))


def _is_text(column: tuple[str, ...]) -> bool:
    words = sum(not tables.is_number(cell) and not tables.is_unknown(cell) for cell in column)
    return 2 * words > len(column) and words > sum(map(tables.is_number, column))


def _number_or_nan(cell: str) -> float:
    return (
        tables.number(cell)
        if tables.is_number(cell) and abs(tables.number(cell)) < 1e17
        else np.nan
    )


def _choices(numbers: Floats, declared: str | None) -> Iterator[tuple[int, int, int]]:
    """How many extra columns may stand before the joints and after them, and a joint's width."""
    filled = np.flatnonzero(~np.isnan(numbers).all(axis=0))
    empty_at_end = min(numbers.shape[1] - 1 - int(filled[-1]), MAX_JOINTS) if len(filled) else 0
    for before, after in product(range(3), range(empty_at_end + 2)):
        if each := width_of(numbers.shape[1] - before - after, declared):
            yield before, after, each


def _misfit_in(numbers: Floats) -> Callable[[tuple[int, int, int]], float]:
    """Scores a choice of columns by how human its bodies are.

    Where that does not tell, fewer extra columns are likelier, and leading ones more than others.
    """

    def score(choice: tuple[int, int, int]) -> float:
        before, after, each = choice
        joints = numbers[:, before : numbers.shape[1] - after].reshape(len(numbers), -1, each)
        values = np.full((*joints.shape[:2], 4), np.nan)
        values[..., : min(each, 3)] = joints[..., :3]
        layouts = [*layouts_of(joints.shape[1]), *[LOG20] * (joints.shape[1] == len(LOG20))]
        best = min(misfit(sample_of(values), layout) or 1 for layout in layouts)
        extra = ~np.isnan(np.c_[numbers[:, :before], numbers[:, numbers.shape[1] - after :]])
        return best + 0.03 * int(extra.any(axis=0).sum()) - 0.001 * before

    return score


def _check_commas(table: _Table) -> None:
    if table.delimiter == ",":
        lines = (line for _, line in table.lines if '"' in line)
    else:
        lines = (line for _, line in table.lines if "," in line)
    cells = (cell for line in lines for cell in tables.split(line, table.delimiter) if "," in cell)
    if (first := next(cells, None)) and all(map(tables.may_be_thousands, chain([first], cells))):
        raise InvalidError(f"{first.strip()} is ambiguous. Write no separator of thousands.")


def _read_rows(table: _Table, stated: Stated, size: Size | None) -> JointFile:
    joints, roles = table.columns.joints, table.columns.roles
    if len(joints) > MAX_JOINTS:
        raise InvalidError(f"The table has {len(joints):,} joints, and the limit is {MAX_JOINTS}.")
    letters = "".join(a for a in "xyz?s" if any(a in axes for _, axes in joints))
    places = [axes.get(letter, -1) for _, axes in joints for letter in letters]
    if len(places) < 2:
        raise InvalidError(_NO_ROWS)
    pick, file = itemgetter(*places), JointFile()
    rows = np.full((len(table.lines), len(places)), np.nan, np.float32)
    notes: list[dict[str, str]] = []
    faults = {}
    for at, (line_number, line) in enumerate(table.lines):
        cells = tables.split(line, table.delimiter)
        notes.append({role: cells[c].strip() for role, c in roles.items() if c < len(cells)})
        try:
            picked = pick(_of_width(cells, table))
            try:
                rows[at] = picked
            except ValueError:
                rows[at] = [*map(_coordinate, picked)]
        except ValueError as error:
            faults[at] = f"Line {line_number} {error}. Mend or remove the line."
    names = [name for name, _ in joints]
    starts = list(range(len(rows)))
    if len(joints) == 1:
        names, starts, rows = _gathered(rows, notes)
        if faults:
            raise InvalidError(faults[min(faults)])
    values = rows.reshape(len(rows), len(names), len(letters))
    if len(names) == len(LOG20) and not any(map(usual_name, names)) and len(letters) == 3:
        names = _undo_log(values) or names
    has_scores = "s" in letters and any(map(usual_name, names))
    stated = stated._replace(in_picture=has_scores, by_mediapipe=table.columns.by_mediapipe)
    form = Form(len(names), letters, (*names,) if any(names) else None, stated)
    last: dict[str, str] = {}
    for at, numbers in zip(starts, values, strict=True):
        note, line_number = notes[at], table.lines[at][0]
        body = Body(line_number)
        try:
            _describe(file, body, note, last, size)
        except ValueError as error:
            faults.setdefault(at, f"Line {line_number} {error}. Mend or remove the line.")
        if at in faults:
            file.add_fault(body, faults[at])
        else:
            file.add(body, form, numbers.tobytes())
        last = note
    return file


def _of_width(cells: list[str], table: _Table) -> list[str]:
    """The row's cells, and last an empty one that stands for any column that the table lacks."""
    surplus = cells[table.width :]
    if len(cells) < table.width and table.may_end_early:
        cells += [""] * (table.width - len(cells))
    if len(cells) < table.width or any(cell.strip() and not usual_name(cell) for cell in surplus):
        words = [
            cell.strip()
            for cell in cells
            if not (tables.is_number(cell) or tables.is_unknown(cell))
        ]
        among = f", with {words[-1]!r:.40} among them" if words and not table.columns.roles else ""
        raise ValueError(f"has {len(cells)} values{among}, and the table has {table.width} columns")
    cells.append("nan")
    return cells


def _coordinate(cell: str) -> float:
    try:
        return tables.number(cell)
    except ValueError:
        # Some Kinect recorders write a joint's name with no separator before the next number.
        word = _LEADING_WORD.match(cell)
        if word and usual_name(word[0]) and tables.is_number(cell[word.end() :]):
            return tables.number(cell[word.end() :])
        raise ValueError(f"holds more than numbers ({cell.strip()!r:.40})") from None


def _gathered(rows: Floats, notes: list[dict[str, str]]) -> tuple[list[str], list[int], Floats]:
    """From a row for each joint: the joints' names, each body's first row, and its numbers."""
    joints: dict[str, int] = {}
    starts: list[int] = []
    places = []
    seen: set[str] = set()
    last = None
    for at, note in enumerate(notes):
        name = note.pop("joint", None)
        note.pop("index", None)
        if note != last or name in seen:
            starts.append(at)
            seen, last = set(), note
        seen.add(name := name or str(len(seen)))
        places.append((len(starts) - 1, joints.setdefault(name, len(joints))))
    if len(joints) > MAX_JOINTS or len(starts) * len(joints) > 10 * len(rows):
        raise InvalidError("Its rows do not add up to bodies. Add the columns `frame` and `joint`.")
    values = np.full((len(starts), len(joints), rows.shape[1]), np.nan, np.float32)
    values[*np.transpose(places)] = rows
    names = sorted(joints, key=lambda name: [*map(int, re.findall(r"\d{1,9}", name))])
    return names, starts, values[:, [joints[name] for name in names]]


def _undo_log(values: Floats) -> list[str] | None:
    """If 20 joints are in a Kinect log's order, their names. Its axes are turned in place."""
    sample = sample_of(np.pad(values, ((0, 0), (0, 0), (0, 1)), constant_values=1))
    sample[np.abs(sample) > MAX_COORDINATE] = np.nan
    as_log, as_sdk = misfit(sample, LOG20), misfit(sample, KINECT20)
    is_behind = (sample[..., Z] < 0).sum() > 4 * (sample[..., Z] > 0).sum()
    if is_behind:
        values *= np.where((values == -1).all(axis=-1, keepdims=True), 1, HALF_TURN)
    is_log = as_log < as_sdk if as_log and as_sdk else is_behind
    return [*LOG20.joints] if is_log else None


def _describe(
    file: JointFile, body: Body, note: dict[str, str], last: dict[str, str], size: Size | None
) -> None:
    """Give a body and its frame what the row's other columns say. Raises `ValueError`."""
    unit = next((role for role in _SECONDS_IN if role in note), None)
    shared = "frame" if "frame" in note else unit if "track" in note else None
    if not shared or any(note.get(role) != last.get(role) for role in (shared, "clip")):
        file.frames.append(Frame())
    frame = file.frames[-1]
    body.frame, body.track, body.clip = len(file.frames) - 1, note.get("track"), note.get("clip")
    body.label, body.person = _name(note.get("label")), _name(note.get("person"))
    body.size = size
    if tables.is_number(note.get("frame", "")):
        frame.number = _bounded(note["frame"])
    if unit:
        frame.time = _seconds(note[unit], _SECONDS_IN[unit])
    if tables.is_number(note.get("fps", "")) and tables.number(note["fps"]) >= 1:
        file.fps = _bounded(note["fps"])
    sides = [note.get(side, "") for side in ("width", "height")]
    if all(map(tables.is_number, sides)) and min(map(tables.number, sides)) > 1:
        body.size = min(_bounded(sides[0]), 1e6), min(_bounded(sides[1]), 1e6)


def _name(cell: str | None) -> str | None:
    """A label as it is, or None for a gap. pandas writes 1 as 1.0 if its column has one."""
    if not cell or tables.is_gap(cell):
        return None
    return cell.partition(".")[0] if re.fullmatch(r"\d+\.0+", cell) else cell


def _bounded(cell: str) -> float:
    if not abs(value := _coordinate(cell)) < 1e17:
        raise ValueError("has a number out of range")
    return value


def _seconds(cell: str, unit: float) -> float | None:
    """A number, or a time of day such as `12:30:01.250` with any date before it."""
    if (
        clock := re.search(r"(?:(\d\d?):)?(\d\d?):(\d\d(?:[.,]\d+)?)", cell)
        if ":" in cell
        else None
    ):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + tables.number(clock[3])
    return None if tables.is_unknown(cell) else _bounded(cell) * unit
