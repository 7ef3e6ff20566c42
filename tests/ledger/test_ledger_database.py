import asyncio
import stat
from contextlib import AsyncExitStack

import asyncpg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from benchmarks.outages import Relay, Trouble
from bot.jobs import Greet
from memory.embedded import tenancy
from memory.errors import Refused, Unavailable
from memory.ledger import migrations, postgres, sqlite
from memory.ledger.engine import SCHEMA, database_url, schema_of
from memory.ledger.facts import REBUILD
from memory.ledger.ledger import open_ledger
from memory.ledger.tables import metadata
from memory.masking import Masker


def opened(folder, url=None):
    return open_ledger(database_url(folder, url), Masker())


async def bump(ledger):
    """A read, a pause and a write: right only if writers take turns."""
    async with ledger.write() as tx:
        seen = int(await tx.facts.get("n") or 0)
        await asyncio.sleep(0)
        await tx.facts.set("n", str(seen + 1))
    return seen + 1


async def test_the_migrations_give_the_tables_that_the_code_uses(ledger):
    async with ledger.database.connect() as connection:
        differences = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )
    assert differences == []
    assert ScriptDirectory(migrations.__path__[0]).get_current_head() == SCHEMA


async def test_replicas_that_start_together_agree_and_take_turns(reopen):
    async with AsyncExitStack() as stack:
        ledgers = await asyncio.gather(*(stack.enter_async_context(reopen()) for _ in range(3)))
        assert len({ledger.id for ledger in ledgers}) == 1
        assert sorted(await asyncio.gather(*map(bump, ledgers * 5))) == list(range(1, 16))


async def test_a_failed_write_leaves_nothing_and_wakes_nobody(ledger):
    woken = []
    ledger.on_jobs.append(woken.append)
    with pytest.raises(IntegrityError):
        async with ledger.write() as tx:
            await tx.jobs.add(Greet(channel="C1"))
            await tx.facts.set("nothing", None)
    async with ledger.write() as tx:
        assert await tx.jobs.add(Greet(channel="C1"))
    assert woken == [{"Greet"}]


async def test_a_writer_cancelled_at_any_moment_frees_the_lock(ledger):
    for turns in range(12):
        writing = asyncio.create_task(bump(ledger))
        for _ in range(turns):
            await asyncio.sleep(0)
        writing.cancel()
        await asyncio.wait([writing])
        assert await bump(ledger) > turns


async def test_a_newer_ledger_is_refused_untouched(ledger, reopen):
    async with ledger.database.exclusive() as connection:
        await connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        await connection.execute(text("DROP TABLE forms"))
    with pytest.raises(Refused, match="newer Hotstove"):
        async with reopen():
            pass
    async with ledger.database.connect() as connection:
        assert await connection.run_sync(schema_of) == "9999"
        assert not await connection.run_sync(lambda sync: sync.dialect.has_table(sync, "forms"))


async def test_sqlite_files_are_private_and_keep_no_flushed_text(tmp_path):
    async with opened(tmp_path / "new") as ledger:
        for value in ("an-embarrassing-fact", ""):
            async with ledger.write() as tx:
                await tx.facts.set("note", value)
        await ledger.flush()
        for path in (tmp_path / "new", *(tmp_path / "new").iterdir()):
            assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
        assert (tmp_path / "new/ledger.db-wal").stat().st_size == 0
    assert b"embarrassing" not in (tmp_path / "new/ledger.db").read_bytes()


async def test_a_locked_sqlite_is_an_outage_for_writers_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0)
    async with opened(tmp_path) as holder, opened(tmp_path) as other, holder.write():
        with pytest.raises(Unavailable, match="locked"):
            await bump(other)
        assert (await other.library()).revision == 0


async def test_a_file_that_is_no_database_is_named_and_kept(tmp_path):
    (tmp_path / "ledger.db").write_text("Dear diary" * 99)
    with pytest.raises(Unavailable, match=r"ledger\.db .* not a database"):
        async with opened(tmp_path):
            pass
    assert (tmp_path / "ledger.db").read_text() == "Dear diary" * 99


