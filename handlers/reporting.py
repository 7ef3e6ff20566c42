"""The scorecard and the digest in plain words, which Slack and the terminal share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, timedelta, tzinfo
from itertools import dropwhile
from typing import TypeVar

from bot.reports.digest import Digest, Misstep, Noise, Recurrence, Top
from bot.reports.history import Period
from bot.reports.narrating import Source
from bot.reports.scorecard import Duration, Scorecard, Tally
from handlers.phrases import OUTCOMES, count, day_and_month, span, times
from memory.records.advice import Citation

T = TypeVar("T")

BAR = 10  # characters, to fit a phone
SOURCES = {
    Source.REFLECT: "Written by a model, through Hindsight's reflect",
    Source.DIRECT: "Written by a model from the ledger's facts, as reflect gave no answer",
    Source.MENTAL_MODEL: "Written by a model, as Hindsight's mental model, and may lag behind",
}
NO_ADVICE = "No advice yet. It is graded in Resolve & teach."
NOTHING_HAPPENED = "Nothing happened in this period, so no digest would be sent."
NO_PATTERN = "No paragraph on the pattern."


@dataclass(frozen=True)
class Entry:
    subject: str  # someone's own words
    note: str = ""
    incidents: Sequence[Citation] = ()


@dataclass(frozen=True)
class Topic:
    heading: str
    emoji: str
    entries: list[Entry]
    more: int


def dates(period: Period, zone: tzinfo = UTC) -> str:
    start, end = period.start.astimezone(zone), period.end.astimezone(zone)
    year = f" {start.year}" if start.year != end.year else ""
    return f"{day_and_month(start)}{year} – {day_and_month(end)} {end.year}"


def record(tally: Tally) -> str:
    if not tally.graded:
        return f"{tally.ungraded} given, none graded yet" if tally.total else "no advice given"
    rest = {"partly": tally.partly, "wrong": tally.wrong, "ungraded": tally.ungraded}
    share = tally.right / tally.graded
    others = [f"{number} {name}" for name, number in rest.items() if number]
    return ", ".join([f"right {tally.right} of {tally.graded} graded ({share:.0%})", *others])


def measures(card: Scorecard) -> dict[str, str]:
    """By label. One that has nothing to be out of is left out."""
    guard = card.guard
    shown = {"Advice": record(card.advice) if card.advice.total else NO_ADVICE}
    if card.shadowed:
        shown["Shadow mode"] = f"had a precedent for {count(card.shadowed, 'episode')}"
    if guard.proposals:
        proposed = count(guard.proposals, "proposed action")
        dismissed = f", {guard.dismissed} answered “different this time”" if guard.dismissed else ""
        shown["Thread guard"] = f"objected to {guard.warnings} of {proposed}{dismissed}"
    if guard.diagnoses:
        diagnosed = count(guard.diagnoses, "diagnosed episode")
        shown["LLM guard"] = f"caught {count(guard.caught, 'known-bad step')} in {diagnosed}"
        shown["Tokens"] = f"{card.diagnosis_tokens:,} for {diagnosed}"
    if card.first.incidents or card.repeat.incidents:
        took = f"{_took(card.first, 'first incident')}, {_took(card.repeat, 'repeat')}"
        shown["Median time to resolve"] = f"{took}, over the whole history"
    return shown


def _took(duration: Duration, noun: str) -> str:
    if duration.median_minutes is None:
        return f"no {noun}s"
    took = span(timedelta(minutes=duration.median_minutes))
    return f"{took} for {count(duration.incidents, noun)}"


def chart(card: Scorecard) -> str:
    """The share that was right in each part of the period, from the first that had advice."""
    rows = []
    for step in dropwhile(lambda step: not step.advice.total, card.trend):
        tally = step.advice
        filled = round(BAR * tally.right / tally.graded) if tally.graded else 0
        bar = "█" * filled + ("░" if tally.graded else "·") * (BAR - filled)
        start, end = day_and_month(step.period.start), day_and_month(step.period.end)
        rows.append(f"{start:>6} –{end:>7} {bar} {tally.right}/{tally.graded}")
    return "\n".join(rows)


def totals(digest: Digest) -> str:
    return f"{count(digest.episodes, 'episode')}, {count(digest.incidents, 'incident')} recorded"


def record_against_last(digest: Digest) -> str:
    return f"{record(digest.advice)}. The period before: {record(digest.advice_before)}."


def topics(digest: Digest) -> Iterator[Topic]:
    """Those that have something to say."""
    yield from _topic("Came back", ":repeat:", digest.recurred, _recurrence)
    yield from _topic("Backfired", ":no_entry:", digest.backfired, _misstep)
    yield from _topic("Tried despite a warning", ":warning:", digest.despite_warning, _misstep)
    yield from _topic(
        "Action items still open when their incident came back",
        ":clipboard:",
        digest.debts,
        lambda debt: Entry(debt.text, incidents=[debt.incident]),
    )
    yield from _topic("Noisiest alerts", ":bell:", digest.noisiest, _noise)


def _topic(heading: str, emoji: str, top: Top[T], word: Callable[[T], Entry]) -> Iterator[Topic]:
    if top.total:
        yield Topic(heading, emoji, list(map(word, top.shown)), top.total - len(top.shown))


def _recurrence(each: Recurrence) -> Entry:
    earlier = f", {each.on_record} incidents in all" if each.on_record > len(each.incidents) else ""
    where = f" on {each.service}" if each.service and each.service not in each.title else ""
    return Entry(each.title + where, f"back {times(each.times)}{earlier}", each.incidents)


def _misstep(each: Misstep) -> Entry:
    return Entry(each.action, OUTCOMES[each.outcome].lower(), [each.incident])


def _noise(each: Noise) -> Entry:
    harmless = f", {each.harmless} of them false or self-cleared" if each.harmless else ""
    note = f"fired {times(each.fired)} in {count(each.episodes, 'episode')}{harmless}"
    return Entry(each.title, note)
