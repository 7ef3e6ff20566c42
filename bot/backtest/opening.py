"""What was known when an incident began, without what was found out later."""

from bot.narrative.clauses import clauses
from bot.narrative.cues import CAUSAL, DIAGNOSIS, TRIGGERED
from bot.narrative.prose import LONGEST_SENTENCE
from bot.narrative.signs import GOOD
from bot.text import sentences
from memory.records.incident import Incident


def opening_of(incident: Incident) -> str:
    """Its alert. Symptoms are written afterwards, so they only stand in for a missing one."""
    if incident.alert.strip():
        return incident.alert
    later = [incident.root_cause, incident.trigger or "", incident.lesson]
    later += [attempt.quote or attempt.action for attempt in incident.attempts]
    said = (one for line in incident.symptoms.splitlines() for one in sentences(line))
    return " ".join(one for one in said if not _gives_away(one, later))


def _gives_away(sentence: str, later: list[str]) -> bool:
    if any(sentence.rstrip(".…") in text for text in later):
        return True
    if any(words.search(sentence) for words in (CAUSAL, DIAGNOSIS, TRIGGERED)):
        return True
    return any(c.step or c.sign in GOOD for c in clauses(sentence[:LONGEST_SENTENCE]))
