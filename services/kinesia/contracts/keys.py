"""API keys that may do less than the service's own."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from kinesia.contracts.common import Time

Scope = Literal["infer", "names", "identities", "map", "train", "metrics"]


class NewKey(Struct, kw_only=True, forbid_unknown_fields=True):
    """A key needs at least one scope, or a `camera`."""

    name: Annotated[
        str, Meta(pattern=r"^[^\x00-\x1f]{1,100}$", description="What it is for, such as `kiosk`.")
    ]
    scopes: Annotated[list[Scope], Meta(max_length=10)] = []
    camera: Annotated[str, Meta(description="The one camera for which it may report.")] | None = (
        None
    )


class Key(Struct, kw_only=True):
    """A key, and what it may do."""

    id: str
    name: str
    scopes: list[Scope]
    camera: str | None
    created: Time


class IssuedKey(Key, kw_only=True):
    """A new key. Only a hash of its `secret` is stored, so it cannot be shown again."""

    secret: str
