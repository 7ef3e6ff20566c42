import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from bot.bot import Bot
from bot.episodes.joining import new_episode
from bot.reports.digest import digest
from bot.reports.history import last_days
from bot.reports.playbooks import mark_of, tick
from bot.reports.recurrence import families
from bot.reports.scorecard import Tally, scorecard
from bot.triage import cite
from memory.errors import Refused
from memory.memory import Memory
from memory.records.advice import Advice, Basis, Diagnosis, Item, Precedent
from memory.records.audience import PUBLIC
from memory.records.channel import Channel
from memory.records.episode import Ending, Quiet, Tried
from memory.records.incident import ActionItem, Attempt, Edit, Incident
from memory.records.reading import Kind, Reading
from memory.records.record import Grade, Verdict

NOW = datetime.now(UTC)
WEEK = last_days(NOW, 7)
ALERTS, PAYROLL = Channel(id="C1", private=False), Channel(id="C2", name="payroll")
SPOOL = "The mail spool filled the disk because log rotation was switched off"
TODO = ActionItem(text="Turn rotation back on")


def incident(id, days_ago, minutes=30, **fields):
    at = NOW - timedelta(days=days_ago)
    times = {"started_at": at, "resolved_at": at + timedelta(minutes=minutes)}
    return Incident(**{"id": id, "title": f"Disk full {id}", "service": "mail"} | times | fields)


FIRST = incident(
    "M-1", 200, 90, alert="[FIRING:1] DiskFull host=mail-1", root_cause=SPOOL, action_items=[TODO]
)


def episode(days_ago=1, service="mail", channel=ALERTS, like=FIRST, **fields):
    reading = Reading(kind=Kind.ALERT, title=f"DiskFull on {service}", rule="r", service=service)
    advice = Advice(basis=Basis.NONE, memory="hindsight")
    if like:
        precedent = Precedent(**dict(cite(like)), applies=True)
        advice = Advice(
            basis=Basis.PRECEDENT, memory="hindsight", confidence="high", precedents=[precedent]
        )
    opened = new_episode(channel, "1.0", reading, NOW - timedelta(days=days_ago))
    return opened.model_copy(update={"recalled": advice, "ending": Ending.RECOVERED} | fields)


def verdict(of, grade):
    facts = {"audience": of.audience, "service": of.reading.service, "confidence": "high"}
    return Verdict(id=of.id, grade=grade, alert="", by="U1", at=of.opened_at, **facts)


@pytest.fixture
def bot(ledger):
    return Bot(Memory(ledger, None), now=lambda: NOW)


async def store(bot, episodes, *records):
    async with bot.ledger.write() as tx:
        await tx.records.put(FIRST, *records)
        for each in episodes:
            await tx.episodes.put(each)


async def weekly(bot, services=()):
    return await digest(bot, PUBLIC, WEEK, services, None)


def test_a_failure_recurs_by_its_cause_anywhere_or_by_its_alert_on_one_service():
    retold = "Log rotation was off, so the mail spool filled its disk"
    incidents = [
        FIRST,
        incident(
            "other-service",
            9,
            service="wiki",
            alert="[FIRING:1] DiskFull host=mail-1",
            root_cause="Uploads",
        ),
        incident("same-cause", 8, service="relay", alert="QueueStuck", root_cause=retold),
        incident(
            "same-alert", 7, alert="[FIRING:1] DiskFull host=mail-2", root_cause="A core dump"
        ),
        incident("unrelated", 6, alert="CertExpired", root_cause="Renewal was manual"),
    ]
    assert [[each.id for each in family] for family in families(incidents)] == [
        ["M-1", "same-cause", "same-alert"],
        ["other-service"],
        ["unrelated"],
    ]


async def test_advice_is_counted_by_grade_service_and_confidence(bot):
    graded = [episode(), episode(), episode(service="wiki"), episode(40), episode(100)]
    grades = [Grade.RIGHT, Grade.PARTLY, Grade.NOT_RELEVANT, Grade.WRONG, Grade.RIGHT]
    unadvised = [episode(like=None), episode(quiet=Quiet.SHADOW)]
    await store(bot, [*graded, episode(), *unadvised], *map(verdict, graded, grades))
    card = await scorecard(bot, PUBLIC)
    assert (card.episodes, card.shadowed) == (7, 1)
    assert (
        card.advice == card.by_confidence["high"] == Tally(right=1, partly=1, wrong=2, ungraded=1)
    )
    assert card.by_service["wiki"] == Tally(wrong=1)
    assert [step.advice.graded for step in card.trend] == [0, 0, 0, 1, 0, 3]


async def test_guard_catches_and_tokens_have_their_denominators(bot):
    bad = Item(action="restart", caught=True)
    tried = [
        Tried(ts="1", by="U1", action="look"),
        Tried(ts="2", by="U1", action="x", objection=bad),
    ]
    diagnosis = Diagnosis(text="", confidence="low", model="m", tokens=1234)
    diagnosed = Advice(basis=Basis.NONE, memory="hindsight", dont=[bad], diagnosis=diagnosis)
    await store(bot, [episode(tried=tried, diagnosed=diagnosed)])
    card = await scorecard(bot, PUBLIC)
    counts = {"proposals": 2, "warnings": 1, "dismissed": 0, "diagnoses": 1, "caught": 1}
    assert (dict(card.guard), card.diagnosis_tokens) == (counts, 1234)


