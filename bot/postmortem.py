"""A postmortem draft in Markdown. It is blameless, and says only what is on record."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from textwrap import indent

from bot.episodes.post import time_of
from memory.ledger.ledger import Ledger
from memory.records.audience import Scope
from memory.records.episode import Episode, Message
from memory.records.incident import Attempt, Incident

TO_WRITE = "_To be written._"
LONGEST_ENTRY = 400  # of the timeline; a pasted log is cut
# A code span is left alone. Outside one, these would open a link, HTML, emphasis or a block.
MARKUP = re.compile(r"(`[^`]+`)|([\\`*<\[~]|(?<![^\W_])_|^[#>+=-])")

Entry = tuple[datetime, str]


async def postmortem(ledger: Ledger, incident: Incident, scope: Scope) -> str:
    episode, messages = await _conversation(ledger, incident, scope)
    sections = {
        "Impact": [TO_WRITE],
        "What was seen": list(_seen(incident)),
        "Timeline (UTC)": [_timeline(_entries(incident, episode, messages))],
        "What was tried": list(map(_attempt, incident.attempts)),
        "Cause": list(_cause(incident)),
        "Lesson": [_text(incident.lesson)],
        "Prevention": list(_prevention(incident)),
    }
    parts = [f"# Postmortem: {_text(incident.title)}", _facts(incident)]
    for heading, paragraphs in sections.items():
        parts += [f"## {heading}", *(list(filter(None, paragraphs)) or [TO_WRITE])]
    return "\n\n".join(parts) + "\n"


async def _conversation(
    ledger: Ledger, incident: Incident, scope: Scope
) -> tuple[Episode | None, list[Message]]:
    """A taught incident starts when its episode opened."""
    if not incident.started_at:
        return None, []
    start, slack = incident.started_at, timedelta(seconds=1)
    async with ledger.read() as tx:
        for episode in await tx.episodes.opened(start - slack, start + slack, scope):
            if episode.incident == incident.id:
                return episode, await tx.messages.of(episode.id, scope)
    return None, []


def _text(plain: str) -> str:
    line = re.sub("`{2,}", "`", " ".join(plain.split()))
    return MARKUP.sub(lambda found: found[1] or f"\\{found[2]}", line)


def _code(plain: str, depth: int = 0) -> str:
    return indent("\n".join(plain.strip().splitlines()), " " * (4 + depth))


def _facts(incident: Incident) -> str:
    minutes = round(incident.duration / timedelta(minutes=1)) if incident.duration else None
    facts = {
        "Incident": incident.id,
        "Service": incident.service,
        "Environment": incident.environment,
        "Severity": incident.severity,
        "Duration": None if minutes is None else f"{max(1, minutes)} min",
        "Record": incident.link or incident.source,
    }
    return "\n".join(f"- **{name}:** {_text(value)}" for name, value in facts.items() if value)


def _seen(incident: Incident) -> Iterator[str]:
    yield _code(incident.alert)
    yield _text(incident.symptoms)
    if incident.indicators:
        yield f"Indicators: {_text(', '.join(incident.indicators))}"


def _entries(
    incident: Incident, episode: Episode | None, messages: Sequence[Message]
) -> Iterator[Entry]:
    if episode and (deploy := episode.deploy):
        yield deploy.at, f"Deploy of {_text(deploy.service)} ({deploy.outcome or 'announced'})."
    if episode:
        how = "Raised" if episode.requested_by else "Alert fired"
        yield episode.opened_at, f"{how}: {_text(episode.reading.title)}"
        yield from _said(episode, messages)
    elif incident.started_at:
        yield incident.started_at, "Began."
    if incident.resolved_at:
        yield incident.resolved_at, "Resolved."


def _said(episode: Episode, messages: Sequence[Message]) -> Iterator[Entry]:
    numbers: dict[str, int] = {}
    for message in messages:
        if message.by and message.text:
            number = numbers.setdefault(message.by, len(numbers) + 1)
            words = message.text[:LONGEST_ENTRY] + (" …" if message.text[LONGEST_ENTRY:] else "")
            yield time_of(message.ts), f"Responder {number}: {_text(words)}"
    for tried in episode.tried if episode.card_ts else ():
        if tried.objection:
            answer = ' It was answered with "Different this time".' if tried.dismissed_by else ""
            warned = _text(tried.objection.action).rstrip(".")
            yield time_of(tried.ts), f"Hotstove warned against: {warned}.{answer}"


def _timeline(entries: Iterable[Entry]) -> str:
    in_order = sorted(entries, key=lambda entry: entry[0])
    return "\n".join(f"- **{at.astimezone(UTC):%Y-%m-%d %H:%M}** {what}" for at, what in in_order)


def _attempt(attempt: Attempt) -> str:
    why = f" — {_text(attempt.why)}" if attempt.why else ""
    caveat = f" (**Caveat:** {_text(attempt.caveat)})" if attempt.caveat else ""
    command = f"\n\n{_code(attempt.command, 2)}" if attempt.command else ""
    outcome = attempt.outcome.replace("_", " ").capitalize()
    return f"- **{outcome}:** {_text(attempt.action)}{why}{caveat}{command}"


def _cause(incident: Incident) -> Iterator[str]:
    yield _text(incident.root_cause)
    if incident.trigger:
        yield f"**Trigger:** {_text(incident.trigger)}"
    yield "\n".join(f"{n}. {_text(link)}" for n, link in enumerate(incident.causal_chain, 1))
    if incident.wrong_diagnoses:
        yield f"**Wrongly suspected:** {_text('; '.join(incident.wrong_diagnoses))}"


def _prevention(incident: Incident) -> Iterator[str]:
    yield "\n".join(
        [f"- [{'x' if item.done else ' '}] {_text(item.text)}" for item in incident.action_items]
        + [f"- **Guardrail:** {_text(guardrail)}" for guardrail in incident.guardrails]
    )
    if incident.runbook:
        yield f"**Runbook:** {_text(incident.runbook)}"
