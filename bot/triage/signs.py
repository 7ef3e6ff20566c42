"""What tells look-alike incidents apart: measurements, states, and what was ruled out.

Neither keywords nor embeddings see a difference between `lock_waiters=0` and `lock_waiters=204`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

from bot.triage.measures import Measure, Name, gap_between, measures
from memory.records.incident import Incident
from memory.terms import terms

MAX_CHARACTERS = 6000

SLIGHT_GAP = 0.1  # below it, two readings agree
CLEAR_GAP = 0.6
DENIED = 0.7  # the gap when today's alert rules out what was reported then
UNSURE_DENIAL = 0.35  # and the reverse, which is less sure: a write-up says "not" of many things
DENIED_TERMS = 2  # after "no", enough to name a thing

# How far a clear gap shows that this is another problem. One number alone may only say how bad it
# is, and a word may be any label, such as the region.
REFUTES_NUMBER = 1
REFUTES_DENIAL = 1.5
REFUTES_NONE_OR_MANY = 10

_CLAUSE_END = re.compile(
    r"(\n|[;,.!?)](?=\s|$)|(?<=\s)[(|]|\s(?:but|yet|while|although|though)(?=\s))"
)
_ALL_WELL = re.compile(
    r"(?<!not )(?<!no )(?<![\dx%] )"  # "14x normal" is a complaint
    r"\b(?:healthy|normal|normally|fine|ok|okay|unaffected|green)\b"
    r"(?! ?[\d=])",  # and so is "612GB (normal 20GB)"
    re.IGNORECASE,
)
_NEGATION = re.compile(r"\b(?:no|not|never|without|nothing|zero)\b|n['’]t\b", re.IGNORECASE)
_ABSENT = re.compile(r"\b(?:absent|none)$", re.IGNORECASE)
_ZERO = re.compile(r"(?<!\S)[^\s=]+=0%?(?!\S)")


@dataclass(frozen=True, slots=True)
class Signs:
    measures: dict[Name, list[Measure]]
    stated: list[tuple[frozenset[str], str]]  # the terms that a clause affirms, and the clause
    denied: list[tuple[frozenset[str], str]]


@dataclass(frozen=True, slots=True)
class Contrast:
    """One sign, as two texts give it."""

    ours: str
    theirs: str
    gap: float  # 0 when they agree, 1 when they disagree, 2 when they are opposed
    refutes: float = 0
    respect: str | None = None  # in which they differ, if it is more than a matter of degree


def complaints(text: str) -> str:
    """The text less what it reports as healthy, which would recall the wrong incidents."""
    parts = _CLAUSE_END.split(text)
    return "".join(part for part in parts if not _ALL_WELL.search(part))


@lru_cache(maxsize=1024)
def read_signs(text: str) -> Signs:
    signs = Signs(defaultdict(list), [], [])
    for line in text[:MAX_CHARACTERS].splitlines():
        for name, measure in measures(line):
            signs.measures[name].append(measure)
        for clause in map(str.strip, _CLAUSE_END.split(line)[::2]):
            affirmed, ruled_out = _polarity(clause)
            if words := terms(affirmed):
                signs.stated.append((frozenset(words), clause))
            if words := _subject(ruled_out):
                signs.denied.append((frozenset(words), clause))
    return signs


def signs_of(incident: Incident) -> Signs:
    """An alert's first line says how bad it was, and the rest says why."""
    heading, _, detail = incident.alert.partition("\n")
    return read_signs(f"{detail or heading}\n{incident.symptoms}\n{incident.title}")


def with_cause(incident: Incident) -> Signs:
    """Its signs, and its cause as one more thing that today's alert may rule out."""
    signs = signs_of(incident)
    return replace(signs, stated=signs.stated + read_signs(incident.root_cause).stated)


def contrasts(ours: Signs, theirs: Signs) -> list[Contrast]:
    """The signs that both texts speak of, the most opposed first."""
    found: dict[str, Contrast] = {}
    for name, listed in ours.measures.items():
        for one, other in zip(listed, theirs.measures.get(name, ()), strict=False):
            found.setdefault(one.text, _contrast(one, other, name[1]))
    for denial, statement in _denials(ours, theirs):
        found.setdefault(denial, _denied(denial, statement))
    for denial, statement in _denials(theirs, ours):
        found.setdefault(statement, Contrast(statement, denial, UNSURE_DENIAL))
    return sorted(found.values(), key=lambda contrast: -contrast.gap)


def _contrast(one: Measure, other: Measure, kind: str) -> Contrast:
    gap = gap_between(one, other, kind)
    if gap < CLEAR_GAP:
        return Contrast(one.text, other.text, gap)
    if kind in ("state", "proportion"):
        return Contrast(one.text, other.text, gap, respect=kind)
    none_or_many = gap > 1 and not (one.value and other.value)
    refutes = REFUTES_NONE_OR_MANY if none_or_many else REFUTES_NUMBER * min(gap, 1)
    if kind == "share":
        return Contrast(one.text, other.text, gap, refutes, kind)
    return Contrast(one.text, other.text, gap, refutes, "magnitude" if gap > 1 else None)


def _denied(denial: str, statement: str) -> Contrast:
    """One word called healthy names a part, which a write-up mentions, at fault or not."""
    if _ALL_WELL.search(denial) and len(terms(_polarity(denial)[1])) < DENIED_TERMS:
        return Contrast(denial, statement, UNSURE_DENIAL)
    return Contrast(denial, statement, DENIED, REFUTES_DENIAL, "denial")


def _denials(denying: Signs, stating: Signs) -> Iterator[tuple[str, str]]:
    for words, denial in denying.denied:
        statement = next((clause for said, clause in stating.stated if words <= said), None)
        # A text that both says and denies a thing, or two that both deny it, contradict nothing.
        muddled = chain(denying.stated, stating.denied)
        if statement and not any(words <= said for said, _ in muddled):
            yield denial, statement


def _polarity(clause: str) -> tuple[str, str]:
    """What the clause affirms, and what it rules out."""
    for verdict in (_ALL_WELL, _ABSENT):
        if verdict.search(clause):
            return "", verdict.sub("", clause)
    affirmed, *negated = _NEGATION.split(clause, maxsplit=1)
    return _ZERO.sub("", affirmed), "".join(negated)


def _subject(ruled_out: str) -> list[str]:
    """The first terms, in whole words: half of `OutOfMemoryError` is another thing."""
    subject: list[str] = []
    for word in ruled_out.split():
        if len(subject) < DENIED_TERMS:
            subject += terms(word)
    return subject
