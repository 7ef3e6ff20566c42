import asyncio
from datetime import timedelta

from handlers.demo.scenarios import BLOCKED, LEAKING, NEW, REWORDED
from hotstove_sandbox import text_of
from memory.records.audience import PUBLIC
from memory.records.incident import Incident, Outcome
from memory.records.record import Grade, Verdict

LESSON = {
    "action:0": "Restarted the invoice-pdf pods",
    "outcome:0": "failed",
    "why:0": "the cache lives on a volume",
    "action:1": "Rebuilt the font cache",
    "outcome:1": "worked",
    "root_cause": "A half-written glyph cache on the shared volume",
}


async def teach(team, card, answers, person=None):
    await team.open(card, "Resolve & teach", person)
    return await (person or team.on_call).submit(answers)


async def stored(team, kind=Incident):
    return (await team.bot.ledger.library()).all(kind, PUBLIC)


def part(card, start, end=None):
    text = text_of(card).partition(start)[2]
    return text.partition(end)[0] if end else text


async def test_a_known_alert_gets_its_warning_and_its_fix(seasoned):
    card = await seasoned.card(seasoned.fire(*BLOCKED))
    assert "Seen before" in text_of(card)
    assert "Made it worse in INC-4171" in part(card, "Don't do this", "What worked")
    assert "pg_cancel_backend" in part(card, "What worked")


async def test_its_look_alike_gets_the_opposite_fix(seasoned):
    card = await seasoned.card(seasoned.fire(*LEAKING))
    assert "Rolling restart" in part(card, "What worked")
    assert "Rolling restart" not in part(card, "Don't do this", "What worked")


async def test_why_shows_the_evidence_and_the_reading(seasoned):
    why = text_of(await seasoned.open(await seasoned.card(seasoned.fire(*BLOCKED)), "Why?"))
    assert "358 waiters cleared" in why
    assert "HikariPoolExhausted" in why.partition("How the alert was read")[2]


async def test_a_lesson_serves_the_very_next_alert(team):
    card = await team.card(team.fire(*NEW))
    assert "No precedent" in text_of(card)
    assert "Nothing is on record to avoid" in text_of(card)
    await teach(team, card, LESSON)
    again = await team.card(team.fire(*REWORDED))
    assert "Restarted the invoice-pdf pods" in part(again, "Don't do this", "What worked")
    assert "Rebuilt the font cache" in part(again, "What worked")
    await team.slack.until(lambda: "Resolved" in text_of(card) and "HS-1" in text_of(card))


async def test_a_suggestion_is_marked_with_one_click_and_the_advice_graded(seasoned):
    card = await seasoned.card(seasoned.fire(*BLOCKED))
    await teach(seasoned, card, {"outcome:0": "worked", "grade": "right"})
    [taught] = [incident for incident in await stored(seasoned) if incident.id == "HS-1"]
    assert [attempt.outcome for attempt in taught.attempts] == [Outcome.WORKED]
    assert "cancelled the ALTER" in taught.attempts[0].action
    [verdict] = await stored(seasoned, Verdict)
    assert (verdict.grade, verdict.precedents[0]) == (Grade.RIGHT, "INC-4171")


async def test_errors_show_inline_and_keep_what_was_typed(team):
    card = await team.card(team.fire(*NEW))
    answer = await teach(team, card, {"action:0": "Restarted it"})
    assert answer["errors"] == {"outcome:0": "Say how this went."}
    await team.open(team.on_call.modal, "Add an attempt")
    await team.open(team.on_call.modal, "Commands and more")
    await team.on_call.submit({"outcome:0": "worked", "caveat:0": "Drops the queue"})
    [attempt] = (await stored(team))[0].attempts
    assert (attempt.action, attempt.caveat) == ("Restarted it", "Drops the queue")


