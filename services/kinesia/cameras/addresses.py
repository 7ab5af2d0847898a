"""A camera's `source`: which ones are allowed, and how its secrets stay out of replies."""

import re
from contextlib import suppress
from urllib.parse import urlsplit, urlunsplit

from kinesia.errors import InvalidError

HIDDEN = "***"

_SCHEMES = ("rtsp", "rtsps", "http", "https")
_DEVICE = re.compile(r"/dev/(video\d{1,3}|v4l/by-(id|path)/\w[\w:.+-]*)", re.ASCII)
# Some cameras take their password in the path, as in /user=admin_password=secret_channel=1.
_SECRET_IN_PATH = re.compile(r"((?:pass\w*?|pwd|token|key|auth|secret)=).*", re.IGNORECASE)


def is_device(source: str) -> bool:
    return bool(_DEVICE.fullmatch(source))


def hide_secrets(source: str) -> str:
    """Hide the password, and the whole query, since any part of it may be a token."""
    if is_device(source):
        return source
    url = urlsplit(source)
    login, at, host = url.netloc.rpartition("@")
    if at:  # A login with no password is a token.
        login = f"{url.username}:{HIDDEN}" if url.password else HIDDEN
    path = _SECRET_IN_PATH.sub(rf"\1{HIDDEN}", url.path)
    return f"{url.scheme}://{login}{at}{host}{path}{f'?{HIDDEN}' if url.query else ''}"


def hide_all(source: str) -> str:
    """For anyone but the owner: an address alone may be enough to watch the camera."""
    return f"/dev/{HIDDEN}" if is_device(source) else f"{urlsplit(source).scheme}://{HIDDEN}"


def resolve_source(given: str, stored: str | None) -> str:
    """The source to store. Secrets that come back hidden are taken from the stored one.

    They are kept only for the same scheme, host and port, so that no other server is sent them.
    """
    given = given.strip()
    if stored and given in (hide_secrets(stored), hide_all(stored)):
        return stored
    source = _checked(given)
    if HIDDEN not in source:
        return source
    if stored and not is_device(stored):
        new, old, shown = urlsplit(source), urlsplit(stored), urlsplit(hide_secrets(stored))
        if (new.scheme, new.hostname, new.port) == (old.scheme, old.hostname, old.port):
            parts = (
                original if part == hidden else part
                for part, hidden, original in zip(new, shown, old, strict=True)
            )
            if HIDDEN not in (source := urlunsplit(list(parts))):
                return source
    raise InvalidError(
        f"The `source` holds `{HIDDEN}`, which stands for a hidden secret. Give it in full, and "
        "write a real * as %2A."
    )


def _checked(source: str) -> str:
    """The messages never quote the source, which may hold a password."""
    if is_device(source):
        return source
    if is_device(device := f"/dev/video{source}"):  # a webcam's number, as `kinesia watch` takes it
        return device
    if not source.lower().startswith(tuple(f"{scheme}://" for scheme in _SCHEMES)):
        raise InvalidError(
            "A `source` is an rtsp:// or rtsps:// address, the http:// or https:// address of an "
            "MJPEG stream, or a device such as /dev/video0. Files and other protocols are not read."
        )
    with suppress(ValueError):
        url = urlsplit(source)
        # A bare / ? or # in a password ends the host early, and the rest would then be shown.
        is_whole = "#" not in source and "@" not in url.path + url.query
        if re.fullmatch("[!-~]+", source) and is_whole and url.hostname and url.port != 0:
            return url.geturl()
    raise InvalidError(
        "The `source` must look like rtsp://user:password@host:554/path. Percent-encode spaces, "
        "accented letters, and any / ? # or @ in the password, as in p%40ss for p@ss."
    )
