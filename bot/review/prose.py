"""The moves in English prose: a description of a change, or what a team wrote of a cause."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.actions import english
from bot.actions.amounts import read_amounts
from bot.actions.objects import is_telling
from bot.actions.verbs import Verb, opens_name, verb_at
from bot.actions.vocabulary import Vocabulary
from bot.actions.words import Word, phrase_at, stem, words
from bot.review.moves import (
    BY_AMOUNT,
    EVERYTHING,
    Move,
    Way,
    duration_moves,
    moves,
    way_between,
    with_amounts,
)
from bot.text import word_set

_NUMBER = r"\W?(?:\d|\w+(?:ty|teen)\b|two|three|four|five|six|ten)"
_CLAUSE_END = re.compile(
    r"[.;:!?](?:\s+|$)|\n|, | [-–—] "
    r"| (?=(?:but|so|because|which|while|when|since|until|then) )"
    r"| (?=and (?!(?:\S+ ){1,4}(?:are|stay|remain)\b))"  # "A and B stay" is one clause
    r"| (?=with\b(?! \w+ (?:off|on)\b))"  # and so is "ran with caching off"
    rf"| (?=instead of (?!{_NUMBER}) ?\b)"  # and "5 instead of 50"
    r"| (?=(?:with no|without|rather than|in place of)\b)"
)
_CONJUNCTION = re.compile(r"^(?:and|but|so|then|with(?! no)) ")
_MISSING = re.compile(
    r"^instead of|\b(?:no longer|no|not|never|without|nothing|nobody|missing|lack\w*|\w+n't|"
    r"rather than|in place of|forgot|omit\w*|left out|lost|loses|out of|away from)\b",
    re.IGNORECASE,
)
_AS_IT_IS = re.compile(
    r"\b(?:unchanged|untouched|unaffected|stay(?:s|ed)?|remains?|as (?:is|before)|"
    r"keeps?|kept)\b",
    re.IGNORECASE,
)
_IS_SO = re.compile(r"^(?:currently|today|at present|right now)\b", re.IGNORECASE)
_SHOWS = re.compile(r"\b(?:shows?(?! up)|displays?|lists|reports|posts)\b", re.I)
_TO = re.compile(r" to (\w+)(?= \w)")
_TIME_OF_DAY = re.compile(r"\b\d\d?:\d\d\b")  # is no amount: 01:15 isn't more than 00:30
_OF_A_PRONOUN = re.compile(r"(?:\S+ ){1,3}(?:it|them)(?: off| out)?")
_WAYS = {
    "raise": Way.RAISED,
    "lower": Way.LOWERED,
    "add": Way.ADDED,
    "start": Way.ADDED,
    "restore": Way.ADDED,
    "delete": Way.REMOVED,
    "stop": Way.REMOVED,
    "skip": Way.REMOVED,
    "kill": Way.REMOVED,
    "revoke": Way.REMOVED,
    "throttle": Way.LOWERED,
    "rename": Way.CHANGED,
}
_SWITCHES = ("chang", "switch", "set", "flip", "point", "convert", "move", "migrat")
_SELDOM_VERBS = word_set("up build builds cleanup launch shutdown empty free bin clean")
_REPLACES = ("replac", "swap")

Part = tuple[Sequence[Word], Way]


def description_moves(sentences: Sequence[str], known: Vocabulary) -> list[Move]:
    """To show a thing on a screen or in a report does nothing to it."""
    shown = "\n".join(filter(_SHOWS.search, sentences))
    return [
        replace(m, way=Way.UNTOUCHED) if m.way is Way.INVOLVED and m.passage in shown else m
        for m in prose_moves("\n".join(sentences), known)
    ]


def prose_moves(text: str, known: Vocabulary) -> list[Move]:
    found: list[Move] = []
    for clause in _clauses(text.replace("’", "'"), known):
        passage = _CONJUNCTION.sub("", clause.strip())
        timeless = _TIME_OF_DAY.sub("", passage)
        amounts, written = read_amounts(words(timeless)), words(passage)
        for row, way in _parts(timeless, known):
            if way in _WAYS.values() and _OF_A_PRONOUN.fullmatch(passage):
                found = _with_opening(found, way)
            found += with_amounts(moves(row, way, passage, known), *amounts)
            found += duration_moves(written, way, passage)
    # "Deletes all the rows" removes the rows, and not the "all".
    return [replace(m, way=Way.INVOLVED) if m.subject == EVERYTHING else m for m in found]


def _clauses(text: str, known: Vocabulary) -> Iterator[str]:
    """A purpose is a clause of its own: "moved the ack to cut delay" doesn't cut the ack."""
    for clause in filter(str.strip, _CLAUSE_END.split(text)):
        purposes = (to for to in _TO.finditer(clause) if (stem(to[1]),) in known.verbs)
        at = next((to.start() for to in purposes), 0)
        if len(clause[:at].split()) > 2 and not _MISSING.search(clause[:at]):
            yield from (clause[:at], clause[at:])
        else:
            yield clause


def _with_opening(found: list[Move], way: Way) -> list[Move]:
    """The "it" of "removing it" is what the text opened with."""
    return [
        replace(m, way=way) if m.way is Way.INVOLVED and m.passage == found[0].passage else m
        for m in found
    ]


