"""Text as a row of words, with identifiers taken apart and amounts read."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from bot.units import BYTES, SECONDS
from memory.terms import LONGEST_WORD, english_stem

T = TypeVar("T")
Phrase = tuple[str, ...]

EQUALS = "="  # the stem of the word "to" in `limit=5`
LONGEST_PHRASE = 6  # words
SHORTEST_CLIPPING = 4  # letters

IRREGULAR = {
    "blew": "blow", "brought": "bring", "built": "build", "did": "do", "found": "find",
    "froze": "freeze", "gave": "give", "got": "get", "grew": "grow", "made": "make", "ran": "run",
    "rebuilt": "rebuild", "reran": "rerun", "resent": "resend", "rewound": "rewind", "saw": "see",
    "sent": "send", "shot": "shoot", "shrank": "shrink", "spun": "spin", "swung": "swing",
    "threw": "throw", "took": "take", "tore": "tear", "undid": "undo", "went": "go",
    "told": "tell", "wrote": "write", "redrove": "redrive", "redid": "redo", "rewrote": "rewrite",
    "overrode": "override",
}  # fmt: skip
# The stemmer leaves these short words' endings on, or joins words that mean different things here.
_STEMS = {
    "upped": "up", "upping": "up", "added": "add", "adding": "add", "ips": "ip", "vms": "vm",
    "dbs": "db", "ttls": "ttl", "cpus": "cpu", "fds": "fd", "terminal": "terminal",
    "replication": "replication", "primary": "primary", "limiter": "limiter",
    "queued": "queue", "queuing": "queue", "requeued": "requeue", "requeuing": "requeue",
    "concurrently": "concurrently",
}  # fmt: skip
_UNITS: dict[str, float | None] = {**SECONDS, **BYTES, "k": 1e3, "x": None, "%": None}
_NUMBERS = {
    "zero": 0, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8,
    "nine": 9, "ten": 10, "twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40,
    "fifty": 50, "sixty": 60, "ninety": 90,
}  # fmt: skip
_NUMBER = (
    r"\d{1,15}(?:[,_]\d{3}){0,4}(?:\.\d{1,6})?|one(?= (?:second|minute|hour|day))"
    rf"|(?:{'|'.join(_NUMBERS)})\b"
)
_TOKEN = re.compile(
    rf"(?P<number>{_NUMBER})(?: ?(?P<unit>{'|'.join(_UNITS)}))?(?![\w%]|[.-]\w)"
    r"|(?P<arrow>->|=>|→|=)|[(),]|\w+(?:[-.'’]\w+)*",
    re.IGNORECASE,
)
_PART = re.compile(r"[A-Z]{2,}s\b|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_ACRONYMS = re.compile(r"[A-Z]{2,}s")
_GLUED_AMOUNT = re.compile(r"\b(Xm[xs])(?=\d)", re.IGNORECASE)  # the JVM's -Xmx4g


@dataclass(frozen=True, slots=True)
class Word:
    text: str  # in lower case
    stem: str
    name: str | None = None  # the identifier that it is a part of, such as max_connections
    amount: float | None = None
    unit: float | None = None  # in seconds or bytes

    @property
    def is_past_form(self) -> bool:
        return self.text.endswith("ed") or self.text in IRREGULAR

    @property
    def is_time(self) -> bool:
        """A bare "m" may as well be megabytes or millicores."""
        return self.unit in (0.001, 1, 60, 3600) and not self.text.endswith("m")


def stem(word: str) -> str:
    if len(word) > LONGEST_WORD:
        return word
    return _STEMS.get(word) or english_stem(IRREGULAR.get(word, word))


def words(text: str) -> list[Word]:
    return [
        word for token in _TOKEN.finditer(_GLUED_AMOUNT.sub(r"\1 ", text)) for word in _read(token)
    ]


def _read(token: re.Match[str]) -> Iterator[Word]:
    text = token[0].lower().replace("’", "'").removesuffix("'s").removesuffix("'d").strip("_")
    if token["number"]:
        number = token["number"].lower().replace(",", "")
        amount = float(number) if number[0].isdigit() else _NUMBERS.get(number, 1)
        yield Word(text, text, None, amount, _UNITS.get((token["unit"] or "").lower()))
    elif token["arrow"]:
        yield Word("to", EQUALS if text == EQUALS else "to")
    elif _ACRONYMS.fullmatch(token[0]):
        yield Word(text, stem(text.removesuffix("s")))
    elif "'" in text or not text.isascii() or len(parts := _PART.findall(token[0])) < 2:
        yield Word(text, stem(text))
    else:
        yield from (Word(part.lower(), stem(part.lower()), text) for part in parts)


def phrase(text: str) -> Phrase:
    return tuple(word.stem for word in words(text))


def common(ours: Iterable[str], theirs: Iterable[str]) -> set[str]:
    """Those of our stems that they have too, if need be cut short: "auto" and "automat"."""
    others = set(theirs)
    return {
        stem
        for stem in ours
        if stem in others or any(_is_short_for(stem, o) or _is_short_for(o, stem) for o in others)
    }


def _is_short_for(short: str, long: str) -> bool:
    return long.startswith(short) and (len(short) >= SHORTEST_CLIPPING or long == f"{short}s")


def text_at(row: Sequence[Word], at: int) -> str:
    return row[at].text if at < len(row) else ""


def phrase_at(row: Sequence[Word], at: int, known: Mapping[Phrase, T]) -> tuple[T, int] | None:
    """The longest known phrase that starts at this word: its meaning, and where it ends."""
    stems = tuple(word.stem for word in row[at : at + LONGEST_PHRASE])
    for length in range(len(stems), 0, -1):
        if stems[:length] in known:
            return known[stems[:length]], at + length
    return None
