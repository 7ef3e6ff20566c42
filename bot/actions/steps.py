"""One step of a fix, read from its words: what is done, to what, and in which direction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from bot.actions import english
from bot.actions.amounts import direction_of, read_amounts
from bot.actions.objects import Role, Term, head_kinds, is_telling, read_terms
from bot.actions.verbs import UNDIRECTED, WEAK, main_verb, only_looks
from bot.actions.vocabulary import ANY_SETTING, DELETE, LOWER, RAISE, SCALE, SET, STOP, Vocabulary
from bot.actions.words import Word, text_at
from bot.text import word_set

_TIMEOUT = Term("timeout", frozenset(["timeout"]), None, Role.OBJECT)
_RUNNING = word_set("run start kick trigger submit fire push send")


@dataclass(frozen=True, slots=True)
class Step:
    operation: str | None  # None when the vocabulary lacks the verb
    terms: tuple[Term, ...]
    before: Word | None = None
    after: Word | None = None
    prose: bool = True  # prose ends an object with its head noun; a command has no such order
    verb: str = ""  # its stem
    literal: str | None = None  # the operation as named, where it amounts to another

    @property
    def objects(self) -> tuple[Term, ...]:
        return tuple(term for term in self.terms if term.role is Role.OBJECT)

    @property
    def kinds(self) -> frozenset[str]:
        """Every kind of target that it mentions."""
        return frozenset().union(*(term.kinds for term in self.terms))


def read_step(row: Sequence[Word], known: Vocabulary, *, prose: bool = True) -> Step:
    row = _without_reason(row, known) if prose else row
    verb = main_verb(row, known, prose)
    # A verb that the vocabulary lacks is taken to be the first word that says anything.
    telling = [at for at, word in enumerate(row) if prose and is_telling(word)]
    places = verb.places if verb else frozenset(telling[:1])
    infinitive = {at - 1 for at in places if at and row[at - 1].text == "to"}
    rest = [word for at, word in enumerate(row) if at not in places | infinitive]
    step = Step(
        verb.operation if verb else None,
        tuple(read_terms(rest, known, prose)),
        *read_amounts(row),
        prose=prose,
        verb=row[min(places)].stem if places else "",
    )
    if step.operation in (*WEAK, None) and row and _is_rerun(row):
        step = replace(step, operation="retry")
    return as_equivalent(_directed(step, known), known)


def _is_rerun(row: Sequence[Word]) -> bool:
    said = {word.stem for word in row}
    is_again = row[0].stem in _RUNNING and "again" in said
    return is_again or row[0].text == "re" or "rerun" in said


def _without_reason(row: Sequence[Word], known: Vocabulary) -> Sequence[Word]:
    is_request = False  # in "asked them to raise it", the infinitive is the action
    for at, (word, following) in enumerate(pairwise(row)):
        is_purpose = word.text == "to" and not is_request and _is_infinitive(row, at + 1, known)
        is_precaution = word.text == "in" and following.text == "case"
        is_reason = is_precaution or word.text in english.SUBORDINATORS
        is_forecast = word.text in english.MODALS  # "a restart should fix it"
        if at and not word.name and (is_reason or is_purpose or is_forecast):
            return row[:at]
        is_request |= word.stem in english.ASKING
    return row


def _is_infinitive(row: Sequence[Word], at: int, known: Vocabulary) -> bool:
    word = row[at]
    if word.name or word.amount is not None or word.text in english.FILLER:
        return word.text == "be"
    takes_object = text_at(row, at + 1) in english.OBJECT_OPENERS
    return takes_object or word.text in known.plain_verbs or only_looks(row, at, known)


def _directed(step: Step, known: Vocabulary) -> Step:
    """The operation that its amounts make of it: to scale to 0 is to stop."""
    direction = direction_of(step.before, step.after)
    has_setting = bool(head_kinds(step.terms, step.prose, known) & known.settings)
    is_zero = step.after is not None and step.after.amount == 0
    if is_zero and (step.operation == SCALE or (step.operation == LOWER and not has_setting)):
        return replace(step, operation=STOP)
    if direction and step.operation in (*UNDIRECTED, DELETE, "move", "wait", None):
        # "Give them 90s instead of 30" and "wait 90s instead of 30" are about a timeout.
        gives_time = step.verb == "give" and not has_setting and step.after and step.after.is_time
        is_timed = gives_time or step.operation == "wait"
        return replace(step, operation=direction, terms=(_TIMEOUT,) if is_timed else step.terms)
    if step.operation in (DELETE, STOP) and step.after and step.prose and has_setting:
        return replace(step, operation=LOWER)  # "drop the timeout to 2s", "take it down to 4"
    if step.operation == SCALE and not step.after:
        return replace(step, operation=RAISE)
    return step


def as_equivalent(step: Step, known: Vocabulary) -> Step:
    """The operation that its target makes of it: to delete a pod is to restart it."""
    if step.operation == SET and step.after:
        return step  # `max_requests = 500` moves no traffic
    kinds = head_kinds(step.terms, step.prose, known)
    objects = [term for term in step.objects if term.kinds and not term.name]
    last = objects[-1].kinds if objects and step.prose else frozenset()  # the redis *pods*
    is_setting = step.prose and kinds & known.settings
    for kind in [*sorted(last), *sorted(kinds), *([ANY_SETTING] if is_setting else [])]:
        if operation := known.equivalents.get(f"{step.operation} {kind}"):
            return replace(step, operation=operation, literal=step.operation)
    return step
