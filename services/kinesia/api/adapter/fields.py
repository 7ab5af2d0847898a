"""Filling a struct from named text values, as a query or a form gives them."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect

from kinesia.contracts.uploads import Upload
from kinesia.errors import InvalidError


def wrapped_in(kind: inspect.Type) -> Sequence[inspect.Type]:
    """What an annotation, a union or a list holds."""
    if isinstance(kind, inspect.Metadata):
        return [kind.type]
    if isinstance(kind, inspect.UnionType):
        return kind.types
    return [kind.item_type] if isinstance(kind, inspect.CollectionType) else []


def _parts(kind: inspect.Type) -> list[inspect.Type]:
    return [kind, *(part for wrapped in wrapped_in(kind) for part in _parts(wrapped))]


class Field(msgspec.Struct):
    repeats: bool
    is_file: bool
    choices: list[str]


@cache
def fields_of(struct: Any) -> dict[str, Field]:
    described = inspect.type_info(struct)
    assert isinstance(described, inspect.StructType)
    fields = {}
    for field in described.fields:
        parts = _parts(field.type)
        literals = [part for part in parts if isinstance(part, inspect.LiteralType)]
        fields[field.encode_name] = Field(
            repeats=any(isinstance(part, inspect.CollectionType) for part in parts),
            is_file=inspect.CustomType(Upload) in parts,
            choices=[str(value) for literal in literals for value in literal.values],
        )
    return fields


def choices_for(kind: Any, error: msgspec.ValidationError) -> str:
    """A sentence that lists them, if the error is in one of a struct's own fields that has some."""
    name = str(error).rpartition(" - at `$.")[2].rstrip("`").partition("[")[0]
    field = fields_of(kind).get(name) if isinstance(kind, msgspec.StructMeta) else None
    return f" Use one of: {', '.join(field.choices)}." if field and field.choices else ""


def fill(struct: Any, values: Mapping[str, Sequence[Any]], noun: str) -> Any:
    """Unknown names are passed over, unless they look like a slip of the pen."""
    fields = fields_of(struct)
    chosen: dict[str, Any] = {}
    for name, given in values.items():
        if name not in fields:
            for meant in get_close_matches(name[:100].lower(), fields, n=1, cutoff=0.8):
                raise InvalidError(f"There is no {noun} `{name[:100]}`. Did you mean `{meant}`?")
        elif fields[name].repeats and not fields[name].is_file:  # no item of a list holds a comma
            chosen[name] = [item.strip() for text in given for item in str(text).split(",")]
        elif fields[name].repeats:
            chosen[name] = given
        elif len(given) == 1:
            chosen[name] = given[0]
        else:
            raise InvalidError(f"The {noun} `{name}` is given {len(given)} times. Give it once.")
    try:
        return msgspec.convert(chosen, struct, strict=False)
    except msgspec.ValidationError as error:
        reason, _, place = str(error).partition(" - at `$.")
        if not place:
            missing = reason.replace("Object missing required field", f"Add the {noun}")
            raise InvalidError(f"{missing}.") from error
        name = place.rstrip("`").partition("[")[0]
        cure = choices_for(struct, error)
        raise InvalidError(f"The {noun} `{name}` is wrong. {reason[:200]}.{cure}") from error
