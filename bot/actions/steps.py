"""One step of a fix, read from its words: what is done, to what, and in which direction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise, takewhile

from bot.actions import english
from bot.actions.amounts import LOWER, RAISE, direction_of, read_amounts
from bot.actions.vocabulary import ANY_SETTING, PERSONAL, Vocabulary
from bot.actions.words import EQUALS, IRREGULAR, Word, phrase_at

SCALE, SET, ADD, DELETE, STOP = "scale", "set", "add", "delete", "stop"
UNDIRECTED = (SET, SCALE, ADD)
# These may only carry the real operation: "start a restore", "move to a bigger machine".
WEAK = (*UNDIRECTED, "start", "move", "deploy")
CARRIERS = (*WEAK, "redeploy", "restore", "allow")

# "My deploy" is in production, and "my cache" is not.
_SHIPPED = english.word_set("change changes deploy release commit pr config flag migration last")
_RUNNING = english.word_set("run start kick trigger submit fire push send")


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


@dataclass(frozen=True, slots=True)
class Step:
    operation: str | None  # None when the vocabulary lacks the verb
    terms: tuple[Term, ...]
    before: Word | None = None
    after: Word | None = None
    ordered: bool = True  # prose ends an object with its head noun; a command has no such order
    verb: str = ""  # its stem
    literal: str | None = None  # the operation as named, where it amounts to another


@dataclass(frozen=True, slots=True)
class Verb:
    operation: str
    places: frozenset[int]


def verb_at(row: Sequence[Word], at: int, known: Vocabulary) -> Verb | None:
    found = phrase_at(row, at, known.verbs)
    if not found or found[1] == at + 1:
        for place in range(at + 2, min(len(row), at + 9)):
            operation = known.verbs.get((row[at].stem, row[place].stem))
            if operation and _is_particle(row, place):
                return Verb(operation, frozenset((at, place)))
    return Verb(found[0], frozenset(range(at, found[1]))) if found else None


def _is_particle(row: Sequence[Word], at: int) -> bool:
    if row[at].name or row[at].text not in english.PARTICLES:
        return False
    following = _text_at(row, at + 1) or "to"
    is_last = following in english.PREPOSITIONS or following in ("now", "again", "and")
    return is_last or row[at].text not in english.DOUBTFUL_PARTICLES


def _text_at(row: Sequence[Word], at: int) -> str:
    return row[at].text if at < len(row) else ""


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


def read_step(row: Sequence[Word], known: Vocabulary, *, prose: bool = True) -> Step:
    row = _without_reason(row, known) if prose else row
    verb = _main_verb(row, known, prose) or _implied_verb(row, known, prose)
    opening = next((at for at, word in enumerate(row) if is_telling(word)), None)
    places = verb.places if verb else frozenset([opening] if opening is not None and prose else [])
    infinitive = {at - 1 for at in places if at and row[at - 1].text == "to"}
    rest = [word for at, word in enumerate(row) if at not in places | infinitive]
    step = Step(
        verb.operation if verb else None,
        tuple(read_terms(rest, known, prose)),
        *read_amounts(row),
        ordered=prose,
        verb=row[min(places)].stem if places else "",
    )
    if step.operation in (*WEAK, None) and row and _is_repeated(row, step):
        step = replace(step, operation="retry")
    return as_equivalent(_directed(step, known), known)


def _implied_verb(row: Sequence[Word], known: Vocabulary, prose: bool) -> Verb | None:
    """Some orders need no verb: "more pods", "pool size to 50"."""
    has_verb = bool(row) and prose and _is_unknown_verb(row[0])
    for at in range(len(row)):
        if prose and (direction := comparative_at(row, at, known)):
            return Verb(direction, frozenset([at, 0] if has_verb else [at]))
    has_amount = any(word.amount is not None for word in row)
    has_setting = any(term.kinds & known.settings for term in read_terms(row, known))
    is_set = (has_amount and has_setting) or any(word.stem == EQUALS for word in row)
    if not is_set or has_verb:
        return None
    return _with_direction(row, Verb(SET, frozenset()), known, prose)


def comparative_at(row: Sequence[Word], at: int, known: Vocabulary) -> str | None:
    """The direction of "more", "bigger" or "twice"."""
    word = row[at]
    if word.text.endswith("x") and (word.amount or 0) > 1:
        return RAISE
    is_comparative = word.text in ("more", "less", "twice") or word.text.endswith("er")
    found = is_comparative and not word.name and phrase_at(row, at, known.directions)
    return found[0] if found else None


def _is_repeated(row: Sequence[Word], step: Step) -> bool:
    said = {word.stem for word in row}
    is_again = row[0].stem in _RUNNING and "again" in said
    runs_job = not step.ordered and said & _RUNNING and any("job" in t.kinds for t in step.terms)
    return bool(is_again or runs_job or row[0].text == "re" or "rerun" in said)


def _without_reason(row: Sequence[Word], known: Vocabulary) -> Sequence[Word]:
    is_request = False
    for at, (word, following) in enumerate(pairwise(row)):
        is_purpose = word.text == "to" and not is_request and _is_infinitive(row, at + 1, known)
        is_reason = (
            word.text in english.SUBORDINATORS or f"{word.text} {following.text}" == "in case"
        )
        is_forecast = word.text in english.MODALS  # "a restart should fix it"
        if at and not word.name and (is_reason or is_purpose or is_forecast):
            return row[:at]
        is_request |= word.stem in english.ASKING
    return row


def _is_infinitive(row: Sequence[Word], at: int, known: Vocabulary) -> bool:
    word = row[at]
    if word.name or word.amount is not None or word.text in english.FILLER:
        return word.text == "be"
    takes_object = at + 1 < len(row) and row[at + 1].text in english.DETERMINERS | english.PRONOUNS
    return takes_object or word.text in known.plain_verbs or only_looks(row, at, known)


def _main_verb(row: Sequence[Word], known: Vocabulary, prose: bool) -> Verb | None:
    verbs = (
        verb
        for at in range(len(row))
        if (verb := verb_at(row, at, known)) and not _is_in_a_name(row, verb, prose)
    )
    first = next(verbs, None)
    if first is None or (prose and min(first.places) > 0 and _is_unknown_verb(row[0])):
        return None
    if first.operation not in CARRIERS:
        return first
    for verb in verbs:
        is_new = verb.operation not in WEAK and not verb.places & first.places
        if is_new and (not prose or _is_noun_of_action(row, verb, known)):
            return Verb(verb.operation, verb.places | first.places)
    return _with_direction(row, first, known, prose)


def _with_direction(row: Sequence[Word], verb: Verb, known: Vocabulary, prose: bool) -> Verb:
    """The operation that a word of direction makes of a verb: "turn the heap up"."""
    for at, word in enumerate(takewhile(lambda word: word.text != "for", row)):
        if verb.operation in UNDIRECTED and word.amount and comparative_at(row, at, known):
            return Verb(RAISE, verb.places)
        found = phrase_at(row, at, known.directions)
        if found and at not in verb.places and not (prose and word.name):
            is_plain = word.text in english.PARTICLES or word.text in ("more", "another", "extra")
            is_measured = word.text in ("up", "down") and _text_at(row, at + 1) == "to"
            if verb.operation in (*UNDIRECTED, "allow") or is_measured or not is_plain:
                return Verb(found[0], verb.places | set(range(at, found[1])))
    return verb


def _is_in_a_name(row: Sequence[Word], verb: Verb, prose: bool) -> bool:
    """A command's verb may be inside a name (pg_cancel_backend), but ends none (retry_limit)."""
    if _is_in_a_key(row, min(verb.places)):
        return True
    if opens_name(row, verb):
        return prose
    first = min(verb.places)
    name = row[first].name
    return bool(name and "-" not in name and first and row[first - 1].name == name)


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
    return verb.operation == "drain" or (is_last and in_object and is_word)


