"""The words that say what an action is done to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from bot.actions import english
from bot.actions.vocabulary import PERSONAL, Vocabulary
from bot.actions.words import Word, text_at
from bot.text import word_set

# "My deploy" is in production, and "my cache" is not.
_SHIPPED = word_set("change changes deploy release commit pr config flag migration last")


class Role(Enum):
    OBJECT = auto()
    DESTINATION = auto()  # what it is set or moved to
    DETAIL = auto()


@dataclass(frozen=True, slots=True)
class Term:
    stem: str
    kinds: frozenset[str]
    name: str | None  # the identifier that it is a part of
    role: Role
    describes: bool = False  # "affected" or "busiest", which name nothing


def read_terms(row: Sequence[Word], known: Vocabulary, prose: bool = True) -> Iterator[Term]:
    role, at, has_object = Role.OBJECT, 0, False
    while at < len(row):
        word = row[at]
        kinds, end = known.kinds_at(row, at)
        if word.text == "my" and text_at(row, at + 1) not in _SHIPPED:
            kinds = frozenset([PERSONAL])
        if _is_preposition(word) and not kinds:
            role = _role_after(word.text, has_object, prose)
        elif kinds or is_telling(word):
            has_object = True
            stem = " ".join(word.stem for word in row[at:end])
            yield Term(stem, kinds, word.name, role, english.is_description(word.text))
        if word.amount is not None and not prose:
            role = Role.OBJECT  # that option has had its value
        at = end


def _is_preposition(word: Word) -> bool:
    """Inside a name only "to" is one: `--to-latest`, but not `max_in_flight`."""
    return word.text == "to" or (word.text in english.PREPOSITIONS and not word.name)


def _role_after(preposition: str, has_object: bool, prose: bool) -> Role:
    if preposition in ("to", "into", "onto"):
        return Role.DESTINATION
    is_aside = has_object or preposition in ("(", "via", "with", "by")
    return Role.DETAIL if is_aside and prose else Role.OBJECT


def is_telling(word: Word) -> bool:
    is_letter = len(word.text) < 2 and word.text.isascii()
    if is_letter or word.amount is not None or word.text.isdigit():
        return False
    return word.text not in english.FILLER and word.stem not in english.LIGHT_VERBS


def stems_in(terms: Iterable[Term]) -> frozenset[str]:
    return frozenset(stem for term in terms for stem in term.stem.split())


def kinds_in(row: Sequence[Word], known: Vocabulary) -> frozenset[str]:
    return frozenset().union(*(term.kinds for term in read_terms(row, known)))


def names_a_knob(row: Sequence[Word], known: Vocabulary) -> bool:
    """Whether the words name a setting that doesn't move unless someone moves it."""
    is_limit = any(word.stem in known.limits for word in row)
    knobs = known.settings if is_limit else known.settings - known.loads
    return bool(kinds_in(row, known) & knobs)


def head_kinds(terms: Sequence[Term], prose: bool, known: Vocabulary) -> frozenset[str]:
    """What kind of thing the object is: "the Kafka lag exporter" is monitoring, not a broker."""
    objects = [term for term in terms if term.role is Role.OBJECT] or terms
    kinded = [term for term in objects if term.kinds]
    telling = [term for term in kinded if not term.kinds & known.holders]
    if not prose and (settings := [term for term in telling if term.kinds & known.settings]):
        telling = settings
    candidates = (
        [term for term in telling if not _is_service_name(term)]
        or [term for term in kinded if not _is_service_name(term)]
        or telling
        or kinded
    )
    return frozenset().union(*(term.kinds for term in (candidates[-1:] if prose else candidates)))


def _is_service_name(term: Term) -> bool:
    return "-" in (term.name or "")
