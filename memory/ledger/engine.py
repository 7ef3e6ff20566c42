"""Finding the database, and bringing its schema up to date."""

from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError

from memory.errors import Refused

# The newest migration. Knowing it here spares most starts the import of Alembic.
SCHEMA = "0001"
LOCKED = "The ledger is locked by another process."


def database_url(data_dir: Path, configured: str | None) -> URL:
    if not configured:
        return URL.create("sqlite", database=str(data_dir / "ledger.db"))
    try:
        url = make_url(configured)
    except (ArgumentError, ValueError):
        url = None
    if not url or url.get_backend_name() not in ("postgres", "postgresql"):
        raise Refused("HOTSTOVE_DATABASE_URL must look like postgresql://user:password@host/name.")
    return url.set(drivername="postgresql")


def keep_text_storable(engine: Engine) -> None:
    """JSON can carry NUL, which Postgres refuses, and half a surrogate pair, which both do."""

    @event.listens_for(engine, "before_cursor_execute", retval=True, named=True)
    def clean(statement: str, parameters: Any, **_: Any) -> tuple[str, Any]:
        return statement, _storable(parameters)


def _storable(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_storable, value))
    if isinstance(value, str):
        return value.replace("\0", "?").encode(errors="replace").decode()
    return value


def schema_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]


def migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "memory.ledger:migrations")
    command.upgrade(config, "head")
