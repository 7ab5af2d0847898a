from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.api.cameras import camera_store
from kinesia.contracts.common import Page, PageQuery
from kinesia.contracts.keys import IssuedKey, Key, NewKey
from kinesia.errors import InvalidError
from kinesia.stores.keys import KeyStore

resource = Resource("keys")


def _store() -> KeyStore:
    return KeyStore(service().settings)


@resource.post("/v1/keys", status=201)
def create_key(body: NewKey) -> IssuedKey:
    """Make a key that may do only what its scopes allow, or report for one camera."""
    if body.camera is not None:
        camera_store().get(body.camera)
    elif not body.scopes:
        raise InvalidError("This key could do nothing. Give it `scopes`, or a `camera`.")
    return _store().create(body)


@resource.get("/v1/keys")
def list_keys(query: PageQuery) -> Page[Key]:
    """List the keys, newest first, without their secrets."""
    return _store().page(query)


@resource.delete("/v1/keys/<key_id>")
def revoke_key(key_id: str) -> None:
    """Revoke a key, with its tickets and its open sockets and feeds."""
    _store().revoke(key_id)
