"""Starting the service, whole or in parts, after checking what would stop it."""

import contextlib
import secrets
import socket
import ssl
import tempfile
from collections.abc import Callable
from pathlib import Path

import click
from msgspec.structs import replace
from redis import Redis, RedisError

from kinesia.errors import InvalidError
from kinesia.logs import configure_logging
from kinesia.parts import api_part, redis_part, worker_parts
from kinesia.settings import Settings, is_loopback
from kinesia.stores.redis import connect, refuse_persistence
from kinesia.stores.roster import Roster
from kinesia.supervisor import Supervisor


def run_everything(settings: Settings, prepare: Callable[[], object]) -> None:
    configure_logging()
    _check_listener(settings)
    prepare()
    settings = replace(settings, health_queues=settings.queues)
    if settings.api_key is None and not is_loopback(settings.host):
        settings = replace(settings, api_key=secrets.token_urlsafe(24))
        click.echo(
            f"Other machines can reach {settings.host}, so every caller needs this key. Set the "
            f"variable to keep it across restarts:\n\n    KINESIA_API_KEY={settings.api_key}\n"
        )
    with tempfile.TemporaryDirectory(prefix="kinesia-") as private, Supervisor() as supervisor:
        if settings.redis_url is None:
            path = Path(private, "redis.sock")
            settings = replace(settings, redis_url=f"unix://{path}")
            supervisor.start(redis_part(path, settings))
            if not supervisor.watch(until=path.exists):
                return
        roster = Roster(_checked_redis(settings))
        supervisor.start(api_part(settings), *worker_parts(settings))
        if supervisor.watch(until=lambda: _is_ready(settings, roster)):
            url = f"{'https' if settings.tls_cert else 'http'}://{settings.address}"
            click.echo(f"Kinesia is ready at {url}, with its docs at {url}/docs. Ctrl-C stops it.")
            supervisor.watch()


def run_api(settings: Settings) -> None:
    from kinesia.api.server import Server

    configure_logging()
    if settings.api_key is None and not is_loopback(settings.host):
        raise InvalidError(f"Other machines can reach {settings.host}. Set KINESIA_API_KEY.")
    _check_listener(settings)
    _checked_redis(settings).close()
    Server(settings).run()


def run_workers(settings: Settings, prepare: Callable[[], object]) -> None:
    configure_logging()
    _checked_redis(settings).close()
    prepare()
    with Supervisor() as supervisor:
        supervisor.start(*worker_parts(settings))
        click.echo(f"Serving the queues {', '.join(settings.queues)}. Ctrl-C stops the workers.")
        supervisor.watch()


def _checked_redis(settings: Settings) -> Redis:
    try:
        redis = connect(settings)
        redis.ping()
        refuse_persistence(redis, settings)
    except (RedisError, ValueError) as error:
        raise InvalidError(f"The Redis at KINESIA_REDIS_URL cannot be used: {error}") from error
    return redis


def _check_listener(settings: Settings) -> None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.port), family=family).close()
    except OSError as error:
        raise InvalidError(
            f"Cannot listen on {settings.address}: {error.strerror}. Change --port or --host."
        ) from error
    if settings.tls_cert or settings.tls_key:
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(settings.tls_cert or "", settings.tls_key)
        except OSError as error:
            raise InvalidError(
                f"--tls-cert and --tls-key must name a certificate and its key, as PEM: {error}"
            ) from error


def _is_ready(settings: Settings, roster: Roster) -> bool:
    with contextlib.suppress(OSError, RedisError):
        if all(roster.workers(queue) for queue in settings.queues):
            socket.create_connection((settings.host, settings.port), timeout=1).close()
            return True
    return False
