"""Where a rule sends its alerts. An address can hold secrets, so no error here quotes it."""

import ssl
from contextlib import suppress
from functools import cache
from urllib.parse import SplitResult, unquote, urlsplit

import httpx

from kinesia.errors import InvalidError

HIDDEN = "***"

_PORTS = {"http": 80, "https": 443, "mqtt": 1883, "mqtts": 8883}
_DEFAULT_TOPIC = "kinesia/alerts"


class Address:
    """A webhook's URL, or an MQTT broker with a topic."""

    def __init__(self, text: str) -> None:
        self._parts = _split(text.strip())
        self.url = self._parts.geturl()
        self.is_mqtt = self._parts.scheme.startswith("mqtt")
        self.uses_tls = self._parts.scheme in ("https", "mqtts")
        self.host = self._parts.hostname or ""
        self.port = self._parts.port or _PORTS[self._parts.scheme]
        if self.is_mqtt:
            _check_topic(self.topic, self._parts.query)

    @property
    def topic(self) -> str:
        return unquote(self._parts.path[1:]) or _DEFAULT_TOPIC

    @property
    def login(self) -> tuple[str, str] | None:
        user, password = self._parts.username or "", self._parts.password or ""
        return (unquote(user), unquote(password)) if user or password else None

    def is_same_server(self, other: "Address") -> bool:
        return (self.is_mqtt, self.host, self.port) == (other.is_mqtt, other.host, other.port)

    def shown(self) -> str:
        """Many services put a webhook's token in its path, its query or its user name."""
        parts = self._parts
        if self.login:
            parts = parts._replace(netloc=f"{HIDDEN}@{_server(parts)}")
        if not self.is_mqtt and (parts.path.strip("/") or parts.query):
            parts = parts._replace(path=f"/{HIDDEN}", query="")
        return parts.geturl()

    def completed(self, old: "Address | None") -> "Address":
        """With the parts that `shown` hid taken from the address that this one replaces."""
        parts = self._parts
        if old and self.is_same_server(old) and self.uses_tls == old.uses_tls:
            if self.login == (HIDDEN, ""):
                parts = parts._replace(netloc=old._parts.netloc)
            if (parts.path, parts.query) == (f"/{HIDDEN}", ""):
                parts = parts._replace(path=old._parts.path, query=old._parts.query)
        if HIDDEN in parts.geturl():
            raise InvalidError(
                f"`{HIDDEN}` keeps a hidden part of `to` only as it was shown, and for the same "
                "scheme, host and port. Give the whole address, and write a real * as %2A."
            )
        return Address(parts.geturl())


def _server(parts: SplitResult) -> str:
    return parts.netloc.rpartition("@")[2]


def _split(text: str) -> SplitResult:
    with suppress(ValueError, httpx.InvalidURL):
        parts = urlsplit(text)
        httpx.URL(text).host.encode("idna")
        # A bare / or ? in a password ends the host early, and the rest would pass for a path.
        cuts_password = ":" in parts.netloc and "@" in parts.path + parts.query
        is_plain = text.isprintable() and "#" not in text and " " not in parts.netloc
        has_server = parts.scheme in _PORTS and parts.hostname and parts.port != 0
        if has_server and is_plain and not cuts_password:
            return parts
    raise InvalidError(
        "`to` must look like https://host/path or mqtt://user:password@host:1883/topic. Its scheme "
        "is http, https, mqtt or mqtts. Percent-encode any # or @ after the host, and the symbols "
        "in a password."
    )


def _check_topic(topic: str, query: str) -> None:
    if query or topic.startswith("$") or not topic.isprintable() or {"+", "#"} & set(topic):
        raise InvalidError(
            "The MQTT topic in `to` must be printable text with no + or #, must not start with $, "
            "and takes no ?query."
        )


@cache
def tls_context() -> ssl.SSLContext:
    """It trusts the public authorities, or else those in SSL_CERT_FILE. Making one is slow."""
    return httpx.create_ssl_context()
