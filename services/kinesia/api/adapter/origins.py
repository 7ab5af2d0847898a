"""Guards against other sites' pages, and the headers that admit the chosen ones."""

from urllib.parse import urlsplit

from flask import Response, request

from kinesia.api.adapter.service import service
from kinesia.errors import ForbiddenError
from kinesia.settings import is_loopback

_FORWARDING_HEADERS = (
    "HTTP_FORWARDED",
    "HTTP_VIA",
    "HTTP_X_FORWARDED_FOR",
    "HTTP_X_FORWARDED_HOST",
    "HTTP_X_FORWARDED_PROTO",
    "HTTP_X_REAL_IP",
)


def check_local() -> None:
    """With no key, only this machine's own programs are served: no web page, and no proxy."""
    environ = request.environ
    host = environ.get("HTTP_HOST", "localhost")
    if not _names_loopback(host) or any(header in environ for header in _FORWARDING_HEADERS):
        raise ForbiddenError(
            "The request came through a proxy or under another host's name, which needs a key. "
            "Start the service with KINESIA_API_KEY set."
        )
    check_origin(f"{request.scheme}://{host}")


def check_origin(*own: str) -> None:
    """Refuse a web page that is neither at one of the service's `own` origins nor admitted."""
    origin = request.environ.get("HTTP_ORIGIN")
    if origin and origin not in own and not _is_admitted(origin):
        raise ForbiddenError(
            "The request came from another site's page. To admit that site, start the service "
            "with --allow-origin and the site's origin."
        )


def add_browser_headers(response: Response) -> Response:
    headers = response.headers
    headers["X-Content-Type-Options"] = "nosniff"
    origin = request.environ.get("HTTP_ORIGIN")
    if origin and _is_admitted(origin):
        response.vary.add("Origin")
        headers["Access-Control-Allow-Origin"] = origin
        headers["Access-Control-Expose-Headers"] = "*"
        if request.method == "OPTIONS":
            headers["Access-Control-Allow-Methods"] = "GET, POST, PUT, PATCH, DELETE"
            headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type, X-Request-Id"
            headers["Access-Control-Max-Age"] = "600"
    return response


def _names_loopback(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _is_admitted(origin: str) -> bool:
    admitted = service().settings.allow_origin
    return any(allowed.rstrip("/").lower() == origin.lower() for allowed in admitted)
