"""Whether the nearest incident is near enough to be called a precedent.

The bar rises with the best unrelated incident: the more there is in memory, and the vaguer the
alert, the better a match chance alone brings. All figures are in units of the recall score, and
`benchmarks/quality.py` shows the effect of a change.
"""

import math
from collections.abc import Sequence

from bot.triage.candidates import REPEATED, Candidate, look_alikes
from bot.triage.kinship import cosine, first_line, heading_of, term_set
from memory.keywords import searchable
from memory.query import Query
from memory.recall import Recall
from memory.records.incident import Incident
from memory.records.reading import Reading
from memory.synonyms import meanings

BAR = 0.26
BAR_PER_RUNNER_UP = 0.6
DEAD_HEAT = 0.03  # with an unrelated incident, it means that neither is the one
NEIGHBOUR = 0.14  # incidents of one service share their vocabulary, whatever went wrong
SAME_RULE = 0.8  # of that: so do those of one rule, but they more often share a cause too
DOCUMENT = 0.055  # a postmortem mentions much that wasn't its problem
KEYWORDS_ONLY = 0.04

LOWEST_RUNNER_UP = 0.33
HIGHEST_RUNNER_UP = 0.7  # above this it is a relative, not chance
FEW = 8  # causes; with fewer, the runner-up is estimated from the alert's number of terms
CHANCE_PER_DOUBLING = 0.105
CHANCE_OF_A_DOCUMENT = 0.15

SURE = 0.15  # above the bar
LIKELY = 0.04

TERSE = 12  # terms; in an alert this short, the service is much of what is said
BRIEF = 250  # characters; such a lesson tells of its problem and nothing else
WORDY = 550  # and such a one also of its service's business
MOSTLY = 0.6  # of the same alert again; the rest is its labels, such as the pod or the zone
RULE_NAME = 5  # words; a longer heading is an error message, which means the same anywhere


def clearance(
    leader: Candidate, ranked: Sequence[Candidate], recall: Recall, reading: Reading
) -> float | None:
    """How far the leader stands above the bar, or None if it is no precedent."""
    if leader.demoted or leader.contradicted:
        return None
    margin = _above_the_bar(leader, ranked, recall, reading)
    if _repeats(leader, recall.query, reading):
        return max(margin, LIKELY)
    return margin if margin >= 0 and _shares_enough(leader, recall.query, reading) else None


def _above_the_bar(
    leader: Candidate, ranked: Sequence[Candidate], recall: Recall, reading: Reading
) -> float:
    runner_up = _runner_up(leader, ranked, recall)
    bar = (
        BAR
        + BAR_PER_RUNNER_UP * runner_up
        + NEIGHBOUR * _neighbourliness(leader, recall.query, reading)
        + DOCUMENT * bool(leader.incident.text)
        + KEYWORDS_ONLY * (not recall.semantic)
    )
    bar = max(bar, runner_up + DEAD_HEAT)
    beaten = max((each.score for each in look_alikes(ranked)), default=0)
    if beaten <= leader.score:
        return leader.score - bar
    # Readings put it ahead of a look-alike, so it may rest on what they share, unless it is merely
    # the last one standing.
    is_chosen = leader.agreements or leader.incident.service in recall.query.services
    return beaten - bar if is_chosen else leader.score - beaten


def _runner_up(leader: Candidate, ranked: Sequence[Candidate], recall: Recall) -> float:
    """The best score that chance brought, or would bring if memory held more."""
    unrelated = (each.score for each in ranked if not each.alike and each.cause != leader.cause)
    best = max(next(unrelated, 0), LOWEST_RUNNER_UP)
    if len({each.cause for each in ranked}) < FEW:
        words = recall.query.weights
        is_foreign = sum(map(str.isascii, words)) < len(words) / 2
        if recall.semantic and is_foreign:
            return HIGHEST_RUNNER_UP  # to an English model, any two foreign texts are alike
        usual = CHANCE_PER_DOUBLING * math.log2(1 + len(words))
        best = max(best, usual + CHANCE_OF_A_DOCUMENT * bool(leader.incident.text))
    return min(best, HIGHEST_RUNNER_UP)


def _neighbourliness(leader: Candidate, query: Query, reading: Reading) -> float:
    """From 0 to 1: how much the two would have in common whatever had gone wrong."""
    incident = leader.incident
    if not query.has_detail and len(query.telling) <= TERSE:
        return 0
    if leader.alike:
        return SAME_RULE
    if query.has_detail and _shared(query, incident) <= query.heading:
        return 1
    if incident.service in query.services or (reading.host and reading.host in incident.alert):
        length = len(searchable(incident))
        return min(1, max(0, (length - BRIEF) / (WORDY - BRIEF)))
    return 0


def _repeats(leader: Candidate, query: Query, reading: Reading) -> bool:
    """The very alert that the incident began with, however few its words."""
    same_words = cosine(term_set(first_line(reading.text)), heading_of(leader.incident)) >= REPEATED
    same_detail = leader.alike and leader.covers >= MOSTLY
    return same_words and same_detail and not _is_elsewhere(leader, query, reading)


def _shares_enough(leader: Candidate, query: Query, reading: Reading) -> bool:
    shared = _shared(query, leader.incident)
    is_a_name = sum(map(str.isalnum, shared)) <= RULE_NAME and shared <= heading_of(leader.incident)
    if is_a_name and _is_elsewhere(leader, query, reading):
        return False  # only the rule's name is the same, and rules fire for many reasons
    return bool(shared)


def _shared(query: Query, incident: Incident) -> frozenset[str]:
    return query.telling.intersection(meanings(searchable(incident)))


def _is_elsewhere(leader: Candidate, query: Query, reading: Reading) -> bool:
    named = {name.casefold() for name in (*query.services, reading.service) if name}
    service = leader.incident.service
    return bool(leader.alike and service and named and service.casefold() not in named)
