"""Fuses what Hindsight and the keyword index found into one score for each incident.

The score is absolute, not a rank: about 0.35 for the nearest of some unrelated incidents, 0.6 for
one told in other words, and 0.9 for the same alert again.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from memory.hindsight import Hit
from memory.library import Library
from memory.passages import STORY
from memory.query import Query
from memory.records.audience import Scope
from memory.records.incident import Incident
from memory.records.record import Verdict, record_key
from memory.scale import Scale

# Fitted to put the right incident first; `benchmarks/quality.py` shows the effect of a change.
STORY_WEIGHT = 0.43  # similarity to the incident as a whole
PASSAGE_WEIGHT = 0.31  # and to its nearest passage
KEYWORD_WEIGHT = 0.26
# Where Hindsight can't say, similarity is guessed from the keyword score, by this line.
GUESS_SLOPE = 0.52
GUESS_INTERCEPT = -0.11
# The longer a document, the more of any alert it matches by chance.
PAGE_CHARACTERS = 2000
COST_PER_DOUBLING = 0.015

_INCIDENT = record_key(Incident, "")


@dataclass(frozen=True, slots=True)
class Match:
    incident: Incident
    score: float


@dataclass(frozen=True)
class View:
    """The part of the library that one request may draw on."""

    library: Library
    scope: Scope
    exclude: Collection[str] = ()
    before: datetime | None = None

    def incident(self, id: str) -> Incident | None:
        incident = self.library.get(Incident, id, self.scope)
        return incident if incident and self._shows(incident) else None

    def incidents(self) -> Iterator[Incident]:
        yield from filter(self._shows, self.library.all(Incident, self.scope))

    def verdicts(self) -> list[Verdict]:
        return [each for each in self.library.all(Verdict, self.scope) if self._is_past(each.at)]

    def _shows(self, incident: Incident) -> bool:
        is_hidden = incident.draft or incident.id in self.exclude
        return not is_hidden and self._is_past(incident.started_at)

    def _is_past(self, moment: datetime | None) -> bool:
        return not self.before or bool(moment and moment < self.before)


@dataclass(frozen=True)
class Recall:
    view: View
    query: Query  # its weights include each term's rarity
    matches: tuple[Match, ...]  # nearest first
    semantic: bool  # False when Hindsight didn't answer


@dataclass(frozen=True)
class Similarities:
    """Hindsight's answer, by incident id."""

    story: Mapping[str, float]
    nearest: Mapping[str, float]
    ceiling: float  # no passage that it left out is nearer than this


def match_of(incident: Incident, score: float) -> Match:
    pages = max(1, len(incident.text) / PAGE_CHARACTERS)
    return Match(incident, score - COST_PER_DOUBLING * math.log2(pages))


def similarities(answers: Iterable[list[Hit]], scale: Scale) -> Similarities:
    story: dict[str, float] = {}
    nearest: dict[str, float] = {}
    ceiling = 0.0
    for hits in filter(None, answers):
        ceiling = max(ceiling, scale.similarity(hits[-1].score))
        for hit in hits:
            if (key := hit.key).startswith(_INCIDENT):
                id, similarity = key.removeprefix(_INCIDENT), scale.similarity(hit.score)
                nearest.setdefault(id, similarity)
                if hit.part == STORY:
                    story.setdefault(id, similarity)
    return Similarities(story, nearest, ceiling)


def fuse(
    keywords: Mapping[str, float], semantic: Similarities | None, pending: Collection[str]
) -> dict[str, float]:
    """`pending` holds the keys of records whose latest revision Hindsight doesn't have yet."""
    scores = {}
    for id in keywords.keys() | (semantic.nearest if semantic else ()):
        keyword = keywords.get(id, 0)
        story = nearest = guess = min(1, max(0, GUESS_SLOPE * keyword + GUESS_INTERCEPT))
        if semantic and _INCIDENT + id in pending:
            story = max(guess, semantic.story.get(id, 0))
            nearest = max(guess, semantic.nearest.get(id, 0))
        elif semantic and semantic.nearest:  # an empty answer means a bank that is being refilled
            nearest = semantic.nearest.get(id, min(guess, semantic.ceiling))
            story = semantic.story.get(id, min(nearest, semantic.ceiling))
        scores[id] = STORY_WEIGHT * story + PASSAGE_WEIGHT * nearest + KEYWORD_WEIGHT * keyword
    return scores
