"""Which messages are about the same problem."""

from collections.abc import Sequence

from bot.reading.environments import SPELLINGS
from bot.reading.reader import CHATTER
from bot.reading.words import TROUBLE
from bot.text import words_of
from memory.records.reading import Kind, Reading, State

UNLABELLED = ""
# How much of the shorter name a reworded recovery has to share with its alert.
SHARED_WORDS = 0.6


def best_match(reading: Reading, candidates: Sequence[Reading]) -> int | None:
    """The index of the live problem that a message belongs to. Candidates come newest last.

    A firing alert joins only its own rule. A recovery is often worded differently, so give it
    every live problem of the channel.
    """
    ranked = [
        (likeness, len(set(reading.scope) & set(candidate.scope)), index)
        for index, candidate in enumerate(candidates)
        if (likeness := _likeness(reading, candidate)) and not _differ(reading, candidate)
    ]
    return max(ranked)[-1] if ranked else None


def inherit(reading: Reading, parent: Reading) -> Reading:
    """Completes an edit, or a bot's thread reply, from the message that it belongs to."""
    if reading.kind is Kind.CHATTER:
        return reading
    if reading.kind is not parent.kind:
        return reading if reading.name or reading.kind is Kind.DEPLOY else CHATTER
    news = {"state": reading.state, "outcome": reading.outcome}
    graded = {"severity": reading.severity, "urgency": reading.urgency} if reading.severity else {}
    retold = {"text": reading.text} if reading.rule == parent.rule else {}
    placed = {"host": reading.host, "scope": reading.scope} if reading.host else {}
    return parent.model_copy(update=news | graded | retold | placed)


def _likeness(reading: Reading, candidate: Reading) -> float:
    same_link = bool(reading.reference) and reading.reference == candidate.reference
    if reading.rule == candidate.rule:
        return 3 + same_link
    if reading.state is State.FIRING or reading.sender != candidate.sender:
        return 0
    # Unrelated alerts may link to one dashboard, so a link alone settles only a nameless message.
    if same_link and (not reading.name or set(reading.rule.split()) & set(candidate.rule.split())):
        return 2
    return _shared_wording(reading.rule, candidate.rule)


def _shared_wording(rule: str, other: str) -> float:
    ours, theirs = (set(TROUBLE.sub("", text).split()) for text in (rule, other))
    shared = len(ours & theirs)
    # "kafka lag orders" and "kafka lag billing" are one template, filled in for two problems.
    is_other_filling = len(ours) == len(theirs) != shared
    if not shared or is_other_filling or shared < SHARED_WORDS * min(len(ours), len(theirs)):
        return 0
    return shared / len(ours | theirs)


def _differ(reading: Reading, other: Reading) -> bool:
    """Only what both messages state can set them apart: a grown group states less."""
    if _both_differ(reading.service, other.service):
        return True
    if _both_differ(reading.environment, other.environment):
        return True
    ours, theirs = _scope(reading), _scope(other)
    keys = ours.keys() & theirs.keys()
    # One service's hosts, like its pods, are one problem. But to Nagios a service is a check.
    if reading.service and other.service and reading.service != reading.name:
        keys -= {"host"}
    return any(_values_differ(key, ours[key], theirs[key]) for key in keys)


def _both_differ(name: str | None, other: str | None) -> bool:
    return bool(name and other and _spelling(name) != _spelling(other))


def _spelling(name: str) -> str:
    return "".join(SPELLINGS.get(word, word) for word in words_of(name))


def _scope(reading: Reading) -> dict[str, set[str]]:
    scope: dict[str, set[str]] = {}
    for pair in reading.scope:
        key, _, value = pair.partition("=")
        scope.setdefault(key, set()).add(value)
    return scope


def _values_differ(key: str, ours: set[str], theirs: set[str]) -> bool:
    if key == UNLABELLED:
        return not (ours <= theirs or theirs <= ours)
    return ours.isdisjoint(theirs)
