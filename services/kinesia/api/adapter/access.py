"""Who may call: the key, tickets, and the guards that stand in for a key on loopback."""

import hmac
import secrets
from urllib.parse import urlsplit

from flask import Response, request

from kinesia.api.adapter.routes import Access
from kinesia.api.adapter.service import service
from kinesia.errors import ForbiddenError, UnauthorizedError
from kinesia.settings import Settings, is_loopback

TICKET_SECONDS = 60
_FORWARDING_HEADERS = (
    "HTTP_FORWARDED",
    "HTTP_VIA",
    "HTTP_X_FORWARDED_FOR",
    "HTTP_X_FORWARDED_HOST",
    "HTTP_X_FORWARDED_PROTO",
    "HTTP_X_REAL_IP",
)


def check_access(access: Access) -> None:
    settings = service().settings
    if access == "open" or request.method == "OPTIONS":  # a browser's preflight has no key
        return
    if settings.api_key is None:
        _check_local(settings)
    elif not _has_key(settings.api_key) and not (access == "ticket" and _has_ticket()):
        raise UnauthorizedError(
            "The key is missing or wrong. Send the header `Authorization: Bearer <key>`."
        )


def check_origin(*own: str) -> None:
    """Refuse a web page that is neither at one of the service's `own` origins nor admitted."""
    origin = request.environ.get("HTTP_ORIGIN")
    if origin and origin not in own and not _is_admitted(origin, service().settings):
        raise ForbiddenError(
            "The request came from another site's page. To admit that site, start the service "
            "with --allow-origin and the site's origin."
        )


def issue_ticket(path: str) -> str:
    ticket = secrets.token_urlsafe(24)
    service().redis.set(f"kinesia:ticket:{ticket}", path, ex=TICKET_SECONDS)
    return ticket


def add_browser_headers(response: Response) -> Response:
    headers = response.headers
    headers["X-Content-Type-Options"] = "nosniff"
    origin = request.environ.get("HTTP_ORIGIN")
    if origin and _is_admitted(origin, service().settings):
        response.vary.add("Origin")
        headers["Access-Control-Allow-Origin"] = origin
        headers["Access-Control-Expose-Headers"] = "*"
        if request.method == "OPTIONS":
            headers["Access-Control-Allow-Methods"] = "GET, POST, PUT, PATCH, DELETE"
            headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type"
            headers["Access-Control-Max-Age"] = "600"
    return response


def _has_key(key: str) -> bool:
    scheme, _, given = request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    return scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), key.encode())


def _has_ticket() -> bool:
    ticket = request.args.get("ticket")
    return bool(ticket) and service().redis.get(f"kinesia:ticket:{ticket}") == request.path.encode()


def _check_local(settings: Settings) -> None:
    """With no key, only this machine's own programs are served: no web page, and no proxy."""
    environ = request.environ
    host = environ.get("HTTP_HOST", "localhost")
    if not _names_loopback(host) or any(header in environ for header in _FORWARDING_HEADERS):
        raise ForbiddenError(
            "The request came through a proxy or under another host's name, which needs a key. "
            "Start the service with KINESIA_API_KEY set."
        )
    check_origin(f"{request.scheme}://{host}")


def _names_loopback(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _is_admitted(origin: str, settings: Settings) -> bool:
    return any(allowed.rstrip("/").lower() == origin.lower() for allowed in settings.allow_origin)
