"""Whether what was said beneath a card repeats one of the few actions on it.

Among so few, the target needs no proof. One operation needs only nothing against it, and an
operation that the words leave open needs a word of the record that no other action has.
"""

import re
from collections.abc import Set

from bot.actions.cues import any_of
from bot.actions.likeness import (
    Affinity,
    Likeness,
    affinity_of,
    compare,
    lacks_direction,
    operation_of,
)
from bot.actions.sameness import Action, step_pairs, text_of
from bot.actions.scene import Scene
from bot.actions.steps import Step
from bot.actions.targets import Target, are_apart, target_of
from bot.actions.vocabulary import LOWER, RAISE, SCALE, SET, Vocabulary, vocabulary
from bot.actions.words import common, phrase

# These are done to settings, and never to machines.
_TUNING = frozenset(phrase("raise lift widen loosen relax lengthen lower narrow tighten shorten"))
# To purge only one page is not to purge the whole cache.
_NARROW = re.compile(
    r"\b(?:only|a single|just (?:that|this|those|the|one))\b|^\w+ just ", re.IGNORECASE
)
_SWEEPING = any_of(r"all|every\w*|entire\w*|whole|global\w*")


def repeats(said: Action, recorded: Action, scene: Scene, elsewhere: Set[str]) -> Likeness:
    """`elsewhere` holds the stems of the card's other actions."""
    found = (_repeats(a, b, scene, elsewhere) for a, b in step_pairs(said, recorded))
    likeness = max(found, default=Likeness.DIFFERENT)
    is_narrower = _NARROW.search(text_of(said)) and _SWEEPING.search(text_of(recorded))
    return min(likeness, Likeness.NEAR) if is_narrower else likeness


def _repeats(said: Step, recorded: Step, scene: Scene, elsewhere: Set[str]) -> Likeness:
    known, proved = vocabulary(), compare(said, recorded, scene)
    ours, theirs = target_of(said, scene, known), target_of(recorded, scene, known)
    affinity = affinity_of(said, recorded, scene)
    is_unknown_command = said.operation is None and not said.prose  # it may only read
    if (
        proved is Likeness.SAME
        or affinity is Affinity.OTHER
        or is_unknown_command
        or lacks_direction(said, recorded, scene)
        or are_apart(ours, theirs, scene, known)
    ):
        return proved
    if affinity is Affinity.VAGUE or operation_of(said, recorded, scene) == SET:
        fits = bool(common(theirs.stems, ours.stems) - elsewhere) and not _clash(ours, theirs)
    else:
        fits = _could_be_its_target(said, recorded, scene, known)
    return Likeness.LIKELY if fits else min(proved, Likeness.NEAR)


def _could_be_its_target(said: Step, recorded: Step, scene: Scene, known: Vocabulary) -> bool:
    ours, theirs = target_of(said, scene, known), target_of(recorded, scene, known)
    one, other = operation_of(said, recorded, scene), operation_of(recorded, said, scene)
    usual = known.usual[one or ""] & known.usual[other or ""]
    if _clash(ours, theirs, unsaid=usual | known.holders):
        return False
    is_familiar = _is_familiar(said, theirs.stems, theirs.kinds | known.holders | usual, scene)
    shares_a_word = bool(common(theirs.stems, ours.stems))
    if one not in (RAISE, LOWER):
        # Beside "restart" or "stop", an unfamiliar word is often the name of another service.
        return is_familiar or (shares_a_word and not usual & known.holders)
    machines = known.usual[SCALE] | known.holders
    if ours.head & machines and not theirs.kinds & machines:
        return shares_a_word  # more machines are not more of a setting
    return shares_a_word or is_familiar or {said.verb, recorded.verb} <= _TUNING


def _clash(ours: Target, theirs: Target, unsaid: Set[str] = frozenset()) -> bool:
    """Whether each is of a kind that the other never mentions: a heap, and a timeout."""
    are_particular = ours.head - unsaid and theirs.head - unsaid
    return bool(are_particular) and not (ours.head & theirs.kinds or theirs.head & ours.kinds)


def _is_familiar(said: Step, stems: Set[str], kinds: Set[str], scene: Scene) -> bool:
    """Whether its object has only words that the record, the alert or the precedents have."""
    heard = scene.stems | scene.service_stems | stems
    return not said.prose or all(
        term.describes or term.kinds & kinds or common(term.stem.split(), heard)
        for term in said.objects
        if not scene.owns(term)
    )
