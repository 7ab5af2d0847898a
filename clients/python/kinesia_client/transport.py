"""HTTP for the SDK: the key, retries, and replies as types or errors."""

import random
import ssl
import time
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
import msgspec

from kinesia_client.errors import ApiError, UnreachableError, error_for
from kinesia_client.images import ImageInput, image_bytes
from kinesia_client.types import Page, Problem

T = TypeVar("T")
Query = Mapping[str, Any]

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def segment(text: str) -> str:
    """A name or an id as one part of a path."""
    return quote(text, safe="@")


class Transport:
    def __init__(
        self, url: str, key: str | None, timeout: float, retries: int, verify: ssl.SSLContext | bool
    ) -> None:
        address = httpx.URL(url if "://" in url else f"http://{url}")
        self.retries, self.verify = retries, verify
        self.http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {key.strip()}"} if key else None,
            timeout=httpx.Timeout(timeout, connect=5),
            # Loading the certificates takes longer than a pose, and plain HTTP has no use for them.
            verify=verify if address.scheme == "https" else False,
            # Photos for this machine must not go out through a proxy named in the environment.
            trust_env=address.scheme == "https" or address.host not in _LOOPBACK,
        )

    def send(
        self, method: str, path: str, query: Query | None = None, **body: Any
    ) -> httpx.Response:
        """A successful response, after waiting out any 503. `body` is as httpx takes it."""
        params = {name: value for name, value in (query or {}).items() if value is not None}
        for retries_left in range(self.retries, -1, -1):
            try:
                response = self.http.request(method, path, params=params, **body)
            except httpx.TransportError as error:
                raise UnreachableError(
                    f"No answer from {self.http.base_url} ({error}). Start the service with "
                    "`kinesia serve`, or set KINESIA_URL to where it runs."
                ) from error
            if response.status_code != 503 or not retries_left:
                break
            wait = response.headers.get("Retry-After", "")
            time.sleep((int(wait) if wait.isdigit() else 1) * random.uniform(1, 1.5))
        if not response.is_success:
            raise problem_in(response)
        return response

    def call(
        self, kind: type[T], method: str, path: str, query: Query | None = None, **body: Any
    ) -> T:
        return msgspec.json.decode(self.send(method, path, query, **body).content, type=kind)

    def post_image(self, kind: type[T], path: str, image: ImageInput, query: Query) -> T:
        return self.call(kind, "POST", path, query, content=image_bytes(image))

    def list(self, kind: type[Page[T]], path: str, query: Query | None = None) -> Iterator[T]:
        """Every item of a list, page after page."""
        after = None
        while True:
            page = self.call(kind, "GET", path, {**(query or {}), "after": after})
            yield from page.items
            if (after := page.next) is None:
                return


def problem_in(response: httpx.Response) -> ApiError:
    try:
        detail = msgspec.json.decode(response.read(), type=Problem).detail
    except msgspec.DecodeError:  # a proxy's page
        detail = f"{response.status_code} {response.reason_phrase} from {response.url.host}."
    return error_for(response.status_code, detail)


class Calls:
    """A group of calls: part of `Kinesia` itself, or an attribute such as `client.jobs`."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
