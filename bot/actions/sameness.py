"""The one notion of "the same action", for the card, the guard and the thread."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import chain, product

from bot.actions.clauses import clauses
from bot.actions.commands import command_steps, is_command
from bot.actions.english import ASKING, LIGHT_VERBS
from bot.actions.likeness import Likeness, compare
from bot.actions.objects import stems_in
from bot.actions.scene import Scene, scene_of
from bot.actions.speech import Proposal
from bot.actions.steps import Step, as_equivalent, read_step
from bot.actions.verbs import only_looks, verb_at
from bot.actions.vocabulary import SCALE, SET, Vocabulary, vocabulary
from bot.actions.words import words
from memory.records.incident import Attempt

Action = str | Attempt | Proposal
Steps = tuple[Step, ...]
Services = tuple[str | None, ...]

LONGEST_ACTION = 600  # characters; past them a text is explanation


def same_action(a: Action, b: Action, services: Iterable[str | None] = ()) -> bool:
    """Whether two actions are one, step for step.

    `services` are those of the incidents concerned: each stands for "the service that is failing".
    """
    return _read_the_same(a, b) or _are_same(a, b, tuple(services), vocabulary())


def shares_action(a: Action, b: Action, services: Iterable[str | None] = ()) -> bool:
    """Whether any step of one action is a step of the other."""
    return _read_the_same(a, b) or _share_a_step(a, b, tuple(services), vocabulary())


def likeness(a: Action, b: Action, scene: Scene) -> Likeness:
    """How near the nearest steps of two actions come."""
    return max((compare(x, y, scene) for x, y in step_pairs(a, b)), default=Likeness.DIFFERENT)


def step_pairs(a: Action, b: Action) -> Iterable[tuple[Step, Step]]:
    return product(chain(*readings(a)), chain(*readings(b)))


def shared_words(a: Action, b: Action) -> float:
    """The share of their words that two actions have in common, to choose between close ones."""
    ours, theirs = stems_of(a), stems_of(b)
    return (1 + len(ours & theirs)) / (1 + len(ours | theirs))


def stems_of(action: Action) -> frozenset[str]:
    return stems_in(term for step in chain(*readings(action)) for term in step.terms)


def _read_the_same(a: Action, b: Action) -> bool:
    return text_of(a).casefold() == text_of(b).casefold()


# Every card compares the same attempts again. The vocabulary is in the key, since it decides.
@lru_cache(maxsize=20_000)
def _are_same(a: Action, b: Action, services: Services, _: Vocabulary) -> bool:
    scene = scene_of(services)
    return any(
        _covers(ours, theirs, scene) and _covers(theirs, ours, scene)
        for ours, theirs in product(readings(a), readings(b))
    )


@lru_cache(maxsize=20_000)
def _share_a_step(a: Action, b: Action, services: Services, _: Vocabulary) -> bool:
    return likeness(a, b, scene_of(services)) >= Likeness.LIKELY


def _covers(ours: Steps, theirs: Steps, scene: Scene) -> bool:
    return all(any(compare(x, y, scene) is Likeness.SAME for y in theirs) for x in ours)


def text_of(action: Action) -> str:
    if isinstance(action, str):
        return action
    return action.action if isinstance(action, Attempt) else action.text


def readings(action: Action) -> tuple[Steps, ...]:
    """The steps of an action, once as its words give them and once as its command does."""
    command = None if isinstance(action, str) else action.command
    about = action.about if isinstance(action, Proposal) else ""
    return _readings(text_of(action)[:LONGEST_ACTION], command, about, vocabulary())


@lru_cache(maxsize=20_000)
def _readings(text: str, command: str | None, about: str, known: Vocabulary) -> tuple[Steps, ...]:
    if command and text.startswith(command):
        typed = tuple(command_steps(text, known))
        return (typed,) if typed else ()
    told = _steps(text, about, known)
    typed = tuple(command_steps(command[:LONGEST_ACTION], known)) if command else ()
    if len(told) == len(typed) == 1 and typed[0].operation in (SET, SCALE):
        typed = (replace(typed[0], operation=told[0].operation),)  # only the words say which way
    return tuple(filter(None, [told, typed]))


def _steps(text: str, about: str, known: Vocabulary) -> Steps:
    text = " ".join(text.replace("`", "").split())
    if is_command(text, known) and not text.split()[0].isupper():
        return tuple(command_steps(text, known))
    steps: list[Step] = []
    for clause, _ in clauses(text, known):
        row = known.spell_out(words(clause.removeprefix("then ")))
        if not row or (only_looks(row, 0, known) and row[0].stem not in ASKING):
            continue
        step = read_step(row, known)
        if not steps or (step.operation and _is_step(clause, known)):
            steps.append(step)
    referent = read_step(known.spell_out(words(f"set {about}")), known)  # any verb would do
    return _with_shared_objects(steps, referent, known)


def _is_step(clause: str, known: Vocabulary) -> bool:
    """Whether a later clause is a further step, and not a remark or a reason."""
    row = words(clause.removeprefix("then "))
    return verb_at(known.spell_out(row), 0, known) is not None or row[0].stem in LIGHT_VERBS


def _with_shared_objects(steps: list[Step], about: Step, known: Vocabulary) -> Steps:
    """A step with no object takes its neighbour's: "cordoned and drained the nodes"."""
    whole = []
    for at, step in enumerate(steps):
        if about.terms or not step.objects:
            lender = next((s for s in [about, *steps[at + 1 :], *steps[:at]] if s.terms), about)
            step = as_equivalent(replace(step, terms=lender.objects + step.terms), known)
        whole.append(step)
    return tuple(whole)
