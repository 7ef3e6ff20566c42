"""Looking after the stores: `backup`, `restore`, `migrate`, `reindex`, `retry` and `audit`."""

from pathlib import Path
from typing import Annotated

import typer

from handlers.cli.client import bot_answers
from handlers.cli.terminal import Json, print_json, progress, say
from handlers.phrases import count
from handlers.settings import Settings, load_settings
from handlers.wiring import open_bot, open_configured_ledger
from memory import indexing
from memory.errors import Refused
from memory.ledger import copying
from memory.ledger.engine import database_url
from memory.ledger.ledger import Ledger


async def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace it if it exists.")] = False,
    as_json: Json = False,
) -> None:
    """Copy the whole ledger into one private file. It is safe while the bot runs."""
    settings = load_settings()
    _require_ledger(settings)
    if file.resolve().parent == settings.folder and file.name.startswith("ledger.db"):
        raise Refused(f"{file} is the ledger itself. Name another file.")
    if file.exists() and not force:
        raise Refused(f"{file} exists. Name another file, or add --force.")
    async with open_configured_ledger(settings) as ledger:
        try:
            await copying.back_up(ledger, file)
        except OSError as error:
            raise Refused(f"Can't write {file} ({error.strerror}).") from None
        await _report(ledger, f"Backed up to {file}", as_json)


async def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A backup.")],
    as_json: Json = False,
) -> None:
    """Fill an empty ledger from a backup. Hindsight is rebuilt when the bot next starts."""
    settings = load_settings()
    await _require_stopped(settings)
    async with open_configured_ledger(settings) as ledger:
        await copying.restore(file, ledger)
        await _report(ledger, "Restored", as_json)


async def migrate(as_json: Json = False) -> None:
    """Copy the data folder's SQLite ledger into the empty database at HOTSTOVE_DATABASE_URL."""
    settings = load_settings()
    if not settings.database_url:
        raise Refused("Set HOTSTOVE_DATABASE_URL to the Postgres database to move to.")
    local = settings.model_copy(update={"database_url": None})
    _require_ledger(local)
    await _require_stopped(settings)
    async with open_configured_ledger(local) as source, open_configured_ledger(settings) as target:
        await copying.copy(source, target)
        await _report(target, "Moved to Postgres", as_json)


async def reindex(as_json: Json = False) -> None:
    """Empty Hindsight's banks for this ledger, and fill them again."""
    async with open_bot(load_settings()) as bot:
        if not bot.memory.hindsight:
            raise Refused(
                "There is no Hindsight: install the extra `embedded`, or set HINDSIGHT_URL."
            )
        with progress("Indexing") as advance:
            records = await indexing.reindex(bot.ledger, bot.memory.hindsight, advance)
    if as_json:
        print_json({"records": records})
    else:
        say(f"Hindsight was rebuilt from {count(records, 'record')}.")


async def retry(
    keys: Annotated[
        list[str] | None, typer.Argument(help="Jobs, as `doctor` names them. Default: all.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Give the jobs that were set aside to the bot again."""
    async with open_configured_ledger(load_settings()) as ledger, ledger.write() as tx:
        retried = await tx.jobs.retry_set_aside(keys or ())
    if keys and not retried:
        raise Refused("No job of that name is set aside. `hotstove doctor` lists them.")
    if as_json:
        print_json({"retried": retried})
    else:
        say(f"{count(retried, 'job')} will run again." if retried else "No job is set aside.")


async def audit(
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many entries.")] = 50,
    as_json: Json = False,
) -> None:
    """Show who forgot, published, muted or configured what, newest first."""
    async with open_configured_ledger(load_settings()) as ledger, ledger.read() as tx:
        entries = await tx.audit.latest(limit)
    if as_json:
        print_json([{"at": at.isoformat(), "by": by, "what": what} for at, by, what in entries])
        return
    lines = [f"{at:%Y-%m-%d %H:%M:%S} UTC  {by}  {what}" for at, by, what in entries]
    say("\n".join(lines) or "Nothing has been changed yet.")


def _require_ledger(settings: Settings) -> None:
    """Opening a mistyped folder would make an empty ledger there, and copy that."""
    file = Path(str(database_url(settings.folder, None).database))
    if not settings.database_url and not file.exists():
        raise Refused(f"There is no ledger in {settings.folder}. Check HOTSTOVE_DATA_DIR.")


async def _require_stopped(settings: Settings) -> None:
    if await bot_answers(settings, "/healthz"):
        raise Refused("Stop the bot first, or it would go on with the ledger that it knows.")


async def _report(ledger: Ledger, done: str, as_json: bool) -> None:
    async with ledger.read() as tx:
        records = await tx.records.count()
    if as_json:
        print_json({"ledger": ledger.id, "records": records})
    else:
        say(f"{done}: ledger {ledger.id}, with {count(records, 'record')}.")
