"""Whether two incidents are one problem that came back, or only look alike."""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache

from bot.actions import same_action, shares_action
from memory.records.incident import Incident, Outcome
from memory.synonyms import meanings

SAME_CAUSE = 0.4  # cosine between the terms of two causes
LONGEST_CAUSE = 1000  # characters


@lru_cache(maxsize=8192)
def term_set(text: str) -> frozenset[str]:
    return frozenset(meanings(text))


def cosine(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / (math.sqrt(len(one) * len(other)) or 1)


def first_line(text: str) -> str:
    return text.partition("\n")[0]


def heading_of(incident: Incident) -> frozenset[str]:
    return term_set(first_line(incident.alert) or incident.title)


def account_of(incident: Incident) -> str:
    """What was seen, and why it happened."""
    return "\n".join([incident.title, incident.alert, incident.symptoms, incident.root_cause])


def same_cause(one: Incident, other: Incident) -> bool:
    if one.root_cause and other.root_cause:
        return _read_alike(one.root_cause, other.root_cause)
    titles = cosine(term_set(one.title), term_set(other.title))
    return titles >= 2 * SAME_CAUSE and not _disagree(one, other)


def same_problem(one: Incident, other: Incident) -> bool:
    """The same cause, or causes that were told differently and yielded to the same fix."""
    return same_cause(one, other) or (_share_a_fix(one, other) and not _disagree(one, other))


def grouped(
    incidents: Iterable[Incident], same: Callable[[Incident, Incident], bool]
) -> list[list[Incident]]:
    groups: list[list[Incident]] = []
    for incident in incidents:
        if group := next((group for group in groups if same(group[0], incident)), None):
            group.append(incident)
        else:
            groups.append([incident])
    return groups


def newest_first(incidents: Iterable[Incident]) -> list[Incident]:
    return sorted(
        incidents, key=lambda each: -each.started_at.timestamp() if each.started_at else 0
    )


@lru_cache(maxsize=20_000)
def _read_alike(one: str, other: str) -> bool:
    return cosine(term_set(one[:LONGEST_CAUSE]), term_set(other[:LONGEST_CAUSE])) >= SAME_CAUSE


def _share_a_fix(one: Incident, other: Incident) -> bool:
    return any(
        same_action(ours, theirs, (one.service, other.service))
        for ours in one.attempts
        for theirs in other.attempts
        if ours.outcome is theirs.outcome is Outcome.WORKED
    )


def _disagree(one: Incident, other: Incident) -> bool:
    return any(
        shares_action(ours, theirs, (one.service, other.service))
        for ours in one.attempts
        for theirs in other.attempts
        if (ours.outcome is Outcome.WORKED) != (theirs.outcome is Outcome.WORKED)
    )
