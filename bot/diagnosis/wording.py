"""The forms that a model's sentence may take. One in no known form is not shown.

No list holds every way to word a bad step, so advice is confined to where it can be checked: a
diagnosis only describes, a check only looks, and an idea is made of operations known by name.
"""

import re
from collections.abc import Iterator, Sequence

from bot.actions import english, proposed_actions
from bot.actions.sameness import Action, readings
from bot.actions.verbs import opens_name, verb_at
from bot.actions.vocabulary import SCALE, SET, vocabulary
from bot.actions.words import Word, phrase_at, words
from bot.text import word_set

# Narrower than the vocabulary's "looking": to test, dump or page something has effects.
_LOOKING = word_set(
    "check look inspect examine review read compare confirm verify see find identify count list "
    "measure watch monitor search observe determine investigate view"
)
_QUESTIONS = word_set("whether which how where what who why")
_SUBJECTS = word_set("the a an this these it there its their both all every each no one")
_COPULAS = word_set("is are was were has have had")
_CONNECTIVES = (
    english.PREPOSITIONS
    | english.SUBORDINATORS
    | english.AUXILIARIES
    | english.DETERMINERS
    | _QUESTIONS
    | word_set("not unlike like only likely")
)
_OBJECTS = (english.DETERMINERS | english.PRONOUNS) - {"that"}
FEWEST_WORDS = 3  # small models write fragments
SUBJECT_WORDS = 5  # a copula comes within so many

_ADVISES = re.compile(
    r"\b(?:you|your|we|us|our|i|let'?s|please|should|must|ought|shall|will|would|\w+'ll|"
    r"needs?|needed|requires?|required|wants?|calls for|ha(?:s|ve) to|time (?:to|for)|is to|"
    r"try|tried|trying|consider\w*|recommend\w*|advis\w+|advice|worth\w*|best|safe\w*|instead|"
    r"fix\w*|solves?|solved|solution|resolves?|resolved|remed\w+|cure[sd]?|mitigat\w+|workaround|"
    r"help\w*|works|worked|recovers?|recovered|heals?|clears|cleared|goes away|went away|sorts|"
    r"benefits?|trick|answer|approach|option|action|step|plan|move|way (?:out|forward|to)|"
    r"(?:how|what) about|why not|"
    r"(?:can|could|may|might) be \w+ed|repeat|ignore|disregard)\b",
    re.IGNORECASE,
)
_BY_DOING = re.compile(
    r"\b(?:by|via|after|before|on|upon|when|while|through|with|without) (?:\w+ly )?\w+ing\b|"
    r"\b(?:then|afterwards?|once|otherwise|if so|if not)\b|;",
    re.IGNORECASE,
)
_WARNS = re.compile(r"\b(?:not|never|avoid\w*|worse|failed|backfired)\b|n't\b", re.IGNORECASE)
_JOINT = re.compile(
    r"[,;:()\"&+]|[–—]|\.{3}| - |[-=]>|→|\b(?:and|or|but|so|then|plus|also|just|now|next)\b(?!-)",
    re.IGNORECASE,
)


def describes(sentence: str) -> bool:
    first, *rest = _clauses(sentence) or [[]]
    return (
        len(sentence.split()) >= FEWEST_WORDS
        and _has_subject(first)
        and not any(map(_orders, rest))
        and not _ADVISES.search(sentence)
        and not sentence.endswith(("?", "!"))
    )


def only_looks(sentence: str) -> bool:
    first, *rest = _clauses(re.sub(r"\bto\b", ",", sentence)) or [[]]
    return (
        bool(first)
        and first[0].text in _LOOKING
        and all(map(_goes_on_looking, rest))
        and not _ADVISES.search(sentence)
        and not _BY_DOING.search(sentence)
    )


def is_plain_action(sentence: str) -> bool:
    """Whether it is one operation that the vocabulary knows, and so can be compared."""
    clauses = _clauses(sentence)
    operations = [step.operation for steps in readings(sentence) for step in steps]
    return (
        len(clauses) == len(operations) == 1
        and operations[0] not in (None, SET, SCALE)
        and _opens_with_operation(clauses[0])
        and not _BY_DOING.search(sentence)
    )


