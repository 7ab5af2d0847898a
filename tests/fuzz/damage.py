"""Ways to spoil a valid file a little, so that it still gets deep into its reader."""

import json
import re
import struct

from hypothesis import strategies as st

DICE = st.randoms(use_true_random=True)

_NUMBERS = [
    0,
    -1,
    1,
    2,
    0.5,
    255,
    1e-320,
    1e-30,
    1e9,
    -1e9,
    2**31,
    2**63,
    1e13,
    3e38,
    1e308,
    10**400,
]
_TEXTS = ["", " ", "\0", "\n", "\ud800", "李", "..", "/", "left_wrist", "coco17", "NaN", "a" * 300]
_VALUES = [*_NUMBERS, *_TEXTS, None, True, [], {}, [[]], [None], [0, 0], {"x": 1, "y": 1}]
_WORDS = [
    *map(str, _NUMBERS),
    *_TEXTS,
    "nan",
    "inf",
    "1e999",
    "1_0",
    "²",
    "٣",
    "1,234",
    *"\"',;\t\r#[{",
]
_EDGES = [0, 1, 0x7F, 0xFF, 0x7FFF, 0xFFFF, 0x7FFFFFFF, 0xFFFFFFFF]


def damaged_bytes(content, dice):
    content = bytearray(content)
    for _ in range(dice.choice([1, 1, 2, 5])):
        # Headers and indexes lie at the ends.
        reach = dice.randrange(min(len(content), dice.choice([64, 400, len(content)])) + 1)
        at = dice.choice([reach, reach, len(content) - reach])
        match dice.randrange(8):
            case 0:
                del content[at:]
            case 1:
                del content[at : at + dice.randrange(1, 16)]
            case 2:
                content[at:at] = content[max(at - dice.randrange(1, 200), 0) : at]
            case 3 | 4:
                content[at : at + 4] = struct.pack(dice.choice("<>") + "I", dice.choice(_EDGES))
            case _:
                content[at : at + 1] = [dice.choice([dice.randrange(256), dice.randrange(20)])]
    return bytes(content)


def damaged_value(document, dice):
    """A JSON value with one part of it replaced, dropped, repeated or scaled."""
    if not (isinstance(document, dict | list) and document) or dice.random() < 0.04:
        return dice.choice(
            _NUMBERS if type(document) in (int, float) and dice.random() < 0.7 else _VALUES
        )
    copy = document.copy()
    key = dice.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    match dice.randrange(16):
        case 0:
            del copy[key]
        case 1 if isinstance(copy, list):
            copy = dice.choice([copy[:key], copy * 2, [copy[key]] * len(copy), copy[::-1]])
        case 2:
            copy[key] = _scaled(copy[key], dice.choice([0, -1, 1e-40, 1e-6, 1e6, 1e8]))
        case _:
            copy[key] = damaged_value(copy[key], dice)
    return copy


def _scaled(value, factor):
    if isinstance(value, list):
        return [_scaled(item, factor) for item in value]
    return value * factor if type(value) in (int, float) and abs(value) < 1e300 else value


def damaged_json(document, dice):
    if dice.random() < 0.1:
        return damaged_bytes(json.dumps(document).encode(), dice)
    for _ in range(dice.choice([1, 1, 2, 3])):
        document = damaged_value(document, dice)
    return json.dumps(document).encode()


def damaged_text(text, dice):
    pieces = re.split(r"([\s,;]+)", text)
    for _ in range(dice.choice([1, 1, 2, 4])):
        pieces[dice.randrange(len(pieces))] = dice.choice(_WORDS)
    return "".join(pieces).encode(errors="surrogatepass")


def damaged(sample, dice):
    """A sample is bytes, text, or else a JSON value."""
    if isinstance(sample, bytes):
        return damaged_bytes(sample, dice)
    return damaged_text(sample, dice) if isinstance(sample, str) else damaged_json(sample, dice)


def whole(sample):
    if isinstance(sample, bytes):
        return sample
    return (sample if isinstance(sample, str) else json.dumps(sample)).encode()
