import asyncio

import pytest

from memory import indexing
from memory.errors import Refused, Unavailable
from memory.hindsight import Hindsight
from memory.hindsight.server import ServerError
from memory.indexing import index_pending, notice_loss, reindex
from memory.records.audience import WORKSPACE
from memory.records.incident import Incident

PRIVATE = "C0PRIVATE"


@pytest.fixture
async def hindsight(hindsight_address, ledger):
    hindsight = Hindsight(lambda: hindsight_address, ledger.id)
    yield hindsight
    for audience in (WORKSPACE, PRIVATE):
        await hindsight.drop_bank(audience)
    await hindsight.close()


def incident(id, **fields):
    return Incident(id=id, title=f"Outage {id}", root_cause="The disk was full", **fields)


async def put(ledger, *records):
    async with ledger.write() as tx:
        await tx.records.put(*records)


async def found(hindsight, audience=WORKSPACE):
    hits = await hindsight.search(audience, "outage, disk full")
    return {hit.key.removeprefix("incident:") for hit in hits}


def spoil(monkeypatch, hindsight, id, error, after_storing=False):
    """Makes any retain that holds this incident fail."""
    retain = hindsight.retain

    async def spoiled(audience, passages):
        fails = any(passage.key == f"incident:{id}" for passage in passages)
        if after_storing or not fails:
            await retain(audience, passages)
        if fails:
            raise error

    monkeypatch.setattr(hindsight, "retain", spoiled)


async def test_each_record_goes_once_to_its_own_audience(ledger, hindsight):
    await put(ledger, incident("A"), incident("B", audience=PRIVATE), incident("C", draft=True))
    steps = []
    assert await index_pending(ledger, hindsight, lambda *step: steps.append(step)) == 3
    assert await index_pending(ledger, hindsight) == 0
    assert (await found(hindsight), await found(hindsight, PRIVATE)) == ({"A"}, {"B"})
    assert steps == [(0, 3), (3, 3)]


async def test_a_removed_record_leaves_hindsight(ledger, hindsight):
    await put(ledger, incident("A"), incident("B"))
    await index_pending(ledger, hindsight)
    async with ledger.write() as tx:
        await tx.records.remove(incident("A"))
    await index_pending(ledger, hindsight)
    assert await found(hindsight) == {"B"}


async def test_a_record_made_private_leaves_the_workspace_bank(ledger, hindsight):
    await put(ledger, incident("A"))
    await index_pending(ledger, hindsight)
    await put(ledger, incident("A", audience=PRIVATE))
    await index_pending(ledger, hindsight)
    assert (await found(hindsight), await found(hindsight, PRIVATE)) == (set(), {"A"})


async def test_passages_sent_just_before_a_crash_are_still_forgotten(
    ledger, hindsight, monkeypatch
):
    await put(ledger, incident("A"))
    spoil(monkeypatch, hindsight, "A", Unavailable("gone"), after_storing=True)
    with pytest.raises(Unavailable):
        await index_pending(ledger, hindsight)
    async with ledger.write() as tx:
        await tx.records.remove(incident("A"))
    await index_pending(ledger, hindsight)
    assert await hindsight.count(WORKSPACE) == 0


async def test_a_fresh_lesson_overtakes_an_import(ledger, hindsight, monkeypatch):
    monkeypatch.setattr(indexing, "BATCH_PASSAGES", 1)
    await put(ledger, *(incident(id) for id in "ABC"))
    retain, order = hindsight.retain, []

    async def teach_meanwhile(audience, passages):
        if not order:
            await put(ledger, incident("fresh"))
        order.append(passages[0].key.removeprefix("incident:"))
        await retain(audience, passages)

    monkeypatch.setattr(hindsight, "retain", teach_meanwhile)
    await index_pending(ledger, hindsight)
    assert order == ["C", "fresh", "B", "A"]


async def test_a_rejected_record_blocks_nothing_and_is_not_taken_for_a_loss(
    ledger, hindsight, monkeypatch
):
    await put(ledger, *(incident(id) for id in "ABC"))
    spoil(monkeypatch, hindsight, "C", Refused("no"))
    await index_pending(ledger, hindsight)
    assert await found(hindsight) == {"A", "B"}
    assert await index_pending(ledger, hindsight) == 0
    assert not await notice_loss(ledger, hindsight)


async def test_a_record_that_breaks_hindsight_waits_while_the_rest_go(
    ledger, hindsight, monkeypatch
):
    await put(ledger, *(incident(id) for id in "ABC"))
    spoil(monkeypatch, hindsight, "C", ServerError("500"))
    with pytest.raises(Unavailable, match="failed on 1 "):
        await index_pending(ledger, hindsight)
    assert await found(hindsight) == {"A", "B"}
    monkeypatch.undo()
    assert await index_pending(ledger, hindsight) == 1


async def test_two_indexers_at_once_leave_one_copy(ledger, hindsight):
    await put(ledger, *(incident(id) for id in "ABCDEF"))
    await asyncio.gather(index_pending(ledger, hindsight), index_pending(ledger, hindsight))
    hits = await hindsight.search(WORKSPACE, "outage, disk full")
    assert len(hits) == len({hit.document_id for hit in hits}) == await hindsight.count(WORKSPACE)
    assert await found(hindsight) == set("ABCDEF")


async def test_an_emptied_hindsight_is_noticed_even_after_a_new_lesson(ledger, hindsight):
    await put(ledger, incident("A"), incident("B"))
    await index_pending(ledger, hindsight)
    assert not await notice_loss(ledger, hindsight)
    await hindsight.drop_bank(WORKSPACE)
    await put(ledger, incident("C"))
    await index_pending(ledger, hindsight)
    assert await notice_loss(ledger, hindsight)
    await index_pending(ledger, hindsight)
    assert await found(hindsight) == {"A", "B", "C"}


async def test_a_hindsight_restored_from_a_backup_forgets_again(ledger, hindsight):
    await put(ledger, incident("A"))
    await index_pending(ledger, hindsight)
    async with ledger.write() as tx:
        await tx.records.remove(incident("A"))
        await tx.records.put(incident("B"))
    await index_pending(ledger, hindsight)
    await hindsight.drop_bank(WORKSPACE)
    await hindsight.retain(WORKSPACE, indexing.passages(incident("A")))
    assert await notice_loss(ledger, hindsight)
    await index_pending(ledger, hindsight)
    assert await found(hindsight) == {"B"}


async def test_reindexing_drops_what_the_ledger_does_not_hold(ledger, hindsight):
    await put(ledger, incident("A"))
    await index_pending(ledger, hindsight)
    await hindsight.retain(WORKSPACE, indexing.passages(incident("stray")))
    assert await reindex(ledger, hindsight) == 1
    assert await found(hindsight) == {"A"}
