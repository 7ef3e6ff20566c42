"""The part of a responder's message that is logs or readings, and so counts as a symptom."""

import re

from bot.actions.commands import is_command
from bot.actions.cues import is_past
from bot.actions.mood import Mood
from bot.actions.pastes import Origin, lines
from bot.actions.speech import read_line
from bot.actions.vocabulary import Vocabulary, vocabulary

_SENTENCE = re.compile(r"(?<=[.!?])\s+")
_GUESS = re.compile(
    r"\b(?:maybe|perhaps|probably|possibly|likely|might|could be|must be|think|guess|bet|suspect|"
    r"wonder\w*|reckon|hunch|theory|assum\w+|my money|(?:feels|smells|looks|sounds) like|not sure|"
    r"if|should|would|will|eta)\b|\?$",
    re.IGNORECASE,
)
_READING = re.compile(
    r"\w=\S|\d ?(?:%|[kmgt]i?b\b|ms\b|[rq]ps\b|/s\b)|\b[45](?:\d\d|xx)s?\b"
    r"|\b(?:is|are|at|to|shows?|reads?|says|now|hit|has|have|seeing|still)\b:? (?:\w+ )?"
    r"[~<>]?(?:\d(?!\d?:\d\d)|zero\b)"
    r"|\w(?:Exception|Error)\b|\b(?:OOMKilled|CrashLoopBackOff|NotReady|E[A-Z]{5,})\b"
    r"|\b(?:seeing|getting|shows?|says|logs?|logging|full of|errors?|throw\w+)\b.{0,20}[\"“']\w"
)
_SIGHTING = re.compile(r"seeing|getting|found|logs? |shows?|status", re.IGNORECASE)
_ABOUT_PEOPLE = re.compile(r"\b(?:i|i'm|i'll|me|update|call|meeting|bridge|ticket|tickets)\b", re.I)


def evidence_in(text: str) -> str | None:
    """Guesses, proposals, questions, commands and talk of earlier incidents are left out."""
    known = vocabulary()
    found: list[str] = []
    for line, origin in lines(text):
        if origin is Origin.WRITTEN:
            found += filter(None, (_readings(part, known) for part in _SENTENCE.split(line)))
        elif origin is Origin.PASTED and not is_command(line.lstrip("$ "), known):
            found.append(line.rstrip())
    return "\n".join(found) or None


def _readings(sentence: str, known: Vocabulary) -> str:
    if is_past(sentence):
        return ""
    readings = []
    for clause in read_line(sentence, known):
        is_acting = clause.commands or clause.mood in (Mood.PROPOSED, Mood.DONE)
        is_looking = clause.mood is Mood.LOOKING and not _SIGHTING.match(clause.action)
        is_refusing = clause.mood is Mood.REFUSED and clause.action != clause.text.strip()
        is_talk = _GUESS.search(clause.text) or _ABOUT_PEOPLE.search(clause.text)
        if _READING.search(clause.text) and not (is_acting or is_looking or is_talk or is_refusing):
            readings.append(clause.text.strip())
    return ", ".join(readings)
