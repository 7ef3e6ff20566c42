from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import event

from bot.episodes.joining import new_episode
from bot.jobs import TakeEvent
from bot.reading import read_text
from memory.errors import Refused
from memory.ledger import ledger as ledger_module
from memory.masking import Masker
from memory.records.audience import NOTHING, PUBLIC
from memory.records.channel import Channel
from memory.records.episode import Deploy, Ending, Message
from memory.records.form import Form, Lesson
from memory.records.incident import Incident
from memory.records.reading import Urgency
from memory.records.record import Rule

NOW = datetime(2026, 3, 14, tzinfo=UTC)
HOUR = timedelta(hours=1)
OPEN, CLOSED = Channel(id="C1", private=False), Channel(id="C2")


def rule(id, text="Never fail over at peak.", **fields):
    return Rule(id=id, text=text, **fields)


def episode(channel=OPEN, at=NOW, text="DiskFull on db01\nOnly 2% is free", **changes):
    return new_episode(channel, "1.0", read_text(text), at).model_copy(update=changes)


def message(episode, at, **fields):
    given = {"audience": "workspace", "text": "looking"} | fields
    return Message(channel="C1", ts=f"{at.timestamp():.6f}", episode=episode, **given)


async def test_a_record_is_replaced_and_removed(ledger):
    async with ledger.write() as tx:
        await tx.records.put(rule("a"), rule("b", audience="C2"))
        await tx.records.put(rule("a", "Changed."))
        await tx.records.remove(rule("b"))
    async with ledger.read() as tx:
        assert (await tx.records.get(Rule, "a")).text == "Changed."
        assert await tx.records.get(Rule, "b") is None
        assert await tx.records.get(Incident, "a") is None
        assert await tx.records.count() == 1
        assert await tx.records.audiences() == {"workspace", "C2"}


async def test_a_record_that_masking_would_make_unreadable_is_refused(ledger):
    ledger.masker = Masker([r"\+\d+"])
    with pytest.raises(Refused, match="HOTSTOVE_SECRET_PATTERNS"):
        async with ledger.write() as tx:
            await tx.records.put(rule("a", at="2026-03-14T09:30:00+02:00"))
    assert (await ledger.library()).everything() == []


async def test_the_library_follows_another_process_page_by_page(ledger, reopen, monkeypatch):
    monkeypatch.setattr(ledger_module, "PAGE", 2)
    assert (await ledger.library()).everything() == []
    async with reopen() as other, other.write() as tx:
        await tx.records.put(*map(rule, "abcde"))
        await tx.records.remove(rule("c"))
    assert [each.id for each in (await ledger.library()).everything()] == list("abde")


async def test_a_record_changed_while_it_was_sent_stays_unindexed(ledger):
    async with ledger.write() as tx:
        await tx.records.put(*map(rule, "abcd"))
        sent = await tx.records.unindexed(10)
        await tx.records.put(rule("a", "Changed."))
        await tx.records.mark_indexed(sent)
        assert [change.key for change in sent] == ["rule:d", "rule:c", "rule:b", "rule:a"]
        assert await tx.records.unindexed_keys() == {"rule:a"}
        assert {each.id for each in await tx.records.oldest_and_newest_indexed()} == {"b", "d"}
        await tx.records.mark_all_unindexed()
        assert await tx.records.count_unindexed() == 4


async def test_an_unknown_channel_is_private_and_unwatched(ledger):
    async with ledger.write() as tx:
        await tx.channels.put(OPEN)
        assert await tx.channels.all() == [OPEN]
        assert await tx.channels.get("C9") == Channel(id="C9", private=True, watching=False)


async def test_episodes_are_found_within_a_scope(ledger):
    old = episode(at=NOW - HOUR, ending=Ending.TAUGHT, incident="HS-1%")
    mild, severe = episode(), episode(at=NOW + HOUR, peak=Urgency.CRITICAL)
    async with ledger.write() as tx:
        for each in (old, mild, severe, episode(CLOSED, incident="HS-12")):
            await tx.episodes.put(each)
    async with ledger.read() as tx:
        assert await tx.episodes.get(old.id) == old
        assert await tx.episodes.live("C1") == [mild, severe]
        assert await tx.episodes.open_ids(PUBLIC) == [severe.id, mild.id]
        assert await tx.episodes.open_ids(NOTHING) == []
        assert await tx.episodes.latest_ids(PUBLIC, "C1", 1) == [severe.id]
        assert await tx.episodes.named([severe.id, old.id]) == [severe, old]
        assert await tx.episodes.opened(NOW - HOUR, NOW + HOUR, PUBLIC) == [old, mild]
        assert await tx.episodes.count("C1", NOW - HOUR, NOW - HOUR) == 2
        assert await tx.episodes.mentioning("HS-1%") == [old]
        assert len(await tx.episodes.summaries(PUBLIC, NOW)) == 2
        assert len(await tx.episodes.readings("C1", old.reading.rule, NOW - 2 * HOUR)) == 3
        assert len(await tx.episodes.open_readings("C1")) == 2


