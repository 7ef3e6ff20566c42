"""How an incident is named on a card, with the signs that set it apart."""

import re
from collections import defaultdict
from collections.abc import Sequence

from bot.reading import environment_class
from bot.text import shorten
from bot.triage.candidates import Candidate
from bot.triage.kinship import account_of, term_set
from bot.triage.signs import CLEAR_GAP, Signs, contrasts, read_signs, signs_of
from memory.query import Query
from memory.records.advice import Citation, Precedent
from memory.records.incident import Incident
from memory.records.reading import Reading

MOST_SIGNS = 3
LONGEST_SIGN = 100  # characters
LONGEST_CAUSE = 600
SHARED_CLAUSE = 0.9  # weight of the terms in common: more than one rare word

_CONJUNCTION = re.compile(r"^(?:and|or|so|then) ", re.IGNORECASE)  # left from the clause before


def cite(incident: Incident) -> Citation:
    return Citation(
        id=incident.id, title=incident.title, link=incident.link, at=incident.started_at
    )


def shown_cause(incident: Incident) -> str:
    return shorten(incident.root_cause, LONGEST_CAUSE)


def precedent_of(
    candidate: Candidate, twins: Sequence[Candidate], query: Query, reading: Reading
) -> Precedent:
    incident = candidate.incident
    return Precedent(
        **dict(cite(incident)),
        source=incident.source,
        service=incident.service,
        cause=shown_cause(incident),
        score=round(candidate.score, 3),
        signs=_signs(candidate, twins, query, reading),
        differences=tuple(
            f"{_brief(contrast.ours)} (then: {_brief(contrast.theirs)})"
            for contrast in candidate.contrasts[:MOST_SIGNS]
            if contrast.gap >= CLEAR_GAP
        ),
    )


def sign_between(incident: Incident, others: Sequence[Incident]) -> str | None:
    """What was seen in this incident and not in the others."""
    if not (others := [other for other in others if other is not incident]):
        return None
    ours, theirs = signs_of(incident), [signs_of(other) for other in others]
    if sign := _opposed_sign(ours, theirs) or _own_clause(ours, theirs):
        return _brief(sign)
    if environment_class(incident.environment) != environment_class(others[0].environment):
        return incident.environment
    return None


def _opposed_sign(ours: Signs, theirs: Sequence[Signs]) -> str | None:
    """The one that differs most from theirs. Each of them that shares it counts against it."""
    gaps: dict[str, float] = defaultdict(float)
    for signs in theirs:
        for contrast in contrasts(ours, signs):
            gaps[contrast.ours] += contrast.gap if contrast.gap >= CLEAR_GAP else -1
    clear = (sign for sign, gap in gaps.items() if gap >= CLEAR_GAP)
    return max(clear, key=gaps.__getitem__, default=None)


def _own_clause(ours: Signs, theirs: Sequence[Signs]) -> str | None:
    """The first clause whose terms are mostly in none of theirs."""
    elsewhere = {term for signs in theirs for said, _ in signs.stated for term in said}
    for said, clause in ours.stated:
        if len(said - elsewhere) > max(1, len(said) / 2):
            return clause
    return None


def _signs(
    candidate: Candidate, twins: Sequence[Candidate], query: Query, reading: Reading
) -> tuple[str, ...]:
    """The readings that chose it over its twins, or else the clause that it shares most of."""
    differing = {contrast.ours for contrast in candidate.contrasts if contrast.gap >= CLEAR_GAP}
    signs: list[str] = []
    for twin in sorted(twins, key=lambda twin: -twin.score):
        for contrast in twin.contrasts:
            is_new = not any(sign in contrast.ours for sign in (*signs, *differing))
            if contrast.gap >= CLEAR_GAP and is_new:
                signs.append(contrast.ours)
    signs = signs or _shared_clause(candidate.incident, query, reading)
    return tuple(_brief(sign) for sign in signs[:MOST_SIGNS])


def _shared_clause(incident: Incident, query: Query, reading: Reading) -> list[str]:
    shared = term_set(account_of(incident)) & query.telling
    if query.has_detail:
        shared -= query.heading
    weights = {
        clause: sum(query.weights[term] for term in said & shared)
        for said, clause in read_signs(reading.text).stated
    }
    best = sorted(weights, key=weights.__getitem__, reverse=True)[:1]
    return [clause for clause in best if weights[clause] >= SHARED_CLAUSE]


def _brief(sign: str) -> str:
    return shorten(_CONJUNCTION.sub("", sign), LONGEST_SIGN)