def _is_unknown_verb(word: Word) -> bool:
    inflected = word.text.endswith(("ed", "ing")) or word.text in IRREGULAR
    return inflected and not word.name and word.stem not in {*english.LIGHT_VERBS, "get"}


def read_terms(row: Sequence[Word], known: Vocabulary, prose: bool = True) -> Iterator[Term]:
    role, at, has_object = Role.OBJECT, 0, False
    while at < len(row):
        word = row[at]
        kinds, end = phrase_at(row, at, known.kinds) or (frozenset[str](), at + 1)
        if word.text == "my" and _text_at(row, at + 1) not in _SHIPPED:
            kinds = frozenset([PERSONAL])
        if word.text in english.PREPOSITIONS and not kinds and (not word.name or word.text == "to"):
            if word.text in ("to", "into", "onto"):
                role = Role.DESTINATION
            else:
                is_aside = has_object or word.text in ("(", "via", "with", "by")
                role = Role.DETAIL if is_aside and prose else Role.OBJECT
        elif kinds or is_telling(word):
            has_object = True
            stem = " ".join(word.stem for word in row[at:end])
            yield Term(stem, kinds, word.name, role, english.is_description(word.text))
        if word.amount is not None and not prose:
            role = Role.OBJECT  # that option has had its value
        at = end


