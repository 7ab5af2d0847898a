"""API keys with scopes."""

from collections.abc import Iterator, Sequence
from typing import Literal

from kinesia_client.transport import Calls, segment
from kinesia_client.types import IssuedKey, Key, Page

Scope = Literal["infer", "identities", "map", "train", "metrics"]


class KeyCalls(Calls):
    def create(
        self, name: str, scopes: Sequence[Scope] = (), *, camera: str | None = None
    ) -> IssuedKey:
        """Keep its `secret`, which cannot be shown again."""
        body = {"name": name, "scopes": scopes, "camera": camera}
        return self._transport.call(IssuedKey, "POST", "/v1/keys", json=body)

    def revoke(self, key: Key | IssuedKey | str) -> None:
        key_id = key if isinstance(key, str) else key.id
        self._transport.send("DELETE", f"/v1/keys/{segment(key_id)}")

    def list(self) -> Iterator[Key]:
        return self._transport.list(Page[Key], "/v1/keys")
