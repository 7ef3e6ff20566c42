"""Changing a recorded incident, with who and when."""

from collections.abc import Callable
from datetime import datetime

from bot.bot import Bot
from bot.episodes.store import ask_triage
from bot.incidents.threads import PREFIX, threads_in
from bot.jobs import Generalise, Retain
from memory.errors import Refused
from memory.ledger.ledger import Transaction
from memory.records.audience import WORKSPACE
from memory.records.incident import Edit, Incident
from memory.records.record import Forgotten

GENERALISE_AFTER_SECONDS = 120  # by then a lesson is in Hindsight, and its typos are mended
BOOKKEEPING = ("next_attempt", "unsettled", "edits")


async def load_incident(tx: Transaction, id: str) -> Incident:
    """For an id that the caller may see: the refusal tells what became of it."""
    if incident := await tx.records.get(Incident, id) or await tx.records.get(Incident, id.upper()):
        return incident
    if gone := await tx.records.get(Forgotten, id):
        raise Refused(gone.fate)
    raise Refused(f"No incident {id[:60]} is on record.")


def author_of(incident: Incident) -> str | None:
    """Who taught it or confirmed its draft. What was imported is nobody's own."""
    imported = incident.source or (incident.digest and not incident.digest.startswith(PREFIX))
    return incident.edits[0].by if incident.edits and not imported else None


async def record(
    tx: Transaction, before: Incident, after: Incident, by: str, at: datetime
) -> Incident:
    """Store a change under its author's name, and redo the live cards that cite the incident."""
    changed = [name for name, value in after if value != getattr(before, name)]
    fields = tuple(name for name in changed if name not in BOOKKEEPING)
    # A lesson that was saved just as it was prefilled still has an author.
    if fields or not after.edits:
        edits = (*after.edits, Edit(by=by, at=at, fields=fields))
        after = after.model_copy(update={"edits": edits, "generalisation": None})
        await tx.jobs.add(Generalise(incident=after.id), -1, GENERALISE_AFTER_SECONDS)
    await tx.records.put(after)
    await tx.jobs.add(Retain())
    for episode in await tx.episodes.live():
        if episode.advice and after.id in [cited.id for cited in episode.advice.precedents]:
            await ask_triage(tx, episode, f"{after.id} was corrected")
    return after


async def amend(bot: Bot, id: str, by: str, change: Callable[[Incident], Incident]) -> Incident:
    async with bot.ledger.write() as tx:
        before = await load_incident(tx, id)
        after = change(before)
        return before if after == before else await record(tx, before, after, by, bot.now())


async def confirm_attempt(bot: Bot, id: str, number: int, by: str) -> Incident:
    return await amend(bot, id, by, lambda incident: _marked(incident, number, recorded_by=by))


async def set_outdated(bot: Bot, id: str, number: int, outdated: bool, by: str) -> Incident:
    return await amend(bot, id, by, lambda incident: _marked(incident, number, outdated=outdated))


def require_attempt(incident: Incident, number: int) -> None:
    if all(attempt.number != number for attempt in incident.attempts):
        raise Refused(f"{incident.id} has no attempt #{number}.")


def _marked(incident: Incident, number: int, **marks: object) -> Incident:
    require_attempt(incident, number)
    attempts = tuple(
        attempt.model_copy(update=marks) if attempt.number == number else attempt
        for attempt in incident.attempts
    )
    return incident.model_copy(update={"attempts": attempts})


def has_substance(incident: Incident) -> bool:
    return bool(incident.attempts or incident.root_cause)


def confirmed(incident: Incident, by: str) -> Incident:
    """Whoever confirms a draft vouches for its attempts."""
    if not incident.draft:
        return incident
    if not has_substance(incident):
        raise Refused(f"{incident.id} has neither a cause nor an outcome yet. Review it first.")
    attempts = tuple(a.model_copy(update={"recorded_by": by}) for a in incident.attempts)
    return incident.model_copy(update={"draft": False, "attempts": attempts, "unsettled": ()})


async def confirm_draft(bot: Bot, id: str, by: str) -> Incident:
    return await amend(bot, id, by, lambda incident: confirmed(incident, by))


async def publish(bot: Bot, id: str, edits_previewed: int, by: str) -> Incident:
    """Open a private lesson to the workspace. The way back to its thread stays private."""
    async with bot.ledger.write() as tx:
        previewed = await load_incident(tx, id)
        if len(previewed.edits) != edits_previewed:
            raise Refused("This lesson changed after the preview. Open it again.")
        await tx.audit.add(by, f"published {id}", WORKSPACE, bot.now())
        return await record(tx, previewed, as_public(previewed), by, bot.now())


def as_public(incident: Incident) -> Incident:
    merged = tuple(note for note in incident.merged if not threads_in(note))
    return incident.model_copy(update={"audience": WORKSPACE, "link": None, "merged": merged})
