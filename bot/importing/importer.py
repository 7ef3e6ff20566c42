"""The way of a file: read it, compare it with the ledger, and write what is new."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel

from bot.importing.catalogue import Catalogue
from bot.importing.contents import Entry, Options, digest_of
from bot.importing.files import File, Skipped, find_files, read_bytes
from bot.importing.summary import FileReport, Result, Status, Summary
from bot.narrative.dates import DateOrder
from bot.reading import Services
from memory.errors import Refused
from memory.ledger.ledger import Ledger
from memory.records.audience import WORKSPACE
from memory.records.incident import Incident

# Records in one transaction. A running bot's acknowledgements wait behind each.
BATCH = 25
# SQLite has no queue for its lock: another process gets it only by asking while it is free.
PAUSE_SECONDS = 0.005


class Receipt(BaseModel):
    """What the last import of a file did, so that the next can skip it or follow its edits."""

    fingerprint: str | None = None  # of the file and the options; None if some of it failed
    results: dict[str, Result] = {}  # by the digest of each entry's name
    notes: list[str] = []


async def import_paths(
    ledger: Ledger,
    paths: Iterable[Path | str],
    *,
    audience: str = WORKSPACE,
    base_url: str | None = None,
    date_order: DateOrder | None = None,
    aliases: Mapping[str, str] | None = None,
    dry_run: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """Import files and folders into the ledger. Hindsight is left for `index_pending`."""
    if base_url and not base_url.startswith(("https://", "http://")):
        raise Refused("The base URL must start with https:// or http://.")
    files = await asyncio.to_thread(find_files, paths)
    library = await ledger.library()
    visible = library.all(Incident, (audience, WORKSPACE))
    services = Services({each.service for each in visible if each.service}, aliases or {})
    importer = Importer(ledger, Options(audience, base_url, date_order, services), dry_run)
    importer.catalogue.follow(library)
    summary = Summary(dry_run=dry_run)
    for done, file in enumerate(files, 1):
        report = FileReport(path=file.shown)
        try:
            await importer.import_file(file, report)
        except Skipped as reason:
            report.notes.append(str(reason))
        except Refused as refusal:
            report.errors.append(str(refusal))
        summary.files.append(report)
        on_progress(done, len(files))
    return summary


class Importer:
    def __init__(self, ledger: Ledger, options: Options, dry_run: bool) -> None:
        self.ledger = ledger
        self.options = options
        self.dry_run = dry_run
        self.catalogue = Catalogue()

    async def import_file(self, file: File, report: FileReport) -> None:
        data = await asyncio.to_thread(read_bytes, file)
        content = await asyncio.to_thread(digest_of, data)
        fingerprint = digest_of(f"{content} {self.options} {self.options.link_to(file)}")
        async with self.ledger.read() as tx:
            last = Receipt.model_validate_json(await tx.facts.get(_fact(file)) or "{}")
        if last.fingerprint == fingerprint and all(
            map(self.catalogue.stands, last.results.values())
        ):
            report.records = [_repeated(result) for result in last.results.values()]
            report.notes = last.notes
            return

        # A run that finds nothing new is over before the parsers would have loaded.
        from bot.importing.reading import read_contents

        masker = self.ledger.masker
        contents = await asyncio.to_thread(read_contents, file, data, self.options, masker)
        results = await self._store(contents.entries, last)
        report.records = list(results.values())
        report.notes, report.errors = masker.data([contents.notes, contents.errors])
        receipt = Receipt(
            fingerprint=None if report.errors else fingerprint,
            # A line that failed today must find its record again once it is mended.
            results=last.results | results if report.errors else results,
            notes=report.notes,
        )
        if not self.dry_run:
            async with self.ledger.write() as tx:
                await tx.facts.set(_fact(file), receipt.model_dump_json())

    async def _store(self, entries: Sequence[Entry], last: Receipt) -> dict[str, Result]:
        names = {digest_of(entry.name) for entry in entries}
        vacated = [result.id for name, result in last.results.items() if name not in names]
        results: dict[str, Result] = {}
        for start in range(0, len(entries), BATCH):
            await asyncio.sleep(PAUSE_SECONDS if start else 0)
            async with self.ledger.read() if self.dry_run else self.ledger.write() as tx:
                self.catalogue.follow(await self.ledger.library())
                changed = []
                for entry in entries[start : start + BATCH]:
                    name = digest_of(entry.name)
                    known = last.results.get(name)
                    known_as = known.id if known else self.catalogue.renamed(entry, vacated)
                    results[name], record = self.catalogue.place(entry, known_as)
                    changed += [record] if record else []
                if not self.dry_run:
                    await tx.records.put(*changed)
        return results


def _fact(file: File) -> str:
    return f"import:{digest_of(str(file.path))}"


def _repeated(result: Result) -> Result:
    if result.status is Status.SKIPPED:
        return result
    return result.model_copy(update={"status": Status.UNCHANGED, "note": None})
