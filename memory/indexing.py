"""Brings Hindsight up to the ledger. Each step is safe to repeat, and to run in two processes."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from memory import scale
from memory.errors import Refused, Unavailable
from memory.hindsight import Hindsight, Passage
from memory.hindsight.server import ServerError
from memory.ledger.facts import REBUILD
from memory.ledger.ledger import Ledger
from memory.ledger.records import Unindexed
from memory.library import Change
from memory.passages import passages
from memory.records.audience import WORKSPACE
from memory.reflection import drop_playbooks

BATCH_RECORDS = 40
BATCH_PASSAGES = 120  # a few seconds' work: the longest that a fresh lesson waits behind an import
MAX_FAILED = 20  # when Hindsight fails on more records than this, the fault is its own

Progress = Callable[[int, int], None]  # records done, and records in all

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Entry:
    """A changed record, with what Hindsight should hold for it."""

    change: Unindexed
    passages: Sequence[Passage] = ()

    @property
    def audience(self) -> str | None:
        return self.change.record.audience if self.change.record and self.passages else None

    def at(self, revision: int) -> Change:
        return Change(self.change.key, revision, self.change.record if self.passages else None)


async def index_pending(
    ledger: Ledger, hindsight: Hindsight, progress: Progress | None = None
) -> int:
    """Send what Hindsight lacks, newest first, and return how many records that was.

    Raises Unavailable when some are left, which the next call takes up.
    """
    await _empty_if_untrusted(ledger, hindsight)
    done = 0
    failed: set[str] = set()
    while len(failed) <= MAX_FAILED:
        async with ledger.read() as tx:
            changes = await tx.records.unindexed(BATCH_RECORDS + len(failed))
            if progress:
                progress(done, done + await tx.records.count_unindexed())
        batch = _batch([change for change in changes if change.key not in failed])
        if not batch:
            break
        left = await _index_what_can_be(ledger, hindsight, batch)
        failed |= left
        done += len(batch) - len(left)
    if failed:
        raise Unavailable(f"Hindsight failed on {len(failed)} of the records. See its log.")
    return done


async def reindex(ledger: Ledger, hindsight: Hindsight, progress: Progress | None = None) -> int:
    """Empty this ledger's banks and fill them again."""
    async with ledger.write() as tx:
        await tx.facts.set(REBUILD, "asked for")
    return await index_pending(ledger, hindsight, progress)


async def _empty_if_untrusted(ledger: Ledger, hindsight: Hindsight) -> None:
    async with ledger.read() as tx:
        if not await tx.facts.get(REBUILD):
            return
        audiences = await tx.records.audiences()
        audiences |= {WORKSPACE, *(channel.audience for channel in await tx.channels.all())}
    for audience in (*audiences, scale.AUDIENCE):
        await hindsight.drop_bank(audience)
    async with ledger.write() as tx:
        await tx.records.mark_all_unindexed()
        await tx.facts.set(REBUILD, "")


async def notice_loss(ledger: Ledger, hindsight: Hindsight) -> bool:
    """Mark every record for a refill if some are lost. It sends only the missing passages."""
    if not await has_lost_records(ledger, hindsight):
        return False
    log.warning("Hindsight is missing records, and will be refilled from the ledger")
    async with ledger.write() as tx:
        await tx.records.mark_all_unindexed()
    return True


async def has_lost_records(ledger: Ledger, hindsight: Hindsight) -> bool:
    """A new or emptied bank lacks its oldest record, and a restored one lacks its newest."""
    async with ledger.read() as tx:
        samples = await tx.records.oldest_and_newest_indexed()
    for record in samples:
        if not await hindsight.holds(record.audience, passages(record)):
            return True
    return False


def _batch(changes: Sequence[Unindexed]) -> list[_Entry]:
    batch: list[_Entry] = []
    room = BATCH_PASSAGES
    for change in changes:
        batch.append(_Entry(change, passages(change.record) if change.record else ()))
        room -= len(batch[-1].passages)
        if room <= 0:
            break
    return batch


async def _index_what_can_be(ledger: Ledger, hindsight: Hindsight, batch: list[_Entry]) -> set[str]:
    """Halves a batch that fails, down to the records at fault. Returns those worth a retry."""
    try:
        await _index(ledger, hindsight, batch)
    except (Refused, ServerError) as error:
        if half := len(batch) // 2:
            left = await _index_what_can_be(ledger, hindsight, batch[:half])
            return left | await _index_what_can_be(ledger, hindsight, batch[half:])
        if isinstance(error, ServerError):
            return {batch[0].change.key}
        await _leave_to_keywords(ledger, hindsight, batch[0])
    return set()


async def _index(ledger: Ledger, hindsight: Hindsight, batch: list[_Entry]) -> None:
    leaving: dict[str, list[str]] = defaultdict(list)
    arriving: dict[str, list[Passage]] = defaultdict(list)
    for entry in batch:
        if (old := entry.change.indexed_audience) and old != entry.audience:
            leaving[old].append(entry.change.key)
        if entry.audience:
            arriving[entry.audience] += entry.passages
    for audience, keys in leaving.items():
        await hindsight.forget(audience, *keys)
        await drop_playbooks(hindsight, audience)
    # The bank is noted before anything is sent, so that a crash leaves no passage untracked.
    await _note(ledger, [entry.at(0) for entry in batch])
    for audience, some in arriving.items():
        await hindsight.retain(audience, some)
    # If another process sent a later revision meanwhile, this makes the record pending again.
    await _note(ledger, [entry.at(entry.change.revision) for entry in batch])


async def _leave_to_keywords(ledger: Ledger, hindsight: Hindsight, entry: _Entry) -> None:
    log.warning("Hindsight rejected revision %d; only keywords find it", entry.change.revision)
    if entry.audience:
        await hindsight.forget(entry.audience, entry.change.key)
    await _index(ledger, hindsight, [_Entry(entry.change)])


async def _note(ledger: Ledger, changes: Sequence[Change]) -> None:
    async with ledger.write() as tx:
        await tx.records.mark_indexed(changes)
