"""Why?: the evidence behind a card, and how its alert was read."""

from collections.abc import Iterator

from handlers import phrases
from handlers.slack.advice import likeness
from handlers.slack.blocks import Block, context, divider, header, modal, section
from handlers.slack.lessons.incident import attempt_block
from handlers.slack.markup import code, text, titled
from memory.records.advice import Advice
from memory.records.episode import Episode
from memory.records.incident import Incident

SHOWN_ATTEMPTS = 6


def why_modal(episode: Episode, incidents: dict[str, Incident]) -> Block:
    """`incidents` are those of the shortlist that are still on record."""
    blocks = list(_evidence(episode.advice, incidents)) if episode.advice else []
    facts = phrases.reading_facts(episode.reading)
    blocks += [
        header("How the alert was read"),
        section(" · ".join(f"*{name}* {text(value, 120)}" for name, value in facts.items())),
        section(code(episode.symptoms.text)),
    ]
    return modal("Why?", blocks)


def _evidence(advice: Advice, incidents: dict[str, Incident]) -> Iterator[Block]:
    searched = "by meaning and by keyword" if advice.memory == "hindsight" else "by keyword only"
    yield section(f"*{phrases.BASES[advice.basis]}.* The history was searched {searched}.")
    if diagnosis := advice.diagnosis:
        reasons = [f"• {text(reason)}" for reason in diagnosis.reasons[:5]]
        yield section("*The model's reasons*", *reasons)
        yield context(text(diagnosis.model), phrases.count(diagnosis.tokens, "token"))
    nearest = {p.id: p for p in (*advice.precedents, *advice.shortlist, *advice.precedents)}
    for precedent in nearest.values():
        if incident := incidents.get(precedent.id):
            yield divider()
            use = "advice is drawn from it" if precedent.applies else "not used"
            yield section(f"*{titled(precedent, 150)}* · {use}", *likeness(precedent))
            if precedent.applies:
                yield from map(attempt_block, incident.attempts[:SHOWN_ATTEMPTS])
