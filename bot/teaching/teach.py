"""Storing a lesson."""

from datetime import datetime

from bot.actions import shares_action
from bot.bot import Bot
from bot.episodes import verdicts
from bot.episodes.store import close, load, save
from bot.incidents.correcting import amend, confirmed, record
from bot.teaching.applying import apply_lesson
from memory.errors import Refused
from memory.ledger.ledger import Transaction
from memory.records.audience import WORKSPACE
from memory.records.episode import Ending, Episode
from memory.records.form import Form, Lesson
from memory.records.incident import Incident
from memory.records.reading import State
from memory.records.record import Forgotten

# Taught incidents are numbered apart from a team's own ids, which may be imported later.
PREFIX = "HS"


def faults(form: Form, lesson: Lesson) -> dict[str, str]:
    """What is missing, by field. A step's field is named `outcome:2`."""
    found = {}
    for index, step in enumerate(lesson.steps):
        if step.origin:
            continue
        if step.action and not step.outcome:
            found[f"outcome:{index}"] = "Say how this went."
        if not step.action and step.number is None and (step.outcome or step.why or step.command):
            found[f"action:{index}"] = "Say what was done."
    if not found and not lesson.root_cause and not any(step.outcome for step in lesson.steps):
        found["root_cause"] = "Give the cause, or at least one thing that was tried."
    if not lesson.title:
        found["title"] = "Give it a title."
    if not form.episode and not form.incident and not lesson.symptoms:
        found["symptoms"] = "Say what was seen: that is how it is recognised next time."
    if form.advised and not lesson.grade:
        found["grade"] = "Say how the advice held up."
    return found


async def teach(bot: Bot, form: Form, lesson: Lesson, link: str | None = None) -> Incident:
    now, lesson = bot.now(), bot.ledger.masker.model(lesson)
    async with bot.ledger.write() as tx:
        form = await tx.forms.get(form.id) or form  # a repeated submission finds its incident
        episode = await load(tx, form.episode) if form.episode else None
        id = form.incident or (episode.incident if episode else None)
        stored = await tx.records.get(Incident, id) if id else None
        if form.incident and not stored:
            raise Refused(f"{form.incident} was forgotten or merged while this form was open.")
        before = stored or await _blank(tx, form, episode, link, now)
        taught = confirmed(apply_lesson(before, form.shown, lesson, form.by), form.by)
        incident = await record(tx, before, taught, form.by, now)
        await tx.forms.put(form.model_copy(update={"incident": incident.id}))
        if episode:
            episode.incident = incident.id
            episode.warned_attempts = _warned_attempts(episode, incident)
            if episode.ending is not Ending.TAUGHT:
                await close(tx, episode, Ending.TAUGHT, now)
            if lesson.grade and lesson.grade != form.shown.grade:
                await verdicts.grade(tx, episode, lesson.grade, form.by, now)
            await save(tx, episode)
    return incident


async def edit_incident(bot: Bot, id: str, shown: Lesson, lesson: Lesson, by: str) -> Incident:
    masked = bot.ledger.masker.model(lesson)  # while whole: a list is stored line by line
    return await amend(bot, id, by, lambda incident: apply_lesson(incident, shown, masked, by))


def _warned_attempts(episode: Episode, incident: Incident) -> tuple[int, ...]:
    """Those that the card had under Don't do this, or that were objected to in the thread."""
    if not episode.card_ts or not episode.advice:
        return ()
    warnings = [*episode.advice.dont, *filter(None, (tried.objection for tried in episode.tried))]
    return tuple(
        attempt.number
        for attempt in incident.attempts
        if any(shares_action(attempt, item.action, [incident.service]) for item in warnings)
    )


async def _blank(
    tx: Transaction, form: Form, episode: Episode | None, link: str | None, now: datetime
) -> Incident:
    blank = Incident(
        id=await free_id(tx),
        audience=form.audience,
        title=form.shown.title,
        service=form.shown.service or None,
        symptoms=form.shown.symptoms,
        root_cause=form.shown.root_cause,
        started_at=now,
        link=link,
    )
    if not episode:
        return blank
    channel = await tx.channels.get(episode.channel)  # it may have gone private since
    security = episode.advice.security if episode.advice else None
    return blank.model_copy(
        update={
            "audience": channel.audience if form.audience == WORKSPACE else form.audience,
            "environment": episode.reading.environment,
            "severity": episode.reading.severity,
            "alert": episode.reading.text,
            "indicators": security.indicators if security else (),
            "started_at": episode.opened_at,
            "resolved_at": _resolved_at(episode, now),
        }
    )


def _resolved_at(episode: Episode, now: datetime) -> datetime | None:
    """Of one that ended with no recovery, the time of teaching says nothing."""
    if episode.state is State.RESOLVED:
        return episode.seen_at
    return None if episode.ending else now


async def free_id(tx: Transaction) -> str:
    while True:
        id = f"{PREFIX}-{await tx.counters.add('incidents')}"
        if not await tx.records.get(Incident, id) and not await tx.records.get(Forgotten, id):
            return id
