"""triage, similar and compare: advice on pasted text. They store nothing."""

from collections.abc import Iterator

from bot.asking import recall_text
from bot.diagnosis import compare
from bot.diagnosis.comparing import Comparison
from bot.episodes.advising import recall_for
from bot.reading import read_text
from bot.triage import triage
from handlers import phrases
from handlers.slack.advice import advice_blocks, degraded, headline, likeness
from handlers.slack.blocks import Block, Page, context, mrkdwn, section
from handlers.slack.commands.choosing import episodes_meant, which
from handlers.slack.commands.command import Command, Request
from handlers.slack.markup import ZERO_WIDTH, cite, text, titled, trim
from memory.records.advice import Advice, Item
from memory.records.incident import Incident

FIELD_CHARS = 2000  # of a column
SHOWN_STEPS = 5


async def show_triage(request: Request, words: str) -> Page:
    reading, advice = await recall_text(request.bot, words, request.scope)
    about = context(f"For *{text(reading.title, 150)}*")
    return Page(headline(advice), [about, *advice_blocks(advice)])


async def similar(request: Request, words: str) -> Page:
    bot, scope = request.bot, request.scope
    library = await bot.ledger.library()
    known = library.get(Incident, words, scope) or library.get(Incident, words.upper(), scope)
    if known:
        told = "\n".join([known.alert or known.title, known.symptoms or known.root_cause])
        reading = read_text(told, await bot.services(scope))
        advice = await triage(bot.memory, reading, scope, bot.now(), exclude=[known.id])
        return _nearest(request, known.id, advice)
    episodes = await episodes_meant(request, words)
    if words and [episode.id for episode in episodes] != [words]:
        reading, advice = await recall_text(bot, words, scope)
        return _nearest(request, reading.title, advice)
    if len(episodes) != 1:
        how = f"Or type {request.quote('similar')} and some symptoms, or an incident's id."
        return which(request, episodes, "similar", how)
    return _nearest(request, episodes[0].reading.title, await recall_for(bot, episodes[0], scope))


def _nearest(request: Request, subject: str, advice: Advice) -> Page:
    title = f"*Nearest to {text(subject, 120)}*"
    blocks = [section(title, None if advice.shortlist else "Nothing in the history is near it.")]
    blocks += degraded(advice)
    related = {precedent.id for precedent in advice.precedents}
    for near in (*advice.precedents, *(p for p in advice.shortlist if p.id not in related)):
        if near.id in related:
            how = "a precedent" if near.applies else "possibly related"
            lines = [f"*{titled(near)}* · {how}", *likeness(near)]
        else:
            lines = [f"{titled(near)} · not a match"]
        blocks.append(section(*lines, accessory=request.button("Show", f"show {near.id}")))
    return Page(title, blocks)


async def show_comparison(request: Request, words: str) -> Page:
    bot, scope = request.bot, request.scope
    reading, advice = await recall_text(bot, words, scope)
    library = await bot.ledger.library()
    comparison = await compare(bot.llm, library, reading, advice, scope, bot.now())
    about = context(f"For *{text(reading.title, 150)}*", text(comparison.note or ""))
    return Page("With and without memory", [about, *_side_by_side(comparison)])


def _side_by_side(comparison: Comparison) -> Iterator[Block]:
    """A phone stacks the columns, so each says which side it is."""
    advice, unaided = comparison.with_memory, comparison.without_memory
    if not unaided:
        yield from advice_blocks(advice)
        return
    cause = advice.likely_cause or (advice.diagnosis.text if advice.diagnosis else None)
    yield _columns(
        ["*Without memory*", _cause(unaided.diagnosis)],
        ["*With memory*", headline(advice), _cause(cause)],
    )
    yield _columns(
        _steps("*Without memory, it would try*", unaided.steps),
        _steps("*With memory, it would try*", advice.steps),
    )
    avoided = [f":no_entry: {text(item.action, 140)}{_source(item)}" for item in advice.dont]
    if avoided:
        yield _columns([], ["*With memory, it warns against*", *avoided[:SHOWN_STEPS]])
    yield from degraded(advice)
    yield context(f"Model: {text(unaided.model)}")


def _cause(words: str | None) -> str:
    return f"*Likely cause:* {text(words, 500)}" if words else ""


def _steps(heading: str, items: tuple[Item, ...]) -> list[str]:
    lines = []
    for number, item in enumerate(items[:SHOWN_STEPS], 1):
        mark = ":no_entry: *Known bad:* " if item.caught else ""
        lines.append(f"{number}. {mark}{text(item.action, 140)}{_source(item)}")
    return [heading, *lines] if lines else []


def _source(item: Item) -> str:
    if item.rule:
        return " _(against an on-call rule)_"
    if not item.proofs:
        return " _(a guess)_"
    proof = item.proofs[0]
    return f" _({phrases.OUTCOMES[proof.outcome].lower()} in {cite(proof.incident)})_"


def _columns(*columns: list[str]) -> Block:
    texts = ("\n".join(filter(None, lines)) or ZERO_WIDTH for lines in columns)
    return {"type": "section", "fields": [mrkdwn(trim(each, FIELD_CHARS)) for each in texts]}


TRIAGE = Command(
    "triage", "TEXT", "What history knows about an alert or a log.", show_triage, shareable=True
)
SIMILAR = Command(
    "similar",
    "[TEXT or ID]",
    "The nearest incidents, and how they differ.",
    similar,
    shareable=True,
)
COMPARE = Command(
    "compare",
    "TEXT",
    "The answer with and without memory, side by side.",
    show_comparison,
    shareable=True,
    costly=True,
)
