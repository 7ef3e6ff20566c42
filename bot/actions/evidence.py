"""The part of a responder's message that is logs or readings, and so counts as a symptom."""

import re

from bot.actions.clauses import Clause, read_line
from bot.actions.commands import is_command
from bot.actions.cues import any_of, is_past
from bot.actions.mood import Mood
from bot.actions.pastes import Origin, lines
from bot.actions.vocabulary import Vocabulary, vocabulary
from bot.text import sentences

_GUESS = any_of(
    r"maybe|perhaps|probably|possibly|likely|might|could be|must be|not sure",
    r"think|guess|bet|suspect|wonder\w*|reckon|hunch|theory|assum\w+|my money",
    r"(?:feels|smells|looks|sounds) like|if|should|would|will|eta",
)
_READING = re.compile(
    r"\w=\S"
    r"|\d ?(?:%|[kmgt]i?b\b|ms\b|[rq]ps\b|/s\b)"  # a number with its unit
    r"|\b[45](?:\d\d|xx)s?\b"  # an HTTP status
    r"|\b(?:is|are|at|to|shows?|reads?|says|now|hit|has|have|seeing|still)\b:? (?:\w+ )?"
    r"[~<>]?(?:\d(?!\d?:\d\d)|zero\b)"  # "is about 40", but no time of day
    r"|\w(?:Exception|Error)\b|\b(?:OOMKilled|CrashLoopBackOff|NotReady|E[A-Z]{5,})\b"
    r"|\b(?:seeing|getting|shows?|says|logs?|logging|full of|errors?|throw\w+)\b"
    r".{0,20}[\"“']\w"  # a quoted message
)
# These verbs of looking tell what was seen, where "checking" only says that someone will look.
_SIGHTING = re.compile(r"seeing|getting|found|logs? |shows?|status", re.IGNORECASE)
_ABOUT_PEOPLE = any_of(r"i|me|update|call|meeting|bridge|tickets?")


def evidence_in(text: str) -> str | None:
    """Guesses, proposals, questions, commands and talk of earlier incidents are left out."""
    known = vocabulary()
    found: list[str] = []
    for line, origin in lines(text):
        if origin is Origin.WRITTEN:
            found += filter(None, (_readings_in(part, known) for part in sentences(line)))
        elif origin is Origin.PASTED and not is_command(line.lstrip("$ "), known):
            found.append(line.rstrip())
    return "\n".join(found) or None


def _readings_in(sentence: str, known: Vocabulary) -> str:
    if is_past(sentence):
        return ""
    readings = filter(_is_a_reading, read_line(sentence, known))
    return ", ".join(clause.text.strip() for clause in readings)


def _is_a_reading(clause: Clause) -> bool:
    text = clause.text.strip()
    is_acting = clause.commands or clause.mood in (Mood.PROPOSED, Mood.DONE)
    is_looking = clause.mood is Mood.LOOKING and not _SIGHTING.match(clause.action)
    is_refusing = clause.mood is Mood.REFUSED and clause.action != text
    is_talk = text.endswith("?") or _GUESS.search(text) or _ABOUT_PEOPLE.search(text)
    return bool(_READING.search(text)) and not (is_acting or is_looking or is_refusing or is_talk)
