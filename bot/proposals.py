"""The thread guard: whether a responder is about to repeat a mistake. Pure, and needs no LLM."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.actions import Proposal, proposed_actions
from bot.actions.cues import any_of
from bot.actions.likeness import Likeness
from bot.actions.repeats import repeats
from bot.actions.sameness import likeness, shared_words, stems_of
from bot.actions.scene import Scene, scene_of
from bot.actions.speech import assigned_actions, floated_actions, refused_actions, unclear_clauses
from bot.actions.words import common, phrase, words
from memory.records.advice import Advice, Item
from memory.records.incident import Outcome
from memory.records.reading import Reading
from memory.records.record import Rule

MOST_PROPOSALS = 50  # in one message; a pasted runbook has a few dozen
SHOWN_INSTEAD = 2

# Someone who reports how it ended needs no warning.
_OUTCOME = any_of(
    r"already|tried|still|did(?:n't| not| nothing)|made it worse",
    r"no (?:luck|change|effect|difference|joy|dice)|nothing changed|same (?:thing|error|result)",
)


@dataclass(frozen=True)
class Objection:
    proposal: Proposal
    item: Item  # from the card's "Don't do this", or made from an on-call rule
    instead: tuple[Item, ...]


def check(
    text: str, advice: Advice, reading: Reading, rules: Sequence[Rule] = ()
) -> Objection | None:
    return next(objections(text, advice, reading, rules), None)


def objections(
    text: str, advice: Advice, reading: Reading, rules: Sequence[Rule]
) -> Iterator[Objection]:
    scene, instead = _scene(advice, reading), advice.steps[:SHOWN_INSTEAD]
    hinted = [*floated_actions(text), *assigned_actions(text), *_in_recorded_words(text, advice)]
    for proposal in dict.fromkeys([*_open_proposals(text), *hinted[:MOST_PROPOSALS]]):
        item = _repeated(proposal, advice, scene, Likeness.LIKELY)
        rule = _rule_against(proposal, rules, reading.service)
        if rule:
            item = (item or Item(action=proposal.text)).model_copy(update={"rule": rule.text})
        if item:
            yield Objection(proposal, item, instead)


def doubtful(text: str, advice: Advice, reading: Reading) -> Item | None:
    """An item that the message may repeat, where the rules can't tell and an LLM might."""
    scene = _scene(advice, reading)
    near = (_repeated(p, advice, scene, Likeness.NEAR) for p in _open_proposals(text))
    return next(filter(None, near), None)


def forbidding(text: str, rules: Sequence[Rule], service: str | None = None) -> Rule | None:
    """The on-call rule that forbids an action in the text, while `service` is the one failing."""
    against = (_rule_against(proposal, rules, service) for proposal in _open_proposals(text))
    return next(filter(None, against), None)


def _open_proposals(text: str) -> list[Proposal]:
    proposals = proposed_actions(text)[:MOST_PROPOSALS]
    has_ended = any(proposal.done for proposal in proposals) and _OUTCOME.search(text)
    return [proposal for proposal in proposals if not (proposal.done and has_ended)]


def _in_recorded_words(text: str, advice: Advice) -> list[Proposal]:
    """Orders whose verb the vocabulary lacks, but which the team's own record opens with."""
    verbs = [verb for item in advice.dont for verb in phrase(item.action)[:1]]
    alike = (clause for clause in unclear_clauses(text) if common(phrase(clause.text)[:1], verbs))
    return [clause for clause in alike if not clause.text.split()[0].endswith("s")]  # no plurals


def _scene(advice: Advice, reading: Reading) -> Scene:
    precedents = [precedent for precedent in advice.precedents if precedent.applies]
    told = [f"{precedent.title} {precedent.cause}" for precedent in precedents]
    told += [f"{proof.action} {proof.why}" for item in advice.dont for proof in item.proofs]
    told += [item.command for item in advice.dont if item.command]
    services = (reading.service, *(precedent.service for precedent in precedents))
    return scene_of(services, reading.text, " ".join(told))


def _repeated(proposal: Proposal, advice: Advice, scene: Scene, least: Likeness) -> Item | None:
    """The known-bad item that fits the proposal best, unless an action that worked fits as well."""
    bad, allowed = _sides(advice)
    if not bad:
        return None
    items = [*allowed, *bad]  # of two that fit equally, the first wins
    fits = [_fit(proposal, item, items, scene) for item in items]
    best = fits.index(max(fits))
    return items[best] if best >= len(allowed) and fits[best][0] >= least else None


def _sides(advice: Advice) -> tuple[list[Item], list[Item]]:
    """What is bad today, and what isn't. "Depends" is bad if only its failure is the precedent."""
    applying = {precedent.id for precedent in advice.precedents if precedent.applies}
    bad, allowed = list(advice.dont), list(advice.steps)
    for item in advice.depends:
        failures = tuple(proof for proof in item.proofs if proof.outcome is not Outcome.WORKED)
        successes = tuple(proof for proof in item.proofs if proof.outcome is Outcome.WORKED)
        failed_here = failures and all(proof.incident.id in applying for proof in failures)
        worked_here = any(proof.incident.id in applying for proof in successes)
        if failed_here and not worked_here:
            bad.append(item.model_copy(update={"proofs": failures, "counter": successes}))
        else:
            allowed.append(item)
    return bad, allowed


def _fit(
    proposal: Proposal, item: Item, among: Sequence[Item], scene: Scene
) -> tuple[Likeness, float]:
    elsewhere = {stem for other in among if other is not item for stem in stems_of(other.action)}
    wordings = [Proposal(item.action, item.command), *(Proposal(p.action) for p in item.proofs)]
    return max(
        (repeats(proposal, wording, scene, elsewhere), shared_words(proposal, wording))
        for wording in wordings
    )


def _rule_against(proposal: Proposal, rules: Sequence[Rule], service: str | None) -> Rule | None:
    concerned = f"{proposal.text} {proposal.about} {service or ''}".lower()
    for rule in rules:
        if rule.service and not _names(concerned, rule.service):
            continue
        scene = scene_of((rule.service or service,))
        for ban in refused_actions(rule.text):
            names = {word.name for word in words(ban.text) if word.name and "-" in word.name}
            applies = all(name in concerned for name in names)
            if applies and likeness(proposal, ban, scene) >= Likeness.LIKELY:
                return rule
    return None


def _names(text: str, service: str) -> bool:
    """The service api is named by api-2, but not by mail-api or api-gateway."""
    whole = rf"(?<![\w-]){re.escape(service.lower())}(?!\w|-[a-z]+\b)"
    return re.search(whole, text) is not None