@pytest.mark.parametrize("trouble", [Trouble.DOWN, Trouble.LIMITING, Trouble.NONSENSE])
async def test_postgres_in_trouble_is_an_outage_that_passes(tmp_path, postgres_url, trouble):
    async with Relay(postgres_url) as relay, opened(tmp_path, relay.url) as ledger:
        async with relay.failing(trouble):
            for attempt in (bump, bump, type(ledger).library, type(ledger).library):
                with pytest.raises(Unavailable):
                    await attempt(ledger)
        assert await bump(ledger) == 1


async def test_a_wrong_password_is_one_line_without_it(tmp_path, postgres_url):
    with pytest.raises(Unavailable, match=r"HOTSTOVE_DATABASE_URL.*password") as raised:
        async with opened(tmp_path, postgres_url.replace("@", "wrong@")):
            pass
    assert "wrong" not in str(raised.value)


async def test_a_url_takes_the_parameters_that_psql_does(tmp_path, postgres_url):
    url = f"{postgres_url}?sslmode=disable&sslrootcert=/ca.pem&application_name=stove"
    async with opened(tmp_path, url) as ledger, ledger.database.connect() as connection:
        assert await connection.scalar(text("SHOW application_name")) == "stove"


@pytest.mark.parametrize(
    ("query", "fault"),
    [("colour=red", "colour"), ("sslmode=always", "sslmode"), ("sslmode=require", "SSL")],
)
async def test_a_parameter_that_cannot_be_met_is_named(tmp_path, postgres_url, query, fault):
    with pytest.raises(Unavailable, match=f"HOTSTOVE_DATABASE_URL.*{fault}"):
        async with opened(tmp_path, f"{postgres_url}?{query}"):
            pass


async def test_a_replica_that_hangs_in_its_turn_loses_it(tmp_path, postgres_url, monkeypatch):
    async with opened(tmp_path, postgres_url) as hung, opened(tmp_path, postgres_url) as other:
        with pytest.raises(Unavailable), monkeypatch.context() as impatient:
            impatient.setattr(postgres, "SILENCE_SECONDS", 1)
            async with hung.write() as tx:
                impatient.undo()
                await tx.facts.set("n", "99")
                assert await bump(other) == 1
        assert await bump(hung) == 2


async def test_so_does_one_that_hangs_within_a_statement(tmp_path, postgres_url, monkeypatch):
    async with opened(tmp_path, postgres_url) as ledger:
        hung = await asyncpg.connect(postgres_url)
        await hung.execute(f"BEGIN; SELECT pg_advisory_xact_lock({postgres.WRITE_LOCK})")
        await hung.prepare("SELECT 1")
        with pytest.raises(Unavailable, match="locked"), monkeypatch.context() as impatient:
            impatient.setattr(postgres, "SILENCE_SECONDS", 1)
            await bump(ledger)
        assert await bump(ledger) == 1
        hung.terminate()


@pytest.mark.parametrize("url", ["mysql://host/db", "ledger.db", "postgresql://host:port/db"])
def test_another_kind_of_url_is_refused(tmp_path, url):
    with pytest.raises(Refused, match="HOTSTOVE_DATABASE_URL"):
        database_url(tmp_path, url)


async def test_only_one_folder_embeds_hindsight_at_a_time(ledger, tmp_path, monkeypatch):
    first, second = (tenancy.Tenancy(ledger, tmp_path / name) for name in "ab")
    await first.claim()
    await tenancy.Tenancy(ledger, tmp_path / "a").claim()
    with pytest.raises(Refused, match="set HINDSIGHT_URL"):
        await second.claim()
    with monkeypatch.context() as later:
        later.setattr(tenancy, "LAPSE_SECONDS", 0)
        await second.claim()
    with pytest.raises(Refused):
        await first.claim()
    async with ledger.read() as tx:
        assert await tx.facts.get(REBUILD)
    assert (first.held, second.held) == (False, True)
