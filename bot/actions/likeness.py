"""How alike two steps are: in operation, in direction and in target."""

from dataclasses import replace
from enum import Enum, IntEnum, auto

from bot.actions.amounts import direction_of
from bot.actions.scene import Scene
from bot.actions.steps import Step
from bot.actions.targets import Fit, Target, fit, target_of
from bot.actions.vocabulary import LOWER, RAISE, SCALE, SET, vocabulary
from bot.actions.words import Word, common

# Wordings that the vocabulary can't place are one action when they share this much of the shorter.
SHARED_WORDING = 0.6
# With no present value to go by, an amount this near to a recorded one is a move the same way.
SIMILAR_AMOUNT = 2 / 3
SMALL_FLEET = 2  # scaling to no more than this is seldom scaling up


class Likeness(IntEnum):
    DIFFERENT = 0
    NEAR = 1  # the rules can't tell
    LIKELY = 2  # the same, given what is failing
    SAME = 3


class Affinity(Enum):
    """How two operations relate."""

    TELLING = auto()  # one operation, which says much by itself: fail over, vacuum
    BROAD = auto()  # one operation, which says little without its target: restart, raise
    KINDRED = auto()  # they come to the same on one target: kill and stop
    VAGUE = auto()  # one is unknown, or only says that something is set
    OTHER = auto()


_NO, _NEAR, _LIKELY, _SAME = Likeness
# By the fit of the targets:  clash, strange, open, touch, match
_LIKENESS = {
    Affinity.TELLING: (_NO, _NEAR, _LIKELY, _LIKELY, _SAME),
    Affinity.BROAD: (_NO, _NEAR, _LIKELY, _LIKELY, _SAME),
    Affinity.KINDRED: (_NO, _NEAR, _NEAR, _LIKELY, _SAME),
    Affinity.VAGUE: (_NO, _NO, _NO, _NEAR, _LIKELY),
    Affinity.OTHER: (_NO, _NO, _NO, _NO, _NO),
}


def compare(a: Step, b: Step, scene: Scene) -> Likeness:
    known = vocabulary()
    ours, theirs = target_of(a, scene, known), target_of(b, scene, known)
    one, other = operation_of(a, b, scene), operation_of(b, a, scene)
    if one is None or other is None:
        return _by_wording(a, b, ours, theirs, fit(ours, theirs, frozenset(), scene, known))
    affinity = affinity_of(a, b, scene)
    usual = known.usual[one] & known.usual[other]
    targets = fit(ours, theirs, usual, scene, known)
    likeness = _LIKENESS[affinity][targets]
    if lacks_direction(a, b, scene) or _set_other_things(one, other, ours, theirs):
        return min(likeness, Likeness.NEAR)
    if one != other:
        is_alike = frozenset((one, other)) in known.alike
        return likeness if is_alike else min(likeness, Likeness.LIKELY)
    if targets is Fit.STRANGE and _goes_without_saying(ours, theirs, affinity, usual):
        return Likeness.LIKELY
    return likeness


def lacks_direction(a: Step, b: Step, scene: Scene) -> bool:
    """Whether one moves an amount up or down, and nothing shows that the other does too."""
    operations = {operation_of(a, b, scene), operation_of(b, a, scene)}
    return bool(operations & {RAISE, LOWER} and operations & {SET, SCALE} and (a.after or b.after))


def _goes_without_saying(
    ours: Target, theirs: Target, affinity: Affinity, usual: frozenset[str]
) -> bool:
    """Whether one operation is enough, although one of the targets is unfamiliar."""
    if affinity is Affinity.TELLING:
        return max(len(ours.unknown), len(theirs.unknown)) <= 2  # a name, and not other talk
    is_bare = not (ours.stems or ours.head) or not (theirs.stems or theirs.head)
    return is_bare and not usual  # "kill it", where it could be nothing else


def affinity_of(a: Step, b: Step, scene: Scene) -> Affinity:
    known = vocabulary()
    one, other = operation_of(a, b, scene), operation_of(b, a, scene)
    if one is None or other is None:
        return Affinity.VAGUE
    if frozenset((one, other)) in known.opposites:
        return Affinity.OTHER
    ours, theirs = {one, a.literal or one}, {other, b.literal or other}
    if same := ours & theirs:
        return Affinity.BROAD if same & known.broad else Affinity.TELLING
    pairs = {frozenset((one, other)) for one in ours for other in theirs}
    if pairs & known.alike and not pairs & known.opposites:
        return Affinity.KINDRED
    return Affinity.VAGUE if (ours | theirs) & {SET, SCALE} else Affinity.OTHER


def _set_other_things(one: str, other: str, ours: Target, theirs: Target) -> bool:
    """To set something says nothing of itself, so the values or the words have to agree."""
    if {one, other} <= {SET, "reset", "skip"} and ours.value and theirs.value:
        return not common(ours.value, theirs.value)  # to the latest, or to the earliest
    for operation, setting, rest in ((one, ours, theirs), (other, theirs, ours)):
        if operation == SET and setting.value and not rest.value:
            return not common(setting.value, rest.stems)
    have_a_subject = common(ours.stems, theirs.stems) or ours.head & theirs.head
    return SET in (one, other) and not have_a_subject


def operation_of(step: Step, other: Step, scene: Scene) -> str | None:
    """A step that only gives a value goes the way that the alert, or else the other step, shows."""
    if step.operation not in (SET, SCALE) or not step.after:
        return step.operation
    if direction := direction_of(scene.amount_of(step, vocabulary()) or other.before, step.after):
        return direction
    if other.operation not in (RAISE, LOWER):
        return step.operation
    if other.after:
        is_similar = _goes_as_far(step.after, other.after, other.operation)
        return other.operation if is_similar else step.operation
    # With nothing to go by: in an incident, people raise far more often than they lower.
    is_large = (step.after.amount or 0) > SMALL_FLEET
    return RAISE if is_large and other.operation == RAISE else step.operation


def _goes_as_far(amount: Word, recorded: Word, direction: str) -> bool:
    slack = SIMILAR_AMOUNT if direction == RAISE else 1 / SIMILAR_AMOUNT
    nearly = replace(recorded, amount=(recorded.amount or 0) * slack)
    return direction_of(nearly, amount) in (direction, None)


def _by_wording(a: Step, b: Step, ours: Target, theirs: Target, targets: Fit) -> Likeness:
    """Where the vocabulary lacks a verb, steps compare by their words."""
    our_words, their_words = ours.stems | {a.verb} - {""}, theirs.stems | {b.verb} - {""}
    shared = len(common(our_words, their_words))
    they_say_ours, we_say_theirs = common([a.verb], their_words), common([b.verb], our_words)
    if shared and shared >= SHARED_WORDING * min(len(our_words), len(their_words)):
        if (they_say_ours and we_say_theirs) or our_words == their_words:
            return Likeness.SAME
        if shared > 2:
            return Likeness.LIKELY
    if targets is Fit.CLASH or not shared:
        return Likeness.DIFFERENT
    shares_unknown_verb = (they_say_ours and not a.operation) or (we_say_theirs and not b.operation)
    shares_verb_and_more = (they_say_ours or we_say_theirs) and shared > 1
    return Likeness.LIKELY if shares_unknown_verb or shares_verb_and_more else Likeness.NEAR