def _parts(clause: str, known: Vocabulary) -> list[Part]:
    """A clause as the words that its direction is about, and the rest."""
    if missing := _MISSING.search(clause):
        return _negated(clause, missing, known)
    row = known.spell_out(words(clause))
    if _IS_SO.search(clause):
        return [(row, Way.UNTOUCHED)]
    way, places = _direction(row, known)
    if way not in BY_AMOUNT and (swap := _swapped(row)):
        return swap
    if way is None:
        return [(row, Way.KEPT if _AS_IT_IS.search(clause) else Way.INVOLVED)]
    return list(_directed(row, way, places, known))


def _negated(clause: str, missing: re.Match[str], known: Vocabulary) -> list[Part]:
    """In "retries with no jitter" a thing is missing. In "doesn't remove it", nothing changes."""
    before = known.spell_out(words(clause[: missing.start()]))
    after = known.spell_out(words(clause[missing.end() :]))
    is_untouched = any(word.stem in ("chang", "touch") for word in after)
    if is_untouched or _directed_verb(after, known) or _AS_IT_IS.search(clause):
        return [([*before, *after], Way.KEPT)]
    end = _phrase_end(after, 0)
    return [(before, Way.INVOLVED), (after[:end], Way.REMOVED), (after[end:], Way.INVOLVED)]


def _directed(
    row: Sequence[Word], way: Way, places: frozenset[int], known: Vocabulary
) -> Iterator[Part]:
    """`places` are those of the words that give the direction."""
    span = range(*_subject_span(row, places, known))
    yield [row[at] for at in span if at not in places], way
    rest = [word for at, word in enumerate(row) if at not in span and at not in places]
    if way in BY_AMOUNT and not any(_is_setting(row, at, known) for at in span):
        yield [word for at, word in enumerate(rest) if _is_setting(rest, at, known)], way
    yield rest, Way.INVOLVED if way is Way.ADDED else Way.UNTOUCHED
    if way is Way.CHANGED:
        yield [row[at] for at in places], Way.INVOLVED


def _swapped(row: Sequence[Word]) -> list[Part]:
    """The parts of "X switched from A to B", or of "X set to B"."""
    texts = [word.name or word.text for word in row]
    if "to" not in texts or not any(word.stem in _SWITCHES for word in row[: texts.index("to")]):
        return []
    to = texts.index("to")
    start = texts.index("from") if "from" in texts[:to] else to
    end = _phrase_end(row, to + 1)
    return [
        (row[:start], Way.CHANGED),
        (row[start:to], Way.REMOVED),
        (row[to:end], Way.ADDED),
        (row[end:], Way.INVOLVED),
    ]


def _is_setting(row: Sequence[Word], at: int, known: Vocabulary) -> bool:
    kinds, _ = known.kinds_at(row, at)
    return bool(kinds & known.settings)


def _directed_verb(row: Sequence[Word], known: Vocabulary) -> Verb | None:
    # In "delete phase removed", the verb is the one with an ending.
    for at in sorted(range(len(row)), key=lambda at: at > 0 and not row[at].text.endswith("ed")):
        word, verb = row[at], verb_at(row, at, known)
        follows_article = at > 0 and row[at - 1].text in english.DETERMINERS - {"this", "that"}
        is_noun = follows_article or word.text in _SELDOM_VERBS
        if verb and not word.name and not is_noun and not opens_name(row, verb):
            if word.stem in _REPLACES:
                return Verb("delete", verb.places)
            if verb.operation in _WAYS:
                return verb
    return None


def _direction(row: Sequence[Word], known: Vocabulary) -> tuple[Way | None, frozenset[int]]:
    verb = _directed_verb(row, known)
    before, after = read_amounts(row)
    is_stated = verb and verb.operation in ("raise", "lower")
    if not is_stated and (by_amounts := way_between(before, after)):
        first = next(at for at, word in enumerate(row) if word in (before, after))
        places = verb.places if verb else frozenset([first])
        return by_amounts, places
    if verb:
        is_to_amount = after and any(word.text == "to" for word in row)
        is_lowered = row[min(verb.places)].stem == "drop" and is_to_amount
        return (Way.LOWERED if is_lowered else _WAYS[verb.operation]), verb.places
    for at, word in enumerate(row):
        if word.name or word.text in ("up", "down", "another"):
            continue
        direction, end = phrase_at(row, at, known.directions) or ("", at)
        if direction in _WAYS:
            return _WAYS[direction], frozenset(range(at, end))
    return None, frozenset()


def _subject_span(
    row: Sequence[Word], places: frozenset[int], known: Vocabulary
) -> tuple[int, int]:
    """The object after an active verb, or else the words before a passive one."""
    verb = min(places)
    start = next((at for at in range(verb, len(row)) if at not in places), len(row))
    end = _phrase_end(row, start)
    if any(is_telling(row[at]) or _is_setting(row, at, known) for at in range(start, end)):
        return start, end
    return 0, verb


def _phrase_end(row: Sequence[Word], start: int) -> int:
    ends = (
        at
        for at in range(start, len(row))
        if row[at].text in english.PREPOSITIONS and not row[at].name
    )
    return next(ends, len(row))
