"""Filling a struct from named text values, as a query or a form gives them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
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
    required: bool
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
            required=field.required,
            is_file=inspect.CustomType(Upload) in parts,
            choices=[str(value) for literal in literals for value in literal.values],
        )
    return fields


class UnknownNameError(InvalidError):
    """An option that is passed over in silence can leave undone what the caller relies on."""

    def __init__(self, name: str, noun: str, known: Collection[str]) -> None:
        self.name = name[:100]
        super().__init__(f"There is no {noun} `{self.name}`.{_suggestion(name, known)}")


def resembled(name: str, known: Iterable[str], cutoff: float = 0.6) -> list[str]:
    """The known names that are like this one, the nearest first."""
    return get_close_matches(name[:100].lower(), list(known), n=100, cutoff=cutoff)


def _suggestion(name: str, known: Collection[str]) -> str:
    if not known:
        return " This route takes none in its URL."
    if near := resembled(name, known):
        return f" Did you mean `{near[0]}`?"
    return f" Use one of: {', '.join(f'`{each}`' for each in resembled(name, known, cutoff=0))}."


def cure_for(kind: Any, error: msgspec.ValidationError) -> str:
    """The nearest field, or a field's choices, if the error is at the struct's top level."""
    fields = fields_of(kind) if isinstance(kind, msgspec.StructMeta) else {}
    if unknown := re.fullmatch("Object contains unknown field `([^`]*)`", str(error)):
        return _suggestion(unknown[1], fields)
    field = fields.get(str(error).rpartition(" - at `$.")[2].rstrip("`").partition("[")[0])
    return f" Use one of: {', '.join(field.choices)}." if field and field.choices else ""


def fill(struct: Any, values: Mapping[str, Sequence[Any]], noun: str) -> Any:
    fields = fields_of(struct)
    missing = [name for name, field in fields.items() if field.required and name not in values]
    chosen: dict[str, Any] = {}
    for name, given in values.items():
        if name not in fields:
            if not missing or resembled(name, fields):  # Otherwise what is missing says more.
                raise UnknownNameError(name, noun, fields)
        elif fields[name].repeats and not fields[name].is_file:  # no item of a list holds a comma
            chosen[name] = [item.strip() for text in given for item in str(text).split(",")]
        elif fields[name].repeats:
            chosen[name] = given
        elif len(given) == 1:
            chosen[name] = given[0]
        else:
            raise InvalidError(f"The {noun} `{name}` is given {len(given)} times. Give it once.")
    if missing:
        raise InvalidError(f"Add the {noun} `{missing[0]}`.")
    try:
        return msgspec.convert(chosen, struct, strict=False)
    except msgspec.ValidationError as error:
        reason, _, place = str(error).partition(" - at `$.")
        if not place:
            raise InvalidError(f"{reason}.") from error
        name = place.rstrip("`").partition("[")[0]
        cure = cure_for(struct, error)
        raise InvalidError(f"The {noun} `{name}` is wrong. {reason[:200]}.{cure}") from error
