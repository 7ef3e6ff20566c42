"""Everything on record against an action, whichever incidents the model picked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bot.actions import Proposal
from bot.actions.likeness import Likeness
from bot.actions.objects import head_kinds
from bot.actions.sameness import Action, likeness, readings
from bot.actions.scene import Scene, scene_of
from bot.actions.speech import refused_actions
from bot.actions.steps import Step
from bot.actions.vocabulary import vocabulary
from bot.triage import cite
from memory.library import Library
from memory.records.advice import Advice, Item, Proof
from memory.records.audience import Scope
from memory.records.incident import Incident, Outcome
from memory.records.reading import Reading
from memory.records.record import Rule


def shortlisted(library: Library, advice: Advice, scope: Scope) -> list[Incident]:
    ids = dict.fromkeys(precedent.id for precedent in (*advice.precedents, *advice.shortlist))
    return [incident for id in ids if (incident := library.get(Incident, id, scope))]


@dataclass(frozen=True)
class Hazards:
    forbidden: Sequence[Item]  # by an on-call rule
    failures: Sequence[Item]  # each failed attempt of each shortlisted incident
    scene: Scene

    @classmethod
    def of(cls, library: Library, reading: Reading, advice: Advice, scope: Scope) -> "Hazards":
        incidents = shortlisted(library, advice, scope)
        services = (reading.service, *(incident.service for incident in incidents))
        forbidden = [
            Item(action=ban.text, rule=rule.text)
            for rule in library.all(Rule, scope)
            if rule.service in (None, reading.service) or rule.text in advice.rules
            for ban in refused_actions(rule.text)
        ]
        failures = [item for incident in incidents for item in _failures(incident)]
        return cls(forbidden, failures, scene_of(services, reading.text))

    def repeated(
        self, actions: Iterable[Action], items: Iterable[Item], level: Likeness = Likeness.SAME
    ) -> list[Item]:
        """The items that any of these actions is at least so like."""
        actions = list(actions)
        return [
            item
            for item in items
            if any(
                likeness(action, wording, self.scene) >= level
                for action in actions
                for wording in wordings(item)
            )
        ]


def wordings(item: Item) -> list[Action]:
    return [Proposal(item.action, item.command), *(proof.action for proof in item.proofs)]


def refs(item: Item) -> set[str]:
    return {proof.ref for proof in item.proofs}


def comes_close(idea: str, item: Item) -> bool:
    """Whether it does the same to anything, or anything but the opposite to the same thing.

    Deleting, replacing or redeploying a pod all come to restarting it.
    """
    known = vocabulary()
    for ours in _steps([idea]):
        for theirs in _steps(wordings(item)):
            operations = frozenset((ours.operation, theirs.operation))
            same_target = _target(ours) & _target(theirs) and operations not in known.opposites
            if len(operations) == 1 or operations in known.alike or same_target:
                return True
    return False


def could_mean(mention: str, item: Item) -> bool:
    """Whether it names the item's operation and no target: "a restart"."""
    bare = {step.operation for step in _steps([mention]) if not step.terms}
    return any(step.operation in bare for step in _steps(wordings(item)))


def _steps(actions: Iterable[Action]) -> list[Step]:
    return [step for action in actions for steps in readings(action) for step in steps]


def _target(step: Step) -> frozenset[str]:
    known = vocabulary()
    kinds = head_kinds(step.terms, step.prose, known)
    usual = known.usual.get(step.operation or "", frozenset())
    names = {term.name for term in step.terms if term.name}
    return (kinds if kinds - usual else usual) | names


def _failures(incident: Incident) -> Iterator[Item]:
    for attempt in incident.attempts:
        if attempt.outcome is not Outcome.WORKED and not attempt.outdated:
            proof = Proof(
                ref=incident.ref(attempt),
                incident=cite(incident),
                action=attempt.action,
                outcome=attempt.outcome,
                why=attempt.why,
            )
            yield Item(action=attempt.action, command=attempt.command, proofs=(proof,), failed=1)
