"""Whether the evidence for one hunk and one incident is enough to block."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from math import log1p, sqrt

from bot.actions.vocabulary import vocabulary
from bot.review.diffs import diff_moves
from bot.review.hunks import Hunk
from bot.review.mechanism import by_subject, cause_of, mechanism_of
from bot.review.prose import description_moves
from bot.review.relations import Evidence, Relation, weigh
from bot.review.result import Finding
from bot.triage import cite
from memory.recall import Match
from memory.records.incident import Incident

WEIGHED = 6  # of the incidents that a hunk recalls
LEAST_LIKENESS = 2  # any two texts share a word
# Longer texts share more words by chance. These are the subjects of an ordinary hunk and cause.
USUAL_HUNK, USUAL_CAUSE = 45, 70

# Log-odds that a change repeats an incident, fitted to model-labelled changes with a false block
# counted as three misses. `benchmarks/guards.py` shows the effect of other values.
BY_DIRECTION = {Relation.REPEATS: 3.4, Relation.OPPOSES: -5.0}
BY_MENTION = {Relation.BRINGS: 1.0, Relation.MENDS: -0.6}
IN_PROSE = 0.5  # of that: a diff shows which way it goes, and a description is easily misread
DISTANT, BEHIND = 7, 21  # for each unit of recall's score below NEAR, and below the best
NEAR = 0.6  # nearer still proves nothing, as a remedy is as near to an incident as its repeat
LIKELY_ODDS = 1
PLAIN_ODDS = 4


class Standing(IntEnum):
    UNPROVEN = 0
    LIKELY = 1
    PLAIN = 2


@dataclass(frozen=True)
class Suspect:
    hunk: Hunk
    incident: Incident
    evidence: Evidence
    standing: Standing
    strength: float  # how much the two have to do with each other, in whichever direction

    @property
    def blocks(self) -> bool:
        return self.standing >= Standing.LIKELY


def suspects_of(hunk: Hunk, matches: Sequence[Match]) -> list[Suspect]:
    known = vocabulary()
    moves = diff_moves(hunk, known) if hunk.is_diff else description_moves(hunk.lines, known)
    change = by_subject(moves)
    suspects = []
    for match in matches[:WEIGHED]:
        mechanism = mechanism_of(match.incident, known)
        evidence = weigh(change, mechanism, known)
        chance = sqrt(max(1, len(change) / USUAL_HUNK) * max(1, len(mechanism.cause) / USUAL_CAUSE))
        likeness = evidence.likeness / chance
        odds = _harm(evidence, chance, hunk.is_diff) - _distance(match.score, matches[0].score)
        can_be_shown = evidence.signals and likeness >= LEAST_LIKENESS
        standing = _standing(odds) if can_be_shown else Standing.UNPROVEN
        strength = match.score * (1 + likeness)
        suspects.append(Suspect(hunk, match.incident, evidence, standing, strength))
    return suspects


def _harm(evidence: Evidence, chance: float, is_diff: bool) -> float:
    """How far the change goes the way that hurt. Each further word adds less than the last."""

    def total(odds: Mapping[Relation, float]) -> float:
        return sum(each * log1p(evidence.weights[by] / chance) for by, each in odds.items())

    return total(BY_MENTION) + total(BY_DIRECTION) * (1 if is_diff else IN_PROSE)


def _distance(score: float, nearest: float) -> float:
    """The doubt that the change is about this incident at all."""
    return DISTANT * max(0, NEAR - score) + BEHIND * (nearest - score)


def _standing(odds: float) -> Standing:
    if odds >= PLAIN_ODDS:
        return Standing.PLAIN
    return Standing.LIKELY if odds >= LIKELY_ODDS else Standing.UNPROVEN


def finding_of(suspect: Suspect) -> Finding:
    incident = suspect.incident
    return Finding(
        incident=cite(incident),
        cause=incident.root_cause or cause_of(incident),
        signals=suspect.evidence.signals,
        file=suspect.hunk.file,
        hunk=suspect.hunk.text,
        guardrails=incident.guardrails,
        lesson=incident.lesson,
        action_items=incident.action_items,
    )
