"""One incident, whole."""

from collections.abc import Iterable, Iterator

from handlers import phrases
from handlers.slack.advice import MARKS
from handlers.slack.blocks import Block, context, section
from handlers.slack.markup import code, link, text
from memory.records.incident import Attempt, Incident

LONG = 2500  # leaves room in a section for the label


def incident_blocks(incident: Incident, attempts: Iterable[Block] = ()) -> Iterator[Block]:
    """`attempts` stands in for the plain list of them."""
    yield section(f"*{link(incident.link, incident.id)}: {text(incident.title)}*")
    when = phrases.day(incident.started_at) if incident.started_at else None
    took = f"took {phrases.span(incident.duration)}" if incident.duration else None
    facts = [when, incident.service, incident.environment, incident.severity, took]
    if any(facts):
        yield context(*(text(fact, 80) for fact in facts if fact))
    if incident.alert:
        yield section(code(incident.alert, LONG))
    yield from _labelled(phrases.told(incident))
    yield from attempts or map(attempt_block, incident.attempts)
    yield from _labelled(phrases.learned(incident))


def _labelled(texts: dict[str, str | None]) -> list[Block]:
    return [section(f"*{label}:* {text(words, LONG)}") for label, words in texts.items() if words]


def attempt_block(attempt: Attempt) -> Block:
    outcome = phrases.OUTCOMES[attempt.outcome] + (", now outdated" if attempt.outdated else "")
    why = f" — {text(attempt.why, 400)}" if attempt.why else ""
    unconfirmed = attempt.quote and not attempt.recorded_by
    source = "thread" if attempt.tried_by else "postmortem"
    return section(
        f"{MARKS[attempt.outcome]} *{outcome}:* {text(attempt.action)}{why}",
        f":warning: {text(attempt.caveat, 400)}" if attempt.caveat else None,
        f"Read from the {source}: “{text(attempt.quote or '', 500)}”" if unconfirmed else None,
        code(attempt.command, LONG) if attempt.command else None,
    )
