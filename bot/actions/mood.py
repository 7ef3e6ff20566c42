"""Whether one English clause proposes an action, reports it, rules it out or only mentions it."""

import re
from enum import Enum, auto

from bot.actions import cues, english
from bot.actions.cues import COMMAND, any_of, from_verb, is_past
from bot.actions.openings import asks_for_more, calls_off, opens_with_action, opens_with_looking
from bot.actions.vocabulary import Vocabulary
from bot.actions.words import words
from bot.text import word_set

_BEING = any_of(r"i'?m|am|we're|are")
_CITED_COMMAND = re.compile(rf"\b(?:of|from|by|about|ran|did) {COMMAND}")  # "the output of ..."
_RELATIVES = word_set("that which who whichever whatever what whose where (")


class Mood(Enum):
    PROPOSED = auto()
    DONE = auto()
    LOOKING = auto()  # proposed, but it changes nothing
    REFUSED = auto()
    MENTIONED = auto()
    UNCLEAR = auto()  # it opens with no word that is known as a verb


def read_mood(
    clause: str, sentence: str, leading: Mood | None, known: Vocabulary
) -> tuple[Mood, str]:
    """The mood of a clause, and its words from the verb on. It may go on from a `leading` mood."""
    clause = clause.strip().rstrip(".!?;,")
    intent = _intent(clause, known)
    action = from_verb(clause[intent.end() :] if intent else clause)
    lead = clause.removesuffix(action)
    if cues.negates(lead):
        return Mood.REFUSED, action
    refusal = cues.REFUSAL.search(action)
    if refusal and not _by_opening(action[: refusal.start()], False, known):
        return Mood.REFUSED, from_verb(action[refusal.end() :])  # "pls guys don't restart"
    if leading in (Mood.REFUSED, Mood.MENTIONED) and not lead.strip():
        return leading or Mood.MENTIONED, action
    is_idle = cues.INQUIRY.match(lead) if intent else _asks_or_supposes(clause)
    if is_idle:
        return Mood.MENTIONED, action
    is_wish = sentence.endswith("?") and asks_for_more(action, known)
    mood = _by_opening(action, bool(intent) or leading is Mood.PROPOSED or is_wish, known)
    if mood is Mood.DONE and _BEING.search(lead):
        return Mood.MENTIONED, action  # "we're blocked"
    if mood is Mood.PROPOSED and "tried" in lead.lower():
        mood = Mood.DONE
    return in_context(mood, action, sentence, bool(intent)), action


def in_context(mood: Mood | None, action: str, sentence: str, intended: bool) -> Mood:
    """What the rest of the sentence leaves of the mood that an action opens with."""
    is_dropped = cues.DISMISSAL.search(action) or cues.RETRACTION.search(sentence)
    if is_dropped or cues.LATER.search(action):
        return Mood.MENTIONED
    if mood is Mood.DONE and (is_past(sentence) or sentence.endswith("?")):
        return Mood.MENTIONED
    if not intended and (is_past(action) or _is_statement(action)):
        return Mood.MENTIONED
    if mood is None and COMMAND in action and not _CITED_COMMAND.search(action):
        return Mood.PROPOSED  # in words that the rules don't know
    return mood or Mood.UNCLEAR


def _intent(clause: str, known: Vocabulary) -> re.Match[str] | None:
    """The words that announce an action, if one follows them."""
    condition = cues.CONDITION.match(clause)
    # What stands right after "if" is the condition itself: "if we have to restart".
    start = condition.end() + len(" we have") if condition else 0
    for intent in cues.INTENT.finditer(clause, start):
        if _by_opening(from_verb(clause[intent.end() :]), True, known):
            return intent
    return cues.SUGGESTION.match(clause)


def _asks_or_supposes(clause: str) -> bool:
    return bool(cues.QUESTION.match(clause) or cues.CONDITION.match(clause))


def _by_opening(action: str, intended: bool, known: Vocabulary) -> Mood | None:
    """The mood that its first words give, or None if they are no action."""
    if action.startswith(COMMAND):
        return Mood.PROPOSED
    written = words(action)
    row = known.spell_out(written)
    if not row or cues.NEGATION.match(action) or calls_off(row, known):
        return None
    if opens_with_looking(row, known):
        return Mood.LOOKING
    if not opens_with_action(action, row, intended, known):
        return None
    return Mood.DONE if written[0].is_past_form else Mood.PROPOSED


def _is_statement(action: str) -> bool:
    """Whether the action is only the subject of another verb: "the rollback is slow"."""
    for word in words(action.replace(COMMAND, "it"))[1:]:
        if word.text in _RELATIVES or word.text == "and":
            return False
        if word.text in english.PREDICATES and not word.name:
            return not cues.ENDORSEMENT.search(action)
    return False
