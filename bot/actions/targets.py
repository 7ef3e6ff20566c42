"""Whether two steps are done to the same thing."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from bot.actions.objects import Role, Term, head_kinds, stems_in
from bot.actions.scene import Scene, family
from bot.actions.steps import Step
from bot.actions.vocabulary import NO_FIX, SCALE, Vocabulary
from bot.actions.words import common, phrase

# Responders handle these beside the fix: restarting a dashboard is not restarting the service.
BYSTANDERS = NO_FIX | {"monitoring"}


class Fit(IntEnum):
    CLASH = 0
    STRANGE = 1  # one names something that the alert and its precedents never mention
    OPEN = 2  # nothing tells them apart
    TOUCH = 3  # they have a word or a kind in common
    MATCH = 4


@dataclass(frozen=True, slots=True)
class Target:
    head: frozenset[str]  # its kinds
    kinds: frozenset[str]  # every kind that the step mentions
    stems: frozenset[str]  # every word of the step that isn't the failing service or a holder
    object: frozenset[str]  # the words of its object
    unknown: frozenset[str]  # those that are of no kind
    qualifiers: frozenset[str]  # those that say which one of its kind
    services: frozenset[str]  # other services that it names
    bystanders: frozenset[str]  # such kinds in its object: the *browser* cache
    value: frozenset[str]  # what it is set to, unless that is a number


@lru_cache(maxsize=2_000)  # each keeps its scene alive, and so a whole alert
def target_of(step: Step, scene: Scene, known: Vocabulary) -> Target:
    terms = [term for term in step.terms if not scene.owns(term)]
    objects = [term for term in terms if term.role is Role.OBJECT]
    telling = [term for term in terms if not term.kinds & known.holders]
    names_service = any(map(scene.owns, step.objects))
    head = head_kinds(objects if names_service and step.prose else terms, step.prose, known)
    # Once a command has named the service, its other words are only syntax.
    is_syntax = names_service and not step.prose
    unknown = (term.stem for term in objects if not term.kinds and not term.describes)
    families = (family(term.name) for term in objects if term.name)
    return Target(
        head=head,
        kinds=step.kinds,
        stems=stems_in(telling),
        object=stems_in(term for term in telling if term.role is Role.OBJECT),
        unknown=frozenset(() if is_syntax else unknown),
        qualifiers=frozenset(_qualifiers(objects, head, known) if step.prose else ()),
        services=frozenset(name for name in families if "-" in name),
        bystanders=_bystanders(terms, head, scene),
        value=frozenset(term.name or term.stem for term in terms if term.role is Role.DESTINATION),
    )


def _qualifiers(objects: list[Term], head: frozenset[str], known: Vocabulary) -> Iterator[str]:
    """They stand before the head noun, or in an identifier: the *read* timeout."""
    heads = (at for at, term in enumerate(objects) if term.kinds & head)
    end = max(heads, default=len(objects))
    for at, term in enumerate(objects):
        if (at < end or term.name) and not (term.describes or term.kinds & (head | known.holders)):
            yield term.stem


def _bystanders(terms: list[Term], head: frozenset[str], scene: Scene) -> frozenset[str]:
    """Monitoring that the alert speaks of may be what is failing."""
    modifiers = (
        term.kinds
        for term in terms
        if term.stem == "my" or (term.role is not Role.DETAIL and term.stem not in scene.stems)
    )
    return frozenset().union(*(kinds for kinds in (head, *modifiers) if kinds <= BYSTANDERS))


def fit(
    ours: Target, theirs: Target, usual: frozenset[str], scene: Scene, known: Vocabulary
) -> Fit:
    """`usual` are the kinds that go without saying for the operation."""
    if are_apart(ours, theirs, scene, known):
        return Fit.CLASH
    particular = [target for target in (ours, theirs) if target.head and not target.head & usual]
    if len(particular) == 2:
        return _of_two_kinds(ours, theirs, known)
    if particular:
        plain = theirs if particular[0] is ours else ours
        return _of_one_kind(particular[0], plain, bool(usual & known.holders), scene, known)
    return _of_no_kind(ours, theirs, bool(usual), scene)


def are_apart(ours: Target, theirs: Target, scene: Scene, known: Vocabulary) -> bool:
    """Whether one is plainly something else: another service, or a bystander."""
    return _is_apart(ours, theirs, scene, known) or _is_apart(theirs, ours, scene, known)


def _is_apart(one: Target, other: Target, scene: Scene, known: Vocabulary) -> bool:
    if one.bystanders - other.kinds:
        return True
    foreign = one.services - other.services - scene.names
    in_words = other.stems - set(phrase(" ".join(other.services)))
    is_workload = not one.head or one.head & known.usual[SCALE]
    return bool(foreign and is_workload and not common(phrase(" ".join(foreign)), in_words))


def _share_a_name(ours: Target, theirs: Target) -> bool:
    return bool(common(ours.unknown, theirs.stems) or common(theirs.unknown, ours.stems))


def _of_two_kinds(ours: Target, theirs: Target, known: Vocabulary) -> Fit:
    """Each step names a particular kind of target."""
    agreeing = [bool(ours.head & theirs.kinds), bool(theirs.head & ours.kinds)]
    if all(agreeing):
        are_qualified = ours.qualifiers and theirs.qualifiers
        are_the_same_one = common(ours.qualifiers, theirs.stems) or _share_a_name(ours, theirs)
        if are_the_same_one or not are_qualified:
            return Fit.MATCH
        # A read timeout is no lock timeout, but things go by many names.
        return Fit.STRANGE if ours.head & known.settings else Fit.TOUCH
    if ours.head & known.settings and theirs.head & known.settings:
        return Fit.TOUCH if any(agreeing) else Fit.CLASH
    if any(agreeing):
        return Fit.TOUCH
    if not _share_a_name(ours, theirs):
        return Fit.CLASH
    return Fit.STRANGE if (ours.head | theirs.head) & known.settings else Fit.TOUCH


def _of_one_kind(
    particular: Target, plain: Target, may_be_a_service: bool, scene: Scene, known: Vocabulary
) -> Fit:
    """One step names a particular kind of target, and the other none, or only the usual one."""
    is_setting = bool(particular.head & known.settings)
    if plain.head and not plain.head & known.holders:
        return Fit.TOUCH if plain.head & particular.kinds and not is_setting else Fit.CLASH
    if particular.head & plain.kinds and not plain.unknown:
        return Fit.MATCH
    if common(plain.unknown, particular.stems):
        return Fit.TOUCH if plain.head else Fit.MATCH
    if plain.head:
        is_failing = common(particular.object, scene.service_stems)
        return Fit.OPEN if is_failing and not is_setting else Fit.CLASH
    if plain.unknown:
        in_scene = common(plain.unknown, scene.stems)
        # An unknown word from the alert may be its name, unless it may just as well be a service's.
        return Fit.OPEN if in_scene and (is_setting or not may_be_a_service) else Fit.STRANGE
    in_alert = common(particular.object, (word.stem for word in scene.alert))
    return Fit.OPEN if in_alert and not is_setting else Fit.STRANGE


def _of_no_kind(ours: Target, theirs: Target, has_usual: bool, scene: Scene) -> Fit:
    """Neither step names a kind of target, beyond the usual one."""
    if _share_a_name(ours, theirs) or ours.value & theirs.value:
        return Fit.MATCH
    nameless = [target for target in (ours, theirs) if target.unknown and not target.head]
    if not nameless and not (ours.unknown and theirs.unknown):
        return Fit.MATCH if has_usual or not (ours.stems or theirs.stems) else Fit.OPEN
    if common(ours.stems, theirs.stems):
        return Fit.TOUCH
    in_scene = all(common(t.unknown, scene.stems) for t in (ours, theirs) if t.unknown)
    return Fit.OPEN if in_scene else Fit.STRANGE
