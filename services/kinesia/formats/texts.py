"""Limits checked before parsing: lines and values take far more memory than their text."""

import re
from collections.abc import Iterator

from kinesia.errors import TooLargeError

MAX_LINES = 2_000_000
MAX_JSON_VALUES = 30_000_000
# Of a row of numbers.
MAX_ROW_LENGTH = 20_000


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise TooLargeError(f"A file has over {MAX_LINES:,} lines. Split it into parts.")
    return enumerate(re.split(r"\r\n?|\n", text) if "\r" in text else text.split("\n"), 1)


def check_json_size(text: bytes, most: int = MAX_JSON_VALUES) -> None:
    if len(text) > most and sum(map(text.count, b",[{")) > most:
        raise TooLargeError(f"The JSON holds over {most:,} values. Send it in parts.")
