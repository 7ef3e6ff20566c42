"""Whether a clause opens with an action: by a verb, by a noun, or by only giving a value.

`intended` says that the words before it announced one: "let's", "what about".
"""

import re

from bot.actions import english
from bot.actions.cues import COMMAND, ENDORSEMENT
from bot.actions.objects import kinds_in, names_a_knob
from bot.actions.verbs import comparative_at, only_looks, opens_name, verb_at
from bot.actions.vocabulary import DELETE, LOWER, RAISE, SET, Vocabulary
from bot.actions.words import IRREGULAR, Word, text_at, words

FARTHEST_NOUN = 5  # words into the clause: "doing a quick rolling restart"
# As nouns, their words tell what a graph does: a rise, a drop, a change, a jump.
TRENDS = (RAISE, LOWER, DELETE, SET, "skip")

_ARROW = re.compile(r"\d\w{0,20} ?(?:->|→) ?\d")
_HEADLINE = re.compile(  # "emergency failover", "the usual restart"
    r"(?:an? |another |the (?=usual))?(?:full|hard|clean|manual|forced|emergency|usual) ",
    re.IGNORECASE,
)
_NO_VERBS = english.FILLER | english.PREPOSITIONS | english.SUBORDINATORS | english.PREDICATES


def opens_with_action(action: str, row: list[Word], intended: bool, known: Vocabulary) -> bool:
    """`row` holds its words, spelt out."""
    return (
        _gives_a_value(action, row, intended, known)
        or _opens_with_verb(row, words(action)[0].text, known)
        or _opens_with_noun(action, row, intended, known)
        or (row[0].stem in english.LIGHT_VERBS and COMMAND in action)
        or _opens_with_unknown_verb(row, intended, known)
    )


def opens_with_looking(row: list[Word], known: Vocabulary) -> bool:
    """To get the logs is to look, but to get the vendor to raise a quota is to act."""
    infinitives = (at + 1 for at, word in enumerate(row[:-1]) if word.text == "to")
    delegates = row[0].stem in english.ASKING and any(verb_at(row, at, known) for at in infinitives)
    return only_looks(row, 0, known) and not delegates


def calls_off(row: list[Word], known: Vocabulary) -> bool:
    """Whether it is "stop restarting things", as against "stop validating tokens"."""
    is_stop = row[0].text == "stop" and text_at(row, 1).endswith("ing")
    return is_stop and any(verb_at(row, at, known) for at in range(1, len(row)))


def asks_for_more(action: str, known: Vocabulary) -> bool:
    """As questions, "more workers?" and "a bigger machine?" are suggestions."""
    row = [word for word in words(action) if word.text not in english.DETERMINERS]
    return bool(row and comparative_at(row, 0, known))


def _gives_a_value(action: str, row: list[Word], intended: bool, known: Vocabulary) -> bool:
    """An order with its verb left out: "timeout 30 -> 90", "pool size to 50"."""
    if _ARROW.search(action) and names_a_knob(row, known):
        return True
    if "=" in action:
        return intended  # by itself it may be a reading
    has_amount = len(row) > 2 and row[-1].amount is not None and "%" not in row[-1].text
    if not has_amount or not (intended or row[-2].text == "to"):
        return False
    return not any(map(_tells_a_trend, row[:-2])) and bool(kinds_in(row, known) & known.settings)


def _tells_a_trend(word: Word) -> bool:
    """As in "memory climbing to 9G", or "connections up to 400"."""
    return bool(word.amount) or word.text in english.PARTICLES or word.text.endswith(("ed", "ing"))


def _opens_with_verb(row: list[Word], first: str, known: Vocabulary) -> bool:
    """`first` is the first word as it was written, before any idiom was spelt out."""
    at = _past_prefix(row, known)
    verb = verb_at(row, at, known)
    if verb is None or opens_name(row, verb):
        return False
    written, following = row[at].text if at else first, text_at(row, at + 1)
    is_plain = written in known.plain_verbs
    is_inflected = written in IRREGULAR or written.endswith(("ing", "ed"))
    if not (is_plain or is_inflected or written != row[0].text):
        return False  # "deployment", "restarts"
    if written in ("up", "go", "going", "back") and verb.operation in (SET, RAISE):
        return following in english.DETERMINERS  # "up the limit", but not "up again"
    may_be_a_trend = is_plain and verb.places == {at} and verb.operation in TRENDS
    if following == "by" or (following == "in" and may_be_a_trend):
        return False  # "blocked by a lock", "increase in errors"
    return verb.operation != SET or len(row) > 1


def _past_prefix(row: list[Word], known: Vocabulary) -> int:
    """Where the verb would stand, if the row opens with a compound such as force-delete."""
    at = 0
    while at + 1 < len(row) and row[0].name and row[at + 1].name == row[0].name:
        if (verb := verb_at(row, at, known)) and not opens_name(row, verb):
            break
        at += 1
    return at


def _opens_with_noun(action: str, row: list[Word], intended: bool, known: Vocabulary) -> bool:
    """An action named by a noun: "doing a failover", "a quick restart should fix it"."""
    is_carried = row[0].stem in english.LIGHT_VERBS or row[0].stem in ("get", "have")
    if row[0].text in english.AUXILIARIES and not is_carried:
        return False
    if not (is_carried or intended or ENDORSEMENT.search(action) or _HEADLINE.match(action)):
        return False
    is_request = any(word.stem in english.ASKING for word in row[:2])
    for at, word in enumerate(row if is_request else row[:FARTHEST_NOUN]):
        if at and word.text in english.PREDICATES:
            break
        verb = verb_at(row, at, known)
        is_operation = verb and verb.operation != SET and not opens_name(row, verb)
        if is_operation or comparative_at(row, at, known):
            return True
    return False


def _opens_with_unknown_verb(row: list[Word], intended: bool, known: Vocabulary) -> bool:
    first = row[0]
    is_plural = first.text.endswith("s") and not first.text.endswith("ss")
    is_noun = is_plural or first.amount is not None or (first.stem,) in known.kinds
    if len(row) < 2 or is_noun or first.text in _NO_VERBS:
        return False
    takes_object = row[1].text in english.DETERMINERS or row[1].text in ("it", "them")
    is_gerund = first.text.endswith("ing") and not first.text.endswith("thing")
    return intended or takes_object or is_gerund
