"""The `import` and `export` commands."""

import re
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from bot import importing
from bot.importing.summary import FileReport, Status, Summary
from bot.narrative.dates import DateOrder
from handlers.cli.terminal import Json, print_json, progress, say
from handlers.settings import Settings, load_settings
from handlers.wiring import open_bot, open_configured_ledger, open_plain_bot
from memory.errors import Refused, Unavailable
from memory.indexing import index_pending, notice_loss
from memory.ledger.ledger import Ledger
from memory.memory import Memory
from memory.records.audience import WORKSPACE

CHANNEL_ID = re.compile(r"[CG][A-Z0-9]+")
REMARKS_SHOWN = 10  # for one file; --json has them all
STYLES = {Status.FAILED: "red", Status.SKIPPED: "yellow"}


async def import_(
    paths: Annotated[list[Path], typer.Argument(help="Files and folders.")],
    audience: Annotated[
        str, typer.Option(help="Who may see it: workspace, or a private channel's id.")
    ] = WORKSPACE,
    base_url: Annotated[
        str | None, typer.Option(help="Where the folder is published, for links on cards.")
    ] = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read 01/02/2025.")
    ] = None,
    llm: Annotated[
        bool, typer.Option(help="Have the LLM read documents too, if one is set.")
    ] = True,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and store nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Import incidents, postmortems and runbooks."""
    settings = load_settings()
    order: DateOrder | None = None if day_first is None else "DMY" if day_first else "MDY"
    async with open_plain_bot(settings) as bot:
        ledger = bot.ledger
        await _check_audience(ledger, audience)
        with progress("Reading files") as advance:
            summary = await importing.import_paths(
                ledger,
                paths,
                audience=audience,
                base_url=base_url,
                date_order=order,
                aliases=settings.aliases,
                dry_run=dry_run,
                on_progress=advance,
            )
        if not dry_run:
            await _follow_up(settings, ledger, summary, llm and bool(settings.groq_api_key))
        readers = {one: await _readers(ledger, one) for one in summary.audiences}
    if as_json:
        print_json(summary.model_dump(mode="json"))
    else:
        _show(summary, readers)
    if summary.failed:
        raise typer.Exit(1)


async def export(as_json: Json = False) -> None:
    """Print every record of every audience, as JSON Lines that `import` reads back."""
    async with open_configured_ledger(load_settings()) as ledger:
        library = await ledger.library()
    sys.stdout.buffer.writelines(f"{line}\n".encode() for line in importing.export(library))


async def _check_audience(ledger: Ledger, audience: str) -> None:
    if audience == WORKSPACE:
        return
    if not CHANNEL_ID.fullmatch(audience):
        raise Refused("--audience takes `workspace`, or a private channel's id such as C0123ABCD.")
    async with ledger.read() as tx:
        channel = await tx.channels.get(audience)
    if channel.audience == WORKSPACE:
        raise Refused(f"{audience} is public and reads the workspace's memory. Drop --audience.")


async def _readers(ledger: Ledger, audience: str) -> str:
    if audience == WORKSPACE:
        return "everyone in the workspace"
    async with ledger.read() as tx:
        channel = await tx.channels.get(audience)
    return f"only the members of {f'#{channel.name}' if channel.name else audience}"


async def _follow_up(settings: Settings, ledger: Ledger, summary: Summary, use_llm: bool) -> None:
    """Hindsight takes seconds to start, so an import that changed nothing leaves it alone."""
    pieces = []
    if use_llm:
        from bot.importing.extraction import extract, unread_pieces

        pieces = await unread_pieces(ledger, summary)
    if not pieces and not await _unindexed(ledger):
        return
    async with open_bot(settings) as bot:
        summary.index_problem = await _index(bot.memory)
        if pieces and bot.llm:
            with progress("Reading with the LLM") as advance:
                summary.extraction = await extract(bot.ledger, bot.llm, pieces, advance)
            summary.index_problem = await _index(bot.memory)


async def _unindexed(ledger: Ledger) -> int:
    async with ledger.read() as tx:
        return await tx.records.count_unindexed()


async def _index(memory: Memory) -> str | None:
    """Why Hindsight is not up to date, if it isn't."""
    if memory.hindsight is None:
        return "Hindsight is not set up."
    try:
        with progress("Indexing") as advance:
            await notice_loss(memory.ledger, memory.hindsight)
            await index_pending(memory.ledger, memory.hindsight, advance)
    except (Refused, Unavailable) as error:
        return str(error)
    return None


def _show(summary: Summary, readers: dict[str, str]) -> None:
    for file in summary.files:
        if file.status is not Status.UNCHANGED:
            _show_file(file)
    say(f"Files: {_tally(Counter(file.status for file in summary.files))}.", "bold")
    for kind, counts in summary.counts.items():
        say(f"{kind.capitalize()} records: {_tally(counts)}.")
    for audience, count in summary.audiences.items():
        say(f"Visible to {readers[audience]}: {count}.")
    if read := summary.extraction:
        say(f"The LLM found {read.attempts} attempts. {read.rejected} more failed verification.")
        if read.pieces_left:
            say(f"{read.stopped_by} Import again for the {read.pieces_left} pieces left.", "yellow")
    if summary.index_problem:
        say(summary.index_problem, "yellow")
        say("Keyword search works now. The rest follows once Hindsight can be reached.")
    if summary.dry_run:
        say("This was a dry run: nothing was stored.", "bold")


def _show_file(file: FileReport) -> None:
    path = Path(file.path)
    name = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    held = _tally(Counter(record.status for record in file.records))
    if len(file.records) == 1:
        held = f"{file.records[0].type} {file.records[0].id}"
    say(
        f"{file.status:<8} {name}" + (f"  ({held})" if file.records else ""),
        STYLES.get(file.status, ""),
    )
    notes = [f"{record.id}: {record.note}" for record in file.records if record.note]
    remarks = file.errors + file.notes + notes
    for remark in remarks[:REMARKS_SHOWN]:
        say(f"         {remark}")
    if len(remarks) > REMARKS_SHOWN:
        say(f"         … and {len(remarks) - REMARKS_SHOWN} more. See --json.")


def _tally(counts: dict[Status, int]) -> str:
    return (
        ", ".join(f"{counts[status]} {status}" for status in Status if status in counts) or "none"
    )
