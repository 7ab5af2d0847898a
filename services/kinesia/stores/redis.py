"""The one way to reach Redis."""

from contextlib import suppress
from urllib.parse import urlsplit

from redis import ConnectionPool, Redis
from redis.backoff import NoBackoff
from redis.exceptions import RedisError, ResponseError
from redis.retry import Retry

from kinesia.errors import InvalidError
from kinesia.settings import Settings, is_loopback

# Blocking commands must ask for less than this.
SOCKET_TIMEOUT = 10
_NO_SAVING = {"save": "", "appendonly": "no"}


def redis_url(settings: Settings) -> str:
    if (url := settings.redis_url) is None:
        raise InvalidError(
            "Set KINESIA_REDIS_URL to the Redis that the API and the workers share, "
            "or run `kinesia serve`, which starts its own."
        )
    with suppress(ValueError):  # Its message could quote the password.
        is_socket = "path" in ConnectionPool.from_url(url).connection_kwargs
        # A bare / or # in a password ends the host's part early.
        if is_socket or ("@" in url) == ("@" in urlsplit(url).netloc):
            return url
    raise InvalidError(
        "KINESIA_REDIS_URL must look like redis://:password@host:6379, with the password's "
        "symbols percent-encoded."
    )


def redis_address(settings: Settings) -> str:
    """Which Redis it is: its URL in one spelling, and with no password."""
    parts = ConnectionPool.from_url(redis_url(settings)).connection_kwargs
    if "path" in parts:
        return f"unix://{parts['path']}"
    host = parts.get("host", "localhost")
    host = "localhost" if is_loopback(host) else host
    return f"{host}:{parts.get('port', 6379)}/{parts.get('db', 0)}"


def connect(settings: Settings) -> Redis:
    pool = ConnectionPool.from_url(
        redis_url(settings),
        max_connections=4096,  # every API thread may hold one
        socket_timeout=SOCKET_TIMEOUT,
        socket_connect_timeout=2,
        retry=Retry(NoBackoff(), 1),  # a pooled connection may predate a restart of Redis
    )
    return Redis(connection_pool=pool)


def connect_checked(settings: Settings) -> Redis:
    """A Redis that answers and is fit for use, or else an error that says why not."""
    redis = connect(settings)
    try:
        redis.ping()
        _refuse_persistence(redis, settings)
    except RedisError as error:
        raise InvalidError(f"The Redis at KINESIA_REDIS_URL cannot be used: {error}") from error
    return redis


def _refuse_persistence(redis: Redis, settings: Settings) -> None:
    """Images pass through Redis, so one that saves would put them on a disk."""
    if settings.allow_redis_persistence:
        return
    config: dict[str | None, str | None] = {}
    with suppress(ResponseError):  # Hosted ones refuse CONFIG, or answer it with nothing.
        for name in _NO_SAVING:  # Before version 7, it takes one name at a time.
            config |= redis.config_get(name)
    if config == _NO_SAVING:
        return
    saves = any(config.get(name, value) != value for name, value in _NO_SAVING.items())
    fault = "saves to disk" if saves else "does not say whether it saves to disk"
    raise InvalidError(
        f"The Redis at KINESIA_REDIS_URL {fault}, and images pass through it. Start it with "
        '`--save "" --appendonly no`, or accept the risk: KINESIA_ALLOW_REDIS_PERSISTENCE=true.'
    )
