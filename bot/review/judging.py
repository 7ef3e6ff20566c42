"""Whether what one hunk shares with one incident is enough to block."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from math import log1p, sqrt

from bot.actions.vocabulary import vocabulary
from bot.review.diffs import diff_moves
from bot.review.hunks import Hunk
from bot.review.mechanism import Mechanism, Subjects, by_subject, mechanism_of, told_cause
from bot.review.prose import description_moves
from bot.review.relations import Overlap, Relation, relate
from bot.review.result import Finding
from bot.triage import cite
from memory.recall import Match
from memory.records.incident import Incident

WEIGHED = 6  # of the incidents that a hunk recalls
LEAST_EXTENT = 2  # any two texts share a word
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


class Certainty(IntEnum):
    UNPROVEN = 0
    LIKELY = 1
    PLAIN = 2


@dataclass(frozen=True)
class Suspect:
    hunk: Hunk
    incident: Incident
    overlap: Overlap
    certainty: Certainty
    strength: float  # how much the two have to do with each other, in whichever direction

    @property
    def blocks(self) -> bool:
        return self.certainty >= Certainty.LIKELY


def suspects_of(hunk: Hunk, matches: Sequence[Match]) -> list[Suspect]:
    known = vocabulary()
    moves = diff_moves(hunk, known) if hunk.is_diff else description_moves(hunk.lines, known)
    change = by_subject(moves)
    suspects = []
    for match in matches[:WEIGHED]:
        mechanism = mechanism_of(match.incident, known)
        overlap = relate(change, mechanism, known)
        chance = _chance(change, mechanism)
        extent = overlap.extent / chance
        odds = _harm(overlap, chance, hunk.is_diff) - _distance(match.score, matches[0].score)
        can_be_shown = overlap.signals and extent >= LEAST_EXTENT
        certainty = _certainty(odds) if can_be_shown else Certainty.UNPROVEN
        strength = match.score * (1 + extent)
        suspects.append(Suspect(hunk, match.incident, overlap, certainty, strength))
    return suspects


def _chance(change: Subjects, mechanism: Mechanism) -> float:
    """How many times as much as two ordinary texts these would share by chance."""
    return sqrt(max(1, len(change) / USUAL_HUNK) * max(1, len(mechanism.cause) / USUAL_CAUSE))


def _harm(overlap: Overlap, chance: float, is_diff: bool) -> float:
    """How far the change goes the way that hurt. Each further word adds less than the last."""

    def total(odds: Mapping[Relation, float]) -> float:
        return sum(each * log1p(overlap.weights[by] / chance) for by, each in odds.items())

    return total(BY_MENTION) + total(BY_DIRECTION) * (1 if is_diff else IN_PROSE)


def _distance(score: float, nearest: float) -> float:
    """The doubt that the change is about this incident at all."""
    return DISTANT * max(0, NEAR - score) + BEHIND * (nearest - score)


def _certainty(odds: float) -> Certainty:
    if odds >= PLAIN_ODDS:
        return Certainty.PLAIN
    return Certainty.LIKELY if odds >= LIKELY_ODDS else Certainty.UNPROVEN


def finding_of(suspect: Suspect) -> Finding:
    incident = suspect.incident
    return Finding(
        incident=cite(incident),
        cause=incident.root_cause or told_cause(incident),
        signals=suspect.overlap.signals,
        file=suspect.hunk.file,
        hunk=suspect.hunk.text,
        guardrails=incident.guardrails,
        lesson=incident.lesson,
        action_items=incident.action_items,
    )
