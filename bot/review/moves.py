"""What a change does to each thing that it names: the common form of diffs, prose and causes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

from bot.actions import english
from bot.actions.amounts import direction_of
from bot.actions.objects import is_telling
from bot.actions.vocabulary import RAISE, Vocabulary
from bot.actions.words import Word, phrase
from bot.text import word_set

# What a shared subject is worth. Two texts often share a word by chance, and seldom a setting.
WORD, SETTING, HOLDER = 1.0, 2.0, 0.3

# Subjects that aren't words start with a colon, as kinds of target do.
EVERYTHING = ":everything"
DURATION = ":duration"  # a wait that is cut or stretched, whatever its name

_SWEEPING = word_set("all any everything whatever whole entire")
# Every change and every postmortem has these.
_EVERYDAY = frozenset(
    phrase("""
    change use make get go take run set add remove put let keep need want work come see give turn
    move try start stop update stay src main java yaml yml json conf config values py js ts true
    false null none return def self var const import public void string int class if else func day
    week month year long time new old thing team ship deploy service app pr code never always
    nothing nobody everything anything about
    """)
)


class Way(Enum):
    RAISED = auto()
    LOWERED = auto()
    ADDED = auto()
    REMOVED = auto()  # or said to be missing
    CHANGED = auto()  # given another name or value
    INVOLVED = auto()  # part of what is done, in no stated direction
    KEPT = auto()  # said to stay as it is
    UNTOUCHED = auto()  # only the surroundings


BY_AMOUNT = (Way.RAISED, Way.LOWERED)
UNDONE = {
    Way.RAISED: Way.LOWERED,
    Way.LOWERED: Way.RAISED,
    Way.ADDED: Way.REMOVED,
    Way.REMOVED: Way.ADDED,
}


@dataclass(frozen=True, slots=True)
class Move:
    subject: str  # a stem, two neighbouring stems, or a kind of target
    weight: float
    full_name: str | None  # which one of its kind: "read timeout" for a timeout
    way: Way
    is_limit: bool  # to remove a limit is to raise it
    passage: str
    before: Word | None = None  # the amounts, where the passage gives them
    after: Word | None = None


def moves(row: Sequence[Word], way: Way, passage: str, known: Vocabulary) -> list[Move]:
    found = [*_words_and_kinds(row, known), *_pairs(row)]
    subjects = {subject: (weight, full_name) for subject, weight, full_name in found}
    names = [*(word.stem for word in row), *(subject.lstrip(":") for subject in subjects)]
    is_limit = not known.limits.isdisjoint(names)
    return [
        Move(subject, weight, full_name, way, is_limit, passage)
        for subject, (weight, full_name) in subjects.items()
    ]


def way_between(before: Word | None, after: Word | None) -> Way | None:
    if direction := direction_of(before, after):
        return Way.RAISED if direction == RAISE else Way.LOWERED
    return None


def with_amounts(found: Iterable[Move], before: Word | None, after: Word | None) -> list[Move]:
    return [replace(move, before=before, after=after) for move in found]


def duration_moves(row: Sequence[Word], way: Way, passage: str) -> list[Move]:
    if way in BY_AMOUNT and any(word.is_time for word in row):
        return [Move(DURATION, WORD, None, way, False, passage)]
    return []


def _words_and_kinds(
    row: Sequence[Word], known: Vocabulary
) -> Iterator[tuple[str, float, str | None]]:
    at = 0
    while at < len(row):
        word = row[at]
        kinds, end = known.kinds_at(row, at)
        if word.text in _SWEEPING:
            yield EVERYTHING, WORD, None
        elif word.text == "non" and at + 1 < len(row):
            end = at + 2
            yield f"non-{row[at + 1].stem}", WORD, None
        elif _is_subject(word) or end > at + 1 or kinds & known.settings:
            is_qualified = kinds and end == at + 1 and at > 0 and _qualifies(row[at - 1], word)
            name = f"{row[at - 1].stem} {word.stem}" if is_qualified else None
            yield from ((f":{kind}", _worth(kind, known) / len(kinds), name) for kind in kinds)
            # Sharing the very word says a little more than sharing its kind.
            worth = WORD / 2 if kinds else WORD
            yield from ((part.stem, worth, name) for part in row[at:end] if _is_subject(part))
        at = end


def _pairs(row: Sequence[Word]) -> Iterator[tuple[str, float, None]]:
    for first, second in pairwise(row):
        in_one_name = first.name and first.name == second.name and first.text != "non"
        are_words = first.text.isalpha() and second.text.isalpha()
        if (in_one_name and are_words) or (_is_subject(first) and _is_subject(second)):
            yield f"{first.stem} {second.stem}", WORD, None


def _qualifies(previous: Word, word: Word) -> bool:
    is_modifier = _is_subject(previous) and not english.is_description(previous.text)
    return is_modifier and previous.name == word.name


def _worth(kind: str, known: Vocabulary) -> float:
    if kind in known.settings:
        return SETTING
    return HOLDER if kind in known.holders else WORD


def _is_subject(word: Word) -> bool:
    is_grammar = word.text in english.PREPOSITIONS or word.text in english.SUBORDINATORS
    return is_telling(word) and not is_grammar and word.stem not in _EVERYDAY
