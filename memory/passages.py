"""A record as the small pieces that Hindsight keeps, so that no two attempts share one."""

from collections.abc import Iterator
from itertools import islice

from memory.hindsight import Passage
from memory.records.incident import Attempt, Incident, Outcome
from memory.records.record import Record, Rule, Verdict, key_of
from memory.terms import prose

STORY = "story"  # the incident as a whole, which matches a reworded alert better than any part
STORY_WORDS = 170
WORDS = 110  # about what the embedding model was trained to read at once
MAX_CHARACTERS = 2500  # Hindsight would cut a passage in two at 3,000
MAX_PIECES = 40  # of one field; the keyword index still has all of a longer one

ENDINGS = {
    Outcome.WORKED: "It worked",
    Outcome.HELPED_BRIEFLY: "It helped only briefly",
    Outcome.FAILED: "It didn't help",
    Outcome.MADE_WORSE: "It made things worse",
}

Part = tuple[str, str, tuple[str, ...]]  # name, text, tags


def passages(record: Record) -> list[Passage]:
    key = key_of(record)
    return [
        Passage(key, name, piece, (name.partition("-")[0], *tags))
        for name, text, tags in _parts(record)
        for piece in _pieces(text, STORY_WORDS if name == STORY else WORDS)
    ]


def _parts(record: Record) -> Iterator[Part]:
    match record:
        case Incident(draft=False):
            yield from _incident_parts(record)
        case Rule():
            yield "rule", f"On-call rule: {record.text}", ()
        case Verdict():
            advice = f"The bot's advice from {', '.join(record.precedents) or 'no precedent'}"
            grade = record.grade.replace("_", " ")
            yield "advice", f"{advice} was graded {grade} on: {record.alert}", (record.grade,)


def _incident_parts(incident: Incident) -> Iterator[Part]:
    cause = _lines(incident.root_cause, incident.trigger)
    told = incident.text or _lines(incident.symptoms, cause, incident.alert)
    words = prose(_lines(incident.title, told)).split()
    yield STORY, " ".join(words[:STORY_WORDS]), ()
    yield "text", " ".join(words[STORY_WORDS:]), ()
    yield "cause", _lines(cause, incident.lesson), ()
    for attempt in incident.attempts:
        if not attempt.outdated:
            yield f"attempt-{attempt.number}", _told(attempt), (attempt.outcome,)
    if open_items := [item.text for item in incident.action_items if not item.done]:
        yield "todo", _lines("Open action items:", *open_items), ()


def _told(attempt: Attempt) -> str:
    return _lines(f"Tried: {attempt.action}.", f"{ENDINGS[attempt.outcome]}.", attempt.why)


def _lines(*texts: str | None) -> str:
    return "\n".join(filter(None, texts))


def _pieces(text: str, size: int) -> Iterator[str]:
    """Of `size` words, or fewer where a script puts no space between them."""
    words = text.split()
    runs = (" ".join(words[start : start + size]) for start in range(0, len(words), size))
    pieces = (
        run[start : start + MAX_CHARACTERS]
        for run in runs
        for start in range(0, len(run), MAX_CHARACTERS)
    )
    return (piece for piece in islice(pieces, MAX_PIECES) if any(map(str.isalnum, piece)))
