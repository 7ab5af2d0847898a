"""What PostgreSQL must be told, so that it behaves as SQLite does."""

from collections.abc import Callable
from importlib.util import find_spec

from sqlalchemy import URL, Connection, text

from kinesia.errors import InvalidError

# By default, a server that has vanished is awaited for many minutes.
TIMEOUTS = {
    "connect_timeout": 5,
    "tcp_user_timeout": 15_000,
    "keepalives_idle": 5,
    "keepalives_interval": 5,
}
SNAPSHOT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"

_WRITERS_LOCK = int.from_bytes(b"kinesia")
_EARLIER = text(
    "SELECT count(*) FROM pg_stat_activity "
    "WHERE datname = current_database() AND pid <> pg_backend_pid() "
    "AND greatest(age(backend_xmin), age(backend_xid)) > age(CAST(:mark AS xid))"
)


def with_driver(address: URL) -> URL:
    if not find_spec("psycopg"):
        raise InvalidError("PostgreSQL needs Kinesia's `postgres` extra. Install it.")
    return address.set(drivername="postgresql+psycopg")


def take_turn(seconds: int) -> str:
    """One writer at a time, so that what a transaction has checked stays true until it commits.

    A writer whose machine stalls is cut off, or it would stop all the others.
    """
    return (
        f"SELECT set_config('lock_timeout', '{seconds}s', true), "
        f"set_config('idle_in_transaction_session_timeout', '{seconds}s', true), "
        f"pg_advisory_xact_lock({_WRITERS_LOCK})"
    )


def earlier_transactions(connection: Connection) -> Callable[[], object]:
    """Counts those begun before now and still open. A vacuum keeps whatever they could see."""
    mark = connection.scalar(text("SELECT pg_current_xact_id()::xid::text"))
    return lambda: connection.scalar(_EARLIER, {"mark": mark})