async def test_reopening_edits_the_same_incident_and_never_reuses_a_number(team):
    card = await team.card(team.fire(*NEW))
    await teach(team, card, LESSON)
    await team.slack.until(lambda: "Edit lesson" in text_of(card))
    await team.open(card, "Edit lesson")
    await team.on_call.submit({"action:1": "", "action:2": "Rolled back", "outcome:2": "worked"})
    [incident] = await stored(team)
    assert [attempt.number for attempt in incident.attempts] == [0, 2]
    assert incident.root_cause == LESSON["root_cause"]


async def test_two_people_submitting_at_once_lose_nothing(team):
    card, other = await team.card(team.fire(*NEW)), team.slack.person("commander")
    team.slack.invite(team.alerts, other)
    await team.open(card, "Resolve & teach")
    await team.open(card, "Resolve & teach", other)
    theirs = {"action:0": "Rolled back", "outcome:0": "failed", "root_cause": "The volume was full"}
    await asyncio.gather(team.on_call.submit(LESSON), other.submit(theirs))
    [incident] = await stored(team)
    assert len(incident.attempts) == 3
    assert set(incident.root_cause.splitlines()) == {LESSON["root_cause"], theirs["root_cause"]}


async def test_a_false_alarm_is_a_count_and_not_an_incident(team):
    card = await team.card(team.fire(*NEW))
    await team.open(await team.open(card, "Resolve & teach"), "False alarm")
    await team.slack.until(lambda: "False alarm" in text_of(card))
    team.ahead = timedelta(hours=2)
    assert "a false alarm once before" in text_of(await team.card(team.fire(*NEW)))
    assert await stored(team) == []


async def test_not_relevant_can_be_undone(seasoned):
    card = await seasoned.card(seasoned.fire(*BLOCKED))
    await seasoned.on_call.click(card, "Not relevant")
    await seasoned.slack.until(lambda: "Marked not relevant" in text_of(card))
    assert [verdict.grade for verdict in await stored(seasoned, Verdict)] == [Grade.NOT_RELEVANT]
    await seasoned.on_call.click(card, "Undo")
    await seasoned.slack.until(lambda: "Seen before" in text_of(card))
    assert await stored(seasoned, Verdict) == []


async def test_a_relapse_turns_the_fix_into_brief_help(team):
    await teach(team, await team.card(team.fire(*NEW)), LESSON)
    card = await team.card(team.fire(*NEW))
    assert "It's back" in text_of(card)
    await team.on_call.click(card, "It only helped briefly")
    await team.slack.until(lambda: "It's back" not in text_of(card))
    await team.idle()
    assert "Helped briefly in" in part(card, "Don't do this")
    assert Outcome.WORKED not in [a.outcome for a in (await stored(team))[0].attempts]


async def test_a_private_lesson_stays_there_until_it_is_published(team):
    private = team.slack.add_channel("secret", private=True, members=[team.on_call])
    card = await team.card(team.fire(*NEW, channel=private))
    form = await team.open(card, "Resolve & teach")
    assert "Only the members of" in text_of(form)
    await team.on_call.submit(LESSON | {"publish": ["yes"]})
    assert "Rebuilt the font cache" in text_of(team.on_call.modal)
    assert "No precedent" in text_of(await team.card(team.fire(*NEW)))
    assert "HS-1" in text_of(await team.card(team.fire(*REWORDED, channel=private)))
    await team.on_call.submit({})
    assert "HS-1" in text_of(await team.card(team.fire(*REWORDED)))


async def test_guests_get_nothing_from_a_button(seasoned):
    guest = seasoned.slack.person("contractor", role="guest")
    seasoned.slack.invite(seasoned.alerts, guest)
    await guest.click(await seasoned.card(seasoned.fire(*BLOCKED)), "Why?")
    [answer] = await seasoned.slack.until(lambda: guest.ephemerals)
    assert "full members" in text_of(answer)
    assert guest.modal is None


async def test_a_secret_in_an_alert_is_never_stored(team):
    secret = "hunter2" + "hunter2"
    await team.card(team.fire(NEW[0], f"ERROR dial redis://:{secret}@cache:6379 refused"))
    await team.idle()
    assert not any(secret.encode() in path.read_bytes() for path in team.folder.glob("ledger*"))