def actions_in(sentence: str) -> list[Action]:
    """Every reading of a sentence as something to do. A look or a warning only names things."""
    is_harmless = only_looks(sentence) or _WARNS.search(sentence)
    buried = [] if is_harmless else list(mentioned_actions(sentence))
    return [*(each for each in proposed_actions(sentence) if not each.done), *buried]


def mentioned_actions(sentence: str) -> Iterator[str]:
    """Whatever could be read as an action, wherever in the sentence it is buried."""
    for clause in _JOINT.split(sentence):
        tokens = clause.split()
        for at, token in enumerate(tokens):
            tail = " ".join(tokens[at:])
            row = words(tail)
            is_event = at > 0 and token.rstrip(".").endswith("ed")  # "latency increased"
            if is_event or _is_thing(token, row):
                continue
            if _opens_with_operation(row) and (row[0].name or _is_verbal(row[0])):
                yield tail
                yield " ".join([token, *tokens[max(at - 2, 0) : at]])  # "a cache flush"
                if at and tokens[at - 1].lower() in ("a", "an", "another"):
                    yield token


def _is_thing(token: str, row: Sequence[Word]) -> bool:
    """A noun such as "migration" shares its stem with an operation, but names a kind of thing."""
    is_noun = token.rstrip(".").endswith(("tion", "tions"))
    return is_noun and bool(row and phrase_at(row, 0, vocabulary().kinds))


def _clauses(sentence: str) -> list[list[Word]]:
    return [row for part in _JOINT.split(sentence) if (row := words(part))]


def _has_subject(row: Sequence[Word]) -> bool:
    if not row:
        return False
    if row[0].text in _SUBJECTS or row[0].amount is not None:
        return True
    if _orders(row) or row[0].text.endswith("ing"):
        return False
    after_name = [word.text for word in row if not word.name][:1] if row[0].name else []
    has_verb = any(text.endswith(("s", "ed")) for text in after_name)  # "order-api leaks"
    return has_verb or any(word.text in _COPULAS for word in row[1:SUBJECT_WORDS])


def _goes_on_looking(row: Sequence[Word]) -> bool:
    """Whether a later clause of a check is another look, a question or only a thing's name."""
    if row[0].text in _LOOKING | _QUESTIONS:
        return True
    acts = (_opens_with_operation(row[at:]) for at, word in enumerate(row) if _is_verbal(word))
    is_thing = row[0].text in english.DETERMINERS or phrase_at(row, 0, vocabulary().kinds)
    is_name = row[0].name and not _takes_object(row, _OBJECTS)  # unlike "force-push the branch"
    return bool(is_thing or is_name) and not (_orders(row) or any(acts))


def _takes_object(row: Sequence[Word], objects: frozenset[str]) -> bool:
    following = (word.text for word in row[1:] if not word.name or word.name != row[0].name)
    return next(following, "") in objects


def _is_verbal(word: Word) -> bool:
    """Neither part of a name nor a plural such as "restarts"."""
    return not word.name and (word.text.endswith("ss") or not word.text.endswith("s"))


def _orders(row: Sequence[Word]) -> bool:
    """Whether a clause opens with a bare verb: a known one, or any word that takes an object."""
    verb = row[0].text
    if verb.endswith("ly") and verb not in vocabulary().plain_verbs and len(row) > 1:
        return _orders(row[1:])
    if verb.endswith("ing") and _opens_with_operation(row):
        return _takes_object(row, english.PRONOUNS)  # "they are stuck, deleting them"
    if verb in _CONNECTIVES or verb.endswith(("ed", "ing", "s")) or row[0].amount is not None:
        return False
    is_subject = any(word.text in _COPULAS for word in row[1:3])  # "the limit is"
    takes_object = _takes_object(row, _OBJECTS) and not row[0].name
    return takes_object or (_opens_with_operation(row) and not is_subject)


def _opens_with_operation(row: Sequence[Word]) -> bool:
    verb = verb_at(row, 0, vocabulary()) if row else None
    return verb is not None and not opens_name(row, verb)
