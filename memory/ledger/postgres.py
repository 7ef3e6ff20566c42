"""Postgres, for several replicas."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import asyncpg
from sqlalchemy import URL, text
from sqlalchemy.exc import DBAPIError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from memory.errors import Unavailable
from memory.ledger.engine import LOCKED, keep_text_storable

WRITE_LOCK = 4085707  # any number that other users of the database don't lock
READERS = 8
RECYCLE_SECONDS = 240  # cloud gateways drop a connection that is idle for longer
CONNECT_SECONDS = 5
STATEMENT_SECONDS = 15
SILENCE_SECONDS = 5  # a writer that says nothing for this long has hung, and loses its turn
LOCK_TIMED_OUT = "55P03"
# Classes of error that the statement or its data caused, so that waiting won't help.
OWN_FAULTS = ("22", "23", "42", "54")

LOCK = text(
    "SELECT set_config('idle_in_transaction_session_timeout', :silence, true),"
    f" set_config('lock_timeout', :patience, true), pg_advisory_xact_lock({WRITE_LOCK})"
)
# The timeout above misses a writer that hung between preparing a statement and running it.
END_SILENT_WRITER = text(
    "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)"
    f" WHERE locktype = 'advisory' AND classid = 0 AND objid = {WRITE_LOCK} AND granted"
    " AND datname = current_database() AND usename = current_user AND wait_event_type = 'Client'"
    " AND state_change < clock_timestamp() - make_interval(secs => :seconds)"
)


class Postgres:
    def __init__(self, url: URL) -> None:
        readers = _engine(url, READERS)
        self._reader = readers.execution_options(isolation_level="AUTOCOMMIT")
        self._frozen = readers.execution_options(isolation_level="REPEATABLE READ")
        self._writer = _engine(url, 1)  # writers take turns, and its statements stay prepared

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[AsyncConnection]:
        async with _connection(self._reader) as connection:
            yield connection

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[AsyncConnection]:
        async with _connection(self._frozen) as connection:
            yield connection

    @asynccontextmanager
    async def exclusive(self) -> AsyncIterator[AsyncConnection]:
        async with _connection(self._writer) as connection:
            await _lock(connection)
            yield connection
            await connection.commit()

    async def flush(self) -> None:
        """Autovacuum reclaims old rows."""

    async def close(self) -> None:
        await self._reader.dispose()
        await self._writer.dispose()


def _engine(url: URL, connections: int) -> AsyncEngine:
    # asyncpg reads libpq's parameters, such as sslrootcert, only from a URL that it parses itself.
    dsn = url.render_as_string(hide_password=False)
    engine = create_async_engine(
        "postgresql+asyncpg://",
        hide_parameters=True,  # or a failed statement's error would quote incident text
        pool_size=connections,
        max_overflow=0,
        pool_timeout=STATEMENT_SECONDS,
        pool_recycle=RECYCLE_SECONDS,
        connect_args={"dsn": dsn, "timeout": CONNECT_SECONDS, "command_timeout": STATEMENT_SECONDS},
    )
    keep_text_storable(engine.sync_engine)
    return engine


@asynccontextmanager
async def _connection(engine: AsyncEngine) -> AsyncIterator[AsyncConnection]:
    try:
        async with engine.connect() as connection:
            yield connection
    except DBAPIError as error:
        if _code(error).startswith(OWN_FAULTS):
            raise
        raise _outage(error.orig) from error
    except (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
        raise _outage(error) from error  # SQLAlchemy passes on a failure to connect as it is
    except (OSError, SQLAlchemyError) as error:
        raise _outage(error) from error


async def _lock(connection: AsyncConnection) -> None:
    limits = {"silence": f"{SILENCE_SECONDS}s", "patience": f"{SILENCE_SECONDS + 1}s"}
    try:
        await connection.execute(LOCK, limits)
    except DBAPIError as error:
        if _code(error) != LOCK_TIMED_OUT:
            raise
        await connection.rollback()
        await connection.execute(END_SILENT_WRITER, {"seconds": SILENCE_SECONDS})
        raise Unavailable(LOCKED) from None


def _code(error: DBAPIError) -> str:
    return getattr(error.orig, "sqlstate", None) or ""


def _outage(cause: BaseException | None) -> Unavailable:
    reason = str(cause).partition("\n")[0] or type(cause).__name__
    return Unavailable(f"The ledger at HOTSTOVE_DATABASE_URL is unavailable: {reason}")