@pytest.mark.parametrize("configured_url", [None])
@pytest.mark.parametrize(
    "ask",
    [
        lambda episodes: episodes.live("C1"),
        lambda episodes: episodes.open_readings("C1"),
        lambda episodes: episodes.open_readings("C1", episode().reading.rule),
        lambda episodes: episodes.readings("C1", episode().reading.rule, NOW),
        lambda episodes: episodes.summaries(PUBLIC, NOW),
        lambda episodes: episodes.strip(NOW),
    ],
)
async def test_routine_questions_do_not_walk_old_episodes(ledger, ask):
    history, steps = 200, []
    async with ledger.write() as tx:
        for _ in range(history):
            await tx.episodes.put(episode(at=NOW - HOUR, ending=Ending.EXPIRED), stripped=True)

    @event.listens_for(ledger.database.engine, "checkout")
    def count_steps(driver, *_):
        driver.set_progress_handler(lambda: steps.append(1), 1)

    async with ledger.read() as tx:
        await ask(tx.episodes)
    assert 0 < len(steps) < history


async def test_only_old_ended_episodes_lose_their_text(ledger):
    ended, live = episode(ending=Ending.EXPIRED), episode()
    async with ledger.write() as tx:
        await tx.episodes.put(ended)
        await tx.episodes.put(live)
        await tx.episodes.strip(NOW + HOUR)
        assert "2%" not in (await tx.episodes.get(ended.id)).reading.text
        assert await tx.episodes.get(live.id) == live


async def test_messages_lead_to_their_episode_until_they_expire(ledger):
    held = episode()
    first, second = message(held.id, NOW), message(held.id, NOW + HOUR)
    async with ledger.write() as tx:
        await tx.episodes.put(held)
        for each in (second, first, message(held.id, NOW + 2 * HOUR, audience="C2")):
            await tx.messages.put(each)
        assert await tx.messages.of(held.id, PUBLIC) == [first, second]
        assert await tx.episodes.holding("C1", first.ts) == held
        await tx.messages.expire(NOW + HOUR)
        assert await tx.messages.get("C1", first.ts) is None
        assert await tx.messages.get("C1", second.ts) == second


async def test_deploys_are_found_by_service_time_and_scope(ledger):
    deploy = Deploy(channel="C1", ts="1.0", at=NOW, service="Billing")
    async with ledger.write() as tx:
        await tx.deploys.put(deploy, "workspace")
        assert await tx.deploys.between("BILLING", NOW - HOUR, NOW, PUBLIC) == [deploy]
        assert await tx.deploys.between("billing", NOW - HOUR, NOW, NOTHING) == []
        await tx.deploys.expire(NOW + HOUR)
        assert await tx.deploys.between("billing", NOW - HOUR, NOW, PUBLIC) == []


async def test_forms_expire(ledger):
    form = Form(id="f", at=NOW, by="U1", audience="workspace", shown=Lesson())
    async with ledger.write() as tx:
        await tx.forms.put(form)
        await tx.forms.expire(NOW)
        assert await tx.forms.all() == [form] == [await tx.forms.get("f")]
        await tx.forms.expire(NOW + HOUR)
        assert await tx.forms.get("f") is None


async def test_facts_are_replaced_and_counters_add_up(ledger):
    async with ledger.write() as tx:
        await tx.facts.set("colour", "red")
        await tx.facts.set("colour", "blue")
        await tx.counters.add("tokens", 2**40)
        assert await tx.counters.add("tokens", -1) == 2**40 - 1
        assert (await tx.facts.get("colour"), await tx.facts.get("size")) == ("blue", None)
        assert await tx.counters.get("other") == 0


async def test_the_audit_log_is_newest_first_and_masked(ledger):
    async with ledger.write() as tx:
        await tx.audit.add("U1", "muted", "workspace", NOW)
        await tx.audit.add("U2", "set password=hunter2abc", "workspace", NOW + HOUR)
        assert await tx.audit.latest(1) == [(NOW + HOUR, "U2", "set password=[masked]")]


@pytest.mark.parametrize(("odd", "kept"), [("\0", "\0"), ("\ud83d", "?"), ("🔥", "🔥")])
async def test_any_text_that_json_can_carry_is_stored(ledger, odd, kept):
    text = f"Disk{odd}Full"
    strange = episode()
    strange.reading = strange.reading.model_copy(update={"rule": text, "text": text})
    async with ledger.write() as tx:
        await tx.records.put(rule("a").model_copy(update={"text": text}))
        await tx.episodes.put(strange)
        await tx.jobs.add(TakeEvent(id="e", event={"text": text, "fields": [text]}))
        await tx.audit.add("U1", text, "workspace", NOW)
        await tx.facts.set(text, "known")
    async with ledger.write() as tx:
        assert (await tx.records.get(Rule, "a")).text == f"Disk{kept}Full"
        assert list(await tx.episodes.readings("C1", text, NOW - HOUR)) == [strange.id]
        assert await tx.facts.get(text) == "known"
        assert TakeEvent.model_validate_json((await tx.jobs.claim(["TakeEvent"], 9)).body)
