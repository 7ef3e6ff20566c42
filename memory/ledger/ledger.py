import asyncio
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from sqlalchemy import URL

from memory.errors import Refused
from memory.ledger.channels import Channels
from memory.ledger.deploys import Deploys
from memory.ledger.engine import SCHEMA, migrate, schema_of
from memory.ledger.episodes import Episodes
from memory.ledger.facts import Audit, Counters, Facts
from memory.ledger.forms import Forms
from memory.ledger.jobs import Jobs
from memory.ledger.messages import Messages
from memory.ledger.part import Connection
from memory.ledger.postgres import Postgres
from memory.ledger.records import Records
from memory.ledger.sqlite import Sqlite
from memory.library import Library
from memory.masking import Masker

# Records parsed between two turns of the event loop.
PAGE = 200


class Transaction:
    def __init__(self, connection: Connection, masker: Masker) -> None:
        self.records = Records(connection, masker)
        self.channels = Channels(connection, masker)
        self.episodes = Episodes(connection, masker)
        self.messages = Messages(connection, masker)
        self.deploys = Deploys(connection, masker)
        self.forms = Forms(connection, masker)
        self.jobs = Jobs(connection, masker)
        self.facts = Facts(connection, masker)
        self.counters = Counters(connection, masker)
        self.audit = Audit(connection, masker)


class Ledger:
    id: str  # random, and part of every bank id

    def __init__(self, database: Sqlite | Postgres, masker: Masker) -> None:
        self.database = database
        self.masker = masker
        self.on_jobs: list[Callable[[set[str]], None]] = []
        self._library = Library()
        self._following = asyncio.Lock()
        self._writing = asyncio.Lock()

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Transaction]:
        async with self.database.connect() as connection:
            yield Transaction(connection, self.masker)

    @asynccontextmanager
    async def write(self) -> AsyncIterator[Transaction]:
        """Writers take turns, across processes, so what one reads stays true until it commits.

        Never wait for another service, or open a second write, inside one.
        """
        async with self._writing, self.database.exclusive() as connection:
            transaction = Transaction(connection, self.masker)
            yield transaction
        if transaction.jobs.added:
            for wake in self.on_jobs:
                wake(transaction.jobs.added)

    async def library(self) -> Library:
        """The records as of now, including what other processes wrote."""
        async with self._following, self.read() as tx:
            while True:
                changes = await tx.records.since(self._library.revision, PAGE)
                for change in changes:
                    self._library.apply(change)
                if len(changes) < PAGE:
                    return self._library
                await asyncio.sleep(0)

    async def flush(self) -> None:
        """SQLite's log keeps overwritten pages, and so forgotten text, until it is emptied."""
        async with self._writing:
            await self.database.flush()

    async def prepare(self) -> None:
        async with self.database.connect() as connection:
            schema = await connection.run_sync(schema_of)
            if schema and schema > SCHEMA:
                raise Refused("This ledger was written by a newer Hotstove. Upgrade Hotstove.")
        if schema != SCHEMA:
            async with self._writing, self.database.exclusive() as connection:
                await connection.run_sync(migrate)
                facts = Facts(connection, self.masker)
                await facts.set("id", await facts.get("id") or secrets.token_hex(6))
        async with self.read() as tx:
            self.id = str(await tx.facts.get("id"))


@asynccontextmanager
async def open_ledger(url: URL, masker: Masker) -> AsyncIterator[Ledger]:
    ledger = Ledger(Sqlite(url) if url.get_backend_name() == "sqlite" else Postgres(url), masker)
    try:
        await ledger.prepare()
        yield ledger
    finally:
        await ledger.database.close()
