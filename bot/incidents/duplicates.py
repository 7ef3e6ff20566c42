"""Finding one outage that was recorded twice: taught, backfilled or imported."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from bot.bot import Bot
from bot.incidents.threads import own_thread, threads_in
from bot.reading import environment_class, service_key
from bot.triage.kinship import cosine, term_set
from memory.records.audience import Scope
from memory.records.incident import Incident

NEIGHBOURS = 6  # in time, that an incident is compared with; this keeps the search linear
SLACK = timedelta(minutes=30)  # two people seldom note the same start
DAY = timedelta(days=1)
SAME_TITLE = 0.5  # cosine between the terms of two titles


@dataclass(frozen=True)
class Pair:
    kept: Incident  # the one that a merge would keep
    other: Incident
    reason: str


async def find_duplicates(bot: Bot, scope: Scope) -> list[Pair]:
    incidents = (await bot.ledger.library()).all(Incident, scope)
    return await _undecided(bot, await asyncio.to_thread(likely_pairs, incidents))


async def duplicates_of(bot: Bot, incident: Incident) -> list[Pair]:
    others = (await bot.ledger.library()).all(Incident, (incident.audience,))
    pairs = (_pair(incident, other) for other in others if other.id != incident.id)
    return await _undecided(bot, filter(None, pairs))


async def keep_apart(bot: Bot, one: Incident, other: Incident, by: str) -> None:
    async with bot.ledger.write() as tx:
        await tx.facts.set(_apart(one, other), by)


async def _undecided(bot: Bot, pairs: Iterable[Pair]) -> list[Pair]:
    async with bot.ledger.read() as tx:
        return [pair for pair in pairs if not await tx.facts.get(_apart(pair.kept, pair.other))]


def _apart(one: Incident, other: Incident) -> str:
    return "apart:" + " ".join(sorted((one.id, other.id)))


def likely_pairs(incidents: Sequence[Incident]) -> list[Pair]:
    """Newest first."""
    shelves: dict[tuple[str, str], list[Incident]] = defaultdict(list)
    for incident in sorted(incidents, key=lambda each: -_start(each)):
        for shelf in {"", _service(incident), *_threads(incident)}:
            shelves[incident.audience, shelf].append(incident)
    near = {(a.id, b.id): (a, b) for shelf in shelves.values() for a, b in _neighbours(shelf)}
    pairs = filter(None, (_pair(one, other) for one, other in near.values()))
    return sorted(pairs, key=lambda pair: -_start(pair.kept))


def _neighbours(shelf: list[Incident]) -> Iterator[tuple[Incident, Incident]]:
    for index, one in enumerate(shelf):
        for other in shelf[index + 1 : index + 1 + NEIGHBOURS]:
            yield one, other


def _pair(one: Incident, other: Incident) -> Pair | None:
    if not (reason := _reason(one, other)):
        return None
    kept, other = sorted((one, other), key=_claim)
    return Pair(kept, other, reason)


def _claim(incident: Incident) -> tuple[bool, bool, int, str]:
    """A confirmed incident outlives a draft, and the team's own id outlives the bot's."""
    return incident.draft, not incident.source, -len(incident.attempts), incident.id


def _reason(one: Incident, other: Incident) -> str | None:
    if own_thread(one) and own_thread(one) == own_thread(other):
        return "the same thread"
    # A postmortem also links to the threads of earlier outages.
    if one.started_at and other.started_at and abs(one.started_at - other.started_at) > 2 * DAY:
        return None
    if any(own_thread(a) and own_thread(a) in _threads(b) for a, b in ((one, other), (other, one))):
        return "the same thread"
    places = {environment_class(each.environment) for each in (one, other)} - {None}
    if len(places) > 1 or not _overlap(one, other):
        return None
    if one.service and other.service:
        return "the same service and time" if _service(one) == _service(other) else None
    if _mentions_service(one, other) or _mentions_service(other, one):
        return "the same service and time"
    titles = cosine(term_set(one.title), term_set(other.title))
    return "the same time and a like title" if titles >= SAME_TITLE else None


def _overlap(one: Incident, other: Incident) -> bool:
    spans = [_span(each.started_at, each.resolved_at) for each in (one, other) if each.started_at]
    return len(spans) == 2 and spans[0][0] <= spans[1][1] and spans[1][0] <= spans[0][1]


def _span(start: datetime, end: datetime | None) -> tuple[datetime, datetime]:
    has_only_a_date = start.time() == time()
    return start, max(end or start, start + DAY * has_only_a_date) + SLACK


def _mentions_service(one: Incident, other: Incident) -> bool:
    service = term_set(other.service or "")
    return bool(service) and service <= term_set(f"{one.title}\n{one.symptoms}")


def _threads(incident: Incident) -> set[str]:
    return {*filter(None, [own_thread(incident)]), *threads_in(incident.text)}


def _service(incident: Incident) -> str:
    return service_key(incident.service or "")


def _start(incident: Incident) -> float:
    return incident.started_at.timestamp() if incident.started_at else 0
