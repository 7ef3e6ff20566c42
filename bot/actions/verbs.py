"""Which words of a row are its verb, and which operation they name."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from bot.actions import english
from bot.actions.objects import is_telling, kinds_in
from bot.actions.vocabulary import ADD, RAISE, SCALE, SET, Vocabulary
from bot.actions.words import EQUALS, Word, phrase_at, text_at

FARTHEST_PARTICLE = 8  # words from its verb: "roll the last release back"

UNDIRECTED = (SET, SCALE, ADD)
# These may only carry the real operation: "start a restore", "move to a bigger machine".
WEAK = (*UNDIRECTED, "start", "move", "deploy")
CARRIERS = (*WEAK, "redeploy", "restore", "allow")


@dataclass(frozen=True, slots=True)
class Verb:
    operation: str
    places: frozenset[int]


def verb_at(row: Sequence[Word], at: int, known: Vocabulary) -> Verb | None:
    found = phrase_at(row, at, known.verbs)
    if not found or found[1] == at + 1:
        for place in range(at + 2, min(len(row), at + FARTHEST_PARTICLE + 1)):
            operation = known.verbs.get((row[at].stem, row[place].stem))
            if operation and _is_particle(row, place):
                return Verb(operation, frozenset((at, place)))
    return Verb(found[0], frozenset(range(at, found[1]))) if found else None


def _is_particle(row: Sequence[Word], at: int) -> bool:
    if row[at].name or row[at].text not in english.PARTICLES:
        return False
    following = text_at(row, at + 1)
    is_last = following in english.PREPOSITIONS or following in ("", "now", "again", "and")
    return is_last or row[at].text not in english.DOUBTFUL_PARTICLES


def opens_name(row: Sequence[Word], verb: Verb) -> bool:
    """Whether the verb is only the start of a name, as in deploy-bot."""
    last = max(verb.places)
    name = row[last].name
    return name is not None and last + 1 < len(row) and row[last + 1].name == name


def only_looks(row: Sequence[Word], at: int, known: Vocabulary) -> bool:
    looking, verb = phrase_at(row, at, known.looking), phrase_at(row, at, known.verbs)
    if looking and opens_name(row, Verb("", frozenset([looking[1] - 1]))):
        return False
    return looking is not None and (verb is None or looking[1] > verb[1])


def comparative_at(row: Sequence[Word], at: int, known: Vocabulary) -> str | None:
    """The direction of "more", "bigger" or "twice"."""
    word = row[at]
    if word.text.endswith("x") and (word.amount or 0) > 1:
        return RAISE
    is_comparative = word.text in ("more", "less", "twice") or word.text.endswith("er")
    found = is_comparative and not word.name and phrase_at(row, at, known.directions)
    return found[0] if found else None


def main_verb(row: Sequence[Word], known: Vocabulary, prose: bool) -> Verb | None:
    return _stated_verb(row, known, prose) or _implied_verb(row, known, prose)


def _stated_verb(row: Sequence[Word], known: Vocabulary, prose: bool) -> Verb | None:
    verbs = (
        verb
        for at in range(len(row))
        if (verb := verb_at(row, at, known)) and not _is_in_a_name(row, verb, prose)
    )
    first = next(verbs, None)
    if first is None:
        return None
    if prose and 0 not in first.places and _is_inflected_verb(row[0]):
        return None  # in "shadowed the deploy", the verb is the one that the vocabulary lacks
    if first.operation not in CARRIERS:
        return first
    for verb in verbs:
        is_new = verb.operation not in WEAK and not verb.places & first.places
        if is_new and (not prose or _is_noun_of_action(row, verb, known)):
            return Verb(verb.operation, verb.places | first.places)
    return _with_direction(row, first, known, prose)


def _implied_verb(row: Sequence[Word], known: Vocabulary, prose: bool) -> Verb | None:
    """Some orders need no verb: "more pods", "pool size to 50"."""
    has_verb = bool(row) and prose and _is_inflected_verb(row[0])
    for at in range(len(row)):
        if prose and (direction := comparative_at(row, at, known)):
            return Verb(direction, frozenset([at, 0] if has_verb else [at]))
    has_amount = any(word.amount is not None for word in row)
    has_setting = kinds_in(row, known) & known.settings
    is_set = (has_amount and has_setting) or any(word.stem == EQUALS for word in row)
    if not is_set or has_verb:
        return None
    return _with_direction(row, Verb(SET, frozenset()), known, prose)


def _with_direction(row: Sequence[Word], verb: Verb, known: Vocabulary, prose: bool) -> Verb:
    """The operation that a word of direction makes of a verb: "turn the heap up"."""
    for at, word in enumerate(takewhile(lambda word: word.text != "for", row)):
        if verb.operation in UNDIRECTED and word.amount and comparative_at(row, at, known):
            return Verb(RAISE, verb.places)  # "3x the workers"
        found = phrase_at(row, at, known.directions)
        if not found or at in verb.places or (prose and word.name):
            continue
        if verb.operation in (*UNDIRECTED, "allow") or _directs_any_verb(row, at):
            direction, end = found
            return Verb(direction, verb.places | set(range(at, end)))
    return verb


def _directs_any_verb(row: Sequence[Word], at: int) -> bool:
    """To move to a bigger machine, or up to 50, is to raise. To move another shard is not."""
    word = row[at].text
    if word in ("up", "down") and text_at(row, at + 1) == "to":
        return True
    return word not in english.PARTICLES and word not in ("more", "another", "extra")


def _is_in_a_name(row: Sequence[Word], verb: Verb, prose: bool) -> bool:
    """A command's verb may be inside a name (pg_cancel_backend), but ends none (retry_limit)."""
    at = min(verb.places)
    if _is_in_a_key(row, at):
        return True
    if opens_name(row, verb):
        return prose
    name = row[at].name
    ends_name = name is not None and at > 0 and row[at - 1].name == name
    return ends_name and "-" not in (name or "")  # force-delete is still to delete


def _is_in_a_key(row: Sequence[Word], at: int) -> bool:
    """Nothing waits in `lock_wait_timeout = 5`."""
    name = row[at].name
    after = (word.stem for word in row[at + 1 :] if word.name != name or word.stem == EQUALS)
    return bool(name) and next(after, None) == EQUALS


def _is_noun_of_action(row: Sequence[Word], verb: Verb, known: Vocabulary) -> bool:
    """Whether an operation's name ends the object, as in "give it a kick"."""
    start, end = min(verb.places), max(verb.places) + 1
    is_last = end == len(row) or not is_telling(row[end]) or row[end].text in english.PREPOSITIONS
    in_object = not any(
        word.text in english.PREPOSITIONS - english.PARTICLES for word in row[:start]
    )
    is_word = row[start].text not in english.FILLER and not phrase_at(row, start, known.kinds)
    return is_last and in_object and is_word


def _is_inflected_verb(word: Word) -> bool:
    is_inflected = word.is_past_form or word.text.endswith("ing")
    is_light = word.stem in english.LIGHT_VERBS or word.stem == "get"
    return is_inflected and not word.name and not is_light
