"""Which actions a message proposes, orders or reports as just done.

The grammar is English. In another language only commands are found, and no negation is inferred.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.actions.assignments import settings_in
from bot.actions.clauses import LONGEST_CLAUSE, Clause, read_line
from bot.actions.commands import command_steps, is_command
from bot.actions.cues import COMMAND
from bot.actions.hints import floated_action
from bot.actions.mood import Mood
from bot.actions.objects import head_kinds
from bot.actions.pastes import Origin, lines
from bot.actions.steps import read_step
from bot.actions.vocabulary import NO_FIX, SET, Vocabulary, vocabulary
from bot.actions.words import words
from bot.text import sentences

LONGEST_SETTINGS = 4_000  # characters; a longer paste is a whole file, which changes little

_UNDECIDED = (Mood.UNCLEAR, Mood.MENTIONED, Mood.LOOKING, Mood.PROPOSED)

_MUST_NOT = r"(?:must|should|may|can) ?(?:not|never|n't)|(?:is|are) (?:never(?: to)?|not to)"
_PASSIVE_BAN = re.compile(  # "orders-db must not be failed over"
    rf"^(?P<target>.+?) (?:{_MUST_NOT})(?: be)? (?P<verb>\w+ed(?: over| back)?)"
)
_ASIDE = re.compile(rf"{COMMAND} ?(\([^()]*\))")  # after a command, as in "(8Gi now)"


@dataclass(frozen=True, slots=True)
class Proposal:
    text: str  # from its verb on, as it was written
    command: str | None = None
    done: bool = False
    about: str = ""  # what its "it" or "them" stands for


def proposed_actions(text: str) -> list[Proposal]:
    return _actions(text, (Mood.PROPOSED, Mood.DONE))


def refused_actions(text: str) -> list[Proposal]:
    """The actions that a text says not to take."""
    active = (" ".join(map(_as_an_order, sentences(line))) for line in text.splitlines())
    return _actions("\n".join(active), (Mood.REFUSED,))


def unclear_clauses(text: str) -> list[Proposal]:
    """Clauses that would be orders, if their first word were a verb."""
    return _actions(text, (Mood.UNCLEAR,))


def floated_actions(text: str) -> list[Proposal]:
    """Actions that are put forward in passing. Less sure than `proposed_actions`."""
    known = vocabulary()
    return [
        proposal
        for clause in _clauses_in(text, _UNDECIDED, known)
        if (action := floated_action(clause.text, text[:LONGEST_CLAUSE], known))
        for proposal in _proposals(replace(clause, action=action), known)
    ]


def assigned_actions(text: str) -> list[Proposal]:
    """Settings that are given a value. Only the card can tell whether that is a change."""
    known, text = vocabulary(), text[:LONGEST_SETTINGS]
    said = " ".join(
        " ".join([clause.text, *clause.commands])
        for clause in _clauses_in(text, (Mood.PROPOSED, Mood.UNCLEAR), known)
        if all(command_steps(command, known) for command in clause.commands)
    )
    is_acting = any(_clauses_in(text, (Mood.PROPOSED,), known))
    return [
        Proposal(f"{key} = {value}")
        for key, value in settings_in(text, is_acting, known)
        if key in said
    ]


def _as_an_order(sentence: str) -> str:
    return _PASSIVE_BAN.sub(r"never \g<verb> \g<target>", sentence)


def _actions(text: str, moods: tuple[Mood, ...]) -> list[Proposal]:
    known = vocabulary()
    found = (p for clause in _clauses_in(text, moods, known) for p in _proposals(clause, known))
    return list(dict.fromkeys(found))


def _clauses_in(text: str, moods: tuple[Mood, ...], known: Vocabulary) -> Iterator[Clause]:
    for line, origin in lines(text):
        if origin is Origin.WRITTEN or is_command(line.lstrip("$ "), known):
            yield from (clause for clause in read_line(line, known) if clause.mood in moods)


def _proposals(clause: Clause, known: Vocabulary) -> Iterator[Proposal]:
    done = clause.mood is Mood.DONE
    if not clause.commands and _could_fix(clause, known):
        yield Proposal(clause.action, None, done, clause.about)
    for command in clause.commands:
        if command_steps(command, known):
            aside = _ASIDE.search(clause.action)
            yield Proposal(f"{command} {aside[1]}" if aside else command, command, done)


def _could_fix(clause: Clause, known: Vocabulary) -> bool:
    """False for "going now" and "updating the ticket", which are no attempts."""
    row = known.spell_out(words(clause.action))
    step = read_step(row, known)
    is_empty = step.operation in (SET, None) and not step.terms and not clause.about
    head = head_kinds(step.terms, step.prose, known)
    return bool(row) and not is_empty and not (head and head <= NO_FIX)
