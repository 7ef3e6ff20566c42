"""The on-call rules and the runbook that apply to an alert."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from bot.proposals import forbidding
from bot.triage.trials import Recommendations
from memory.query import VAGUE
from memory.records.advice import Citation, Item
from memory.records.incident import Incident, Outcome
from memory.records.reading import Reading
from memory.records.record import Rule, Runbook
from memory.terms import terms

MOST_RULES = 3
SHARED_TERMS = 2  # between a rule and an alert, when the rule names no service


def rules_for(
    reading: Reading, applying: Sequence[Incident], rules: Iterable[Rule]
) -> tuple[str, ...]:
    alert = _words(reading.text)
    services = {name for name in (reading.service, *(i.service for i in applying[:1])) if name}
    fitting = {}
    for rule in rules:
        words = _words(rule.text)
        shared = len((words & alert) - VAGUE)
        if rule.service:
            is_named = rule.service in services or _is_in(rule.service, alert)
        else:
            is_named = any(_is_in(service, words) for service in services)
        if is_named or (not rule.service and shared >= SHARED_TERMS):
            fitting[rule.text] = (is_named, shared)
    return tuple(sorted(fitting, key=fitting.__getitem__, reverse=True)[:MOST_RULES])


def obeying(
    recommended: Recommendations, rules: Sequence[Rule], service: str | None
) -> Recommendations:
    """A step that a rule forbids moves to "Don't do this", however well it once worked."""
    if not rules:
        return recommended
    banned = {
        item: _banned(item, rule)
        for item in (*recommended.steps, *recommended.depends)
        if (rule := forbidding(item.action, rules, service))
    }
    return Recommendations(
        dont=(*banned.values(), *recommended.dont),
        steps=tuple(item for item in recommended.steps if item not in banned),
        depends=tuple(item for item in recommended.depends if item not in banned),
    )


def _banned(item: Item, rule: Rule) -> Item:
    worked = tuple(proof for proof in item.proofs if proof.outcome is Outcome.WORKED)
    failed = tuple(proof for proof in item.proofs if proof not in worked)
    return item.model_copy(
        update={"rule": rule.text, "proofs": failed, "counter": worked, "check": None}
    )


def runbook_for(
    reading: Reading, applying: Sequence[Incident], runbooks: Iterable[Runbook]
) -> Citation | None:
    """The one that a precedent was resolved with, or else the one written for this alert."""
    for incident in applying:
        if runbook := incident.runbook:
            link = runbook if runbook.startswith(("http://", "https://")) else None
            return Citation(id=incident.id, title=runbook, link=link)
    heading = _squeezed(reading.name or reading.text.partition("\n")[0])
    fitting = [
        (len(name), runbook)
        for runbook in runbooks
        for name in map(_squeezed, runbook.alerts or [runbook.title])
        if name.strip() and name in heading
    ]
    if not fitting:
        return None
    _, best = max(fitting, key=lambda pair: pair[0])
    return Citation(id=best.id, title=best.title, link=best.link)


def _is_in(name: str, words: frozenset[str]) -> bool:
    return bool(_words(name)) and _words(name) <= words


def _words(text: str) -> frozenset[str]:
    return frozenset(terms(text))


@lru_cache(maxsize=4096)
def _squeezed(name: str) -> str:
    """`KubePodCrashLooping` and "Kube pod crash looping" are one name."""
    return f" {' '.join(terms(name))} "
