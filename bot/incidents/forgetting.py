"""Removing an incident, and every copy of its text that the ledger holds."""

from datetime import datetime

from pydantic import BaseModel
from pydantic_core import to_json

from bot.bot import Bot
from bot.episodes.store import ask_triage, save
from bot.incidents.correcting import load_incident
from bot.incidents.threads import own_thread
from bot.jobs import Retain
from memory.errors import Refused
from memory.ledger.ledger import Transaction
from memory.records.advice import Advice, Basis
from memory.records.episode import Episode
from memory.records.incident import Incident
from memory.records.record import Forgotten, Verdict


async def forget(bot: Bot, id: str, by: str) -> Forgotten:
    async with bot.ledger.write() as tx:
        incident = await load_incident(tx, id)
        gone = await withdraw(tx, incident, by, bot.now())
        await tx.audit.add(by, f"forgot {incident.id}", incident.audience, bot.now())
    await bot.ledger.flush()
    return gone


async def discard_draft(bot: Bot, id: str, by: str) -> None:
    async with bot.ledger.write() as tx:
        draft = await load_incident(tx, id)
        if not draft.draft:
            raise Refused(f"{id} has been confirmed meanwhile.")
        await withdraw(tx, draft, by, bot.now())
        await tx.audit.add(by, f"discarded the draft {id}", draft.audience, bot.now())


async def withdraw(
    tx: Transaction, incident: Incident, by: str, at: datetime, merged_into: str | None = None
) -> Forgotten:
    """Take an incident out of memory, off the cards that cite it, and out of open forms."""
    gone = Forgotten(
        id=incident.id,
        audience=incident.audience,
        source=incident.source,
        digest=incident.digest or own_thread(incident),
        merged_into=merged_into,
        by=by,
        at=at,
    )
    await tx.records.remove(incident)
    await tx.records.put(gone)
    await tx.jobs.add(Retain())
    episodes = await tx.episodes.mentioning(incident.id)
    for episode in episodes:
        if episode.incident == incident.id and merged_into:
            episode.incident = merged_into
        elif episode.incident == incident.id:
            episode = await _erased(tx, episode)
        _uncite(episode, incident.id)
        await save(tx, episode, routine=bool(episode.ending))
        if episode.recalled and not episode.ending:
            await ask_triage(tx, episode, "a lesson was withdrawn")
    for form in await tx.forms.all():
        if form.incident == incident.id or any(form.episode == each.id for each in episodes):
            await tx.forms.remove(form)
    return gone


async def _erased(tx: Transaction, episode: Episode) -> Episode:
    """The episode that it was taught from holds the same alert, logs and steps."""
    if verdict := await tx.records.get(Verdict, episode.id):
        await tx.records.remove(verdict)
    await tx.messages.blank(episode.id)
    erased = episode.without_text()
    erased.recalled, erased.diagnosed = erased.recalled and _bare(erased.recalled), None
    return erased


def _uncite(episode: Episode, id: str) -> None:
    if episode.diagnosed and _names(episode.diagnosed, id):
        episode.diagnosed = episode.diagnosed_at = None
    if episode.recalled:
        episode.recalled = _without(episode.recalled, id)
    if episode.relapse == id:
        episode.relapse = None
    for tried in episode.tried:
        if tried.objection and _names(tried.objection, id):
            tried.objection = None


def _without(advice: Advice, id: str) -> Advice:
    """Advice that only weighed the incident stands. Any more than that, and it may quote it."""
    weighed = advice.model_copy(
        update={"shortlist": tuple(p for p in advice.shortlist if p.id != id)}
    )
    return _bare(advice, id) if _names(weighed, id) else weighed


def _bare(advice: Advice, but: str | None = None) -> Advice:
    """Only which incidents it listed."""
    unreasoned = {"signs": (), "differences": (), "applies": False}
    listed = tuple(p.model_copy(update=unreasoned) for p in advice.precedents if p.id != but)
    basis = Basis.WEAK if listed else Basis.NONE
    return Advice(basis=basis, memory=advice.memory, precedents=listed)


def _names(model: BaseModel, id: str) -> bool:
    return to_json(id) in to_json(model)