def is_telling(word: Word) -> bool:
    is_letter = len(word.text) < 2 and word.text.isascii()
    if is_letter or word.amount is not None or word.text.isdigit():
        return False
    return word.text not in english.FILLER and word.stem not in english.LIGHT_VERBS


def _directed(step: Step, known: Vocabulary) -> Step:
    direction = direction_of(step.before, step.after)
    has_setting = bool(head_kinds(step.terms, step.ordered, known) & known.settings)
    is_zero = step.after is not None and step.after.amount == 0
    if is_zero and (step.operation == SCALE or (step.operation == LOWER and not has_setting)):
        return replace(step, operation=STOP)
    if direction and step.operation in (*UNDIRECTED, DELETE, "move", "wait", None):
        gives_time = step.verb == "give" and not has_setting and step.after and step.after.is_time
        waited = (Term("timeout", frozenset(["timeout"]), None, Role.OBJECT),)
        is_timed = gives_time or step.operation == "wait"
        return replace(step, operation=direction, terms=waited if is_timed else step.terms)
    if step.operation in (DELETE, STOP) and step.after and step.ordered and has_setting:
        return replace(step, operation=LOWER)  # "drop the timeout to 2s", "take it down to 4"
    if step.operation == SCALE and not step.after:
        return replace(step, operation=RAISE)
    return step


def as_equivalent(step: Step, known: Vocabulary) -> Step:
    kinds = head_kinds(step.terms, step.ordered, known)
    objects = [t for t in step.terms if t.role is Role.OBJECT and t.kinds and not t.name]
    last = objects[-1].kinds if objects and step.ordered else frozenset()  # the redis *pods*
    if step.operation == SET and step.after:
        return step  # `max_requests = 500` moves no traffic
    is_setting = step.ordered and kinds & known.settings
    for kind in [*sorted(last), *sorted(kinds), *([ANY_SETTING] if is_setting else [])]:
        if operation := known.equivalents.get(f"{step.operation} {kind}"):
            return replace(step, operation=operation, literal=step.operation)
    return step


def head_kinds(terms: Sequence[Term], ordered: bool, known: Vocabulary) -> frozenset[str]:
    """What kind of thing the object is: "the Kafka lag exporter" is monitoring, not a broker."""
    objects = [term for term in terms if term.role is Role.OBJECT] or terms
    kinded = [term for term in objects if term.kinds]
    telling = [term for term in kinded if not term.kinds & known.holders]
    if not ordered and (settings := [term for term in telling if term.kinds & known.settings]):
        telling = settings
    candidates = (
        [term for term in telling if not _is_service_name(term)]
        or [term for term in kinded if not _is_service_name(term)]
        or telling
        or kinded
    )
    return frozenset().union(*(term.kinds for term in (candidates[-1:] if ordered else candidates)))


def _is_service_name(term: Term) -> bool:
    return "-" in (term.name or "")