async def test_first_and_repeat_incidents_are_timed_apart(bot):
    repeats = [incident(f"M-{n}", n, n * 10, root_cause=SPOOL) for n in (2, 3)]
    await store(bot, [], *repeats, incident("M-9", 1, root_cause=SPOOL, draft=True))
    card = await scorecard(bot, PUBLIC)
    assert (dict(card.first), dict(card.repeat)) == (
        {"incidents": 1, "median_minutes": 90},
        {"incidents": 2, "median_minutes": 25},
    )


async def test_private_episodes_and_stray_recoveries_count_nowhere(bot):
    private = episode(channel=PAYROLL, count=9)
    secret = incident("P-1", 1, audience=PAYROLL.id, root_cause=SPOOL)
    await store(bot, [private, episode(count=0)], verdict(private, Grade.RIGHT), secret)
    card = await scorecard(bot, PUBLIC)
    assert (card.episodes, card.advice.total, card.repeat.incidents) == (0, 0, 0)
    assert (await weekly(bot)).is_empty
    assert (await scorecard(bot, PAYROLL.scope)).advice == Tally(right=1)


async def test_a_taught_return_is_counted_once_and_a_wrong_match_not_at_all(bot):
    taught, missed = episode(ending=Ending.TAUGHT, incident="M-2"), episode()
    episodes = [taught, missed, episode(), episode(ending=Ending.FALSE_ALARM)]
    await store(bot, episodes, incident("M-2", 1, root_cause=SPOOL), verdict(missed, Grade.WRONG))
    report = await weekly(bot)
    assert [(each.times, each.on_record) for each in report.recurred.shown] == [(2, 2)]
    assert [debt.text for debt in report.debts.shown] == [TODO.text]
    assert report.untaught.total == 2
    assert [(n.fired, n.episodes, n.harmless) for n in report.noisiest.shown] == [(4, 4, 1)]


async def test_the_same_alert_with_another_cause_blames_no_action_item(bot):
    await store(bot, [], incident("M-2", 1, alert=FIRST.alert, root_cause="A core dump"))
    report = await weekly(bot)
    assert (report.recurred.total, report.debts.total) == (1, 0)


async def test_a_lesson_taught_late_is_in_the_digest_of_the_period_it_was_taught_in(bot):
    attempts = [Attempt(number=n, action=f"step {n}", outcome="failed") for n in range(2)]
    edits = [Edit(by="U1", at=NOW - timedelta(hours=1), fields=())]
    taught = incident("M-2", 20, attempts=attempts, edits=edits)
    imported = incident("M-3", 20, attempts=attempts, edits=edits, digest="abc")
    await store(bot, [episode(20, incident="M-2", warned_attempts=(0,))], taught, imported)
    report = await weekly(bot)
    assert (report.incidents, report.despite_warning.total, report.backfired.total) == (1, 1, 1)


async def test_a_digest_goes_out_when_hindsight_rejects_the_banks_setup(bot):
    class Rejecting:
        async def create_bank(self, audience, **missions):
            raise Refused("Hindsight rejected the request (HTTP 422).")

    await store(bot, [], incident("M-2", 1))
    bot.memory.hindsight = Rejecting()
    assert "HTTP 422" in (await weekly(bot)).no_pattern


async def test_a_warned_action_is_a_mistake_only_if_it_went_badly(bot):
    outcomes = ["failed", "worked", "made_worse"]
    attempts = [Attempt(number=n, action=each, outcome=each) for n, each in enumerate(outcomes)]
    taught = episode(incident="M-2", warned_attempts=(0, 1))
    await store(bot, [taught], incident("M-2", 1, attempts=attempts))
    report = await weekly(bot)
    assert [each.action for each in report.backfired.shown] == ["made_worse"]
    assert [each.action for each in report.despite_warning.shown] == ["failed"]


async def test_a_digest_keeps_to_its_services_and_sets_its_record_against_the_last(bot):
    now, before = episode(), episode(10)
    grades = verdict(now, Grade.RIGHT), verdict(before, Grade.WRONG)
    await store(bot, [now, before, episode(service="wiki")], *grades)
    report = await weekly(bot, ["MAIL"])
    assert (report.episodes, report.advice) == (1, Tally(right=1))
    assert report.advice_before == Tally(wrong=1)


async def test_ticking_twice_is_one_edit_and_a_reworded_item_is_refused(bot):
    await store(bot, [])
    for _ in range(2):
        await tick(bot, FIRST.id, mark_of(TODO), True, "U1")
    ticked = (await bot.ledger.library()).get(Incident, FIRST.id, PUBLIC)
    assert ticked.action_items[0].done
    assert [(edit.by, edit.fields) for edit in ticked.edits] == [("U1", ("action_items",))]
    with pytest.raises(Refused, match="changed or removed"):
        await tick(bot, FIRST.id, mark_of(ActionItem(text="Older words")), True, "U1")


async def test_the_command_line_shows_what_is_public_unless_a_channel_is_named(bot, tmp_path):
    def hotstove(*words):
        command = [sys.executable, "-m", "handlers.cli", *words]
        env = {"HOTSTOVE_DATA_DIR": str(tmp_path), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        return subprocess.run(command, capture_output=True, text=True, env=env, cwd=tmp_path)

    public = episode()
    await store(bot, [public, episode(channel=PAYROLL)], verdict(public, Grade.RIGHT))
    async with bot.ledger.write() as tx:
        await tx.channels.put(PAYROLL)
    assert "right 1 of 1 graded (100%)\n" in hotstove("stats").stdout
    assert json.loads(hotstove("stats", "--json", "--channel", "#payroll").stdout)["episodes"] == 2
    assert "Turn rotation back on · M-1" in hotstove("digest").stdout
    assert "No channel nowhere" in hotstove("digest", "--channel", "nowhere").stderr
