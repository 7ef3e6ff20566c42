"""Which actions a message proposes, orders or reports as just done.

The grammar is English. In another language only commands are found, and no negation is inferred.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from bot.actions import english
from bot.actions.assignments import assignments
from bot.actions.commands import command_steps, find_commands, is_command
from bot.actions.cues import COMMAND
from bot.actions.hints import floated_action
from bot.actions.mood import Mood, read_mood
from bot.actions.objects import head_kinds, is_telling
from bot.actions.pastes import Origin, lines
from bot.actions.steps import read_step
from bot.actions.verbs import verb_at
from bot.actions.vocabulary import NO_FIX, SET, Vocabulary, vocabulary
from bot.actions.words import words

LONGEST_CLAUSE = 400  # characters; what runs longer without a pause is a paste, not speech

LONGEST_SETTINGS = 4_000  # characters; a longer paste is a whole file, which changes little

_UNDECIDED = (Mood.UNCLEAR, Mood.MENTIONED, Mood.LOOKING, Mood.PROPOSED)

_CODE = re.compile(r"`([^`]+)`")
_MARKUP = re.compile(
    r"<[@#!][^<>\s]*>|(?<!\S)@[\w.-]+|(?<!\S):[\w+-]+:|^\W*\d{1,2}[.)] |^\s*[•$-] |\*"
)
_PASSIVE_BAN = re.compile(
    r"^(.+?) (?:(?:must|should|may|can|is|are) ?(?:not|never|n't)(?: to)?(?: be)?) (\w+ed(?: over|"
    r" back)?)"
)
_SENTENCE = re.compile(r"(?<=[.!?;])\s+")
_PAUSE = re.compile(
    r"[,:] | [-–—]{1,2} |—|\.{3}|…|(?<!what)(?<!mind)(?<!\bok)(?<!objections) (?=(?:so|but|then|"
    r"because|since|while|until|unless|if|when|once|after|before|though|although|otherwise|"
    r"instead of (?=\w+ing)|rather than|without (?=\w+ing)) ?\b)",
    re.IGNORECASE,
)
_AND = re.compile(r"(?!(?<=stop) and start) (?:and then|and|or|\+|&|plus) ", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"[\w.-]+ ?= ?\S+")
_ANNOUNCEMENT = re.compile(
    r"(?:\w+ )?(?:fix|plan|proposal|idea|option|workaround|mitigation|suggestion|next steps?)", re.I
)
_REFERS_BACK = re.compile(r"\b(?:it|them|em|that one|those|the (?:whole )?(?:thing|lot))\b", re.I)
_NEEDS = re.compile(
    r" (?:needs?|deserves?|could use|could do with) "
)  # "the proxy needs a restart"
_OPENS_CLAUSE = re.compile(
    r"(?:i|we|i'll|we'll|i'm|let|let's|just|maybe|also|don't|do|see)\b", re.I
)


@dataclass(frozen=True, slots=True)
class Proposal:
    text: str  # from its verb on, as it was written
    command: str | None = None
    done: bool = False
    about: str = ""  # what its "it" or "them" stands for


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    mood: Mood
    action: str  # from its verb on
    commands: tuple[str, ...]
    about: str


def proposed_actions(text: str) -> list[Proposal]:
    return _actions(text, (Mood.PROPOSED, Mood.DONE))


def refused_actions(text: str) -> list[Proposal]:
    """The actions that a text says not to take."""
    return _actions(_PASSIVE_BAN.sub(r"never \2 \1", text[:LONGEST_CLAUSE]), (Mood.REFUSED,))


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
    """Settings that are given a value. Only the card can tell these from readings."""
    known = vocabulary()
    said = [
        " ".join([clause.text, *clause.commands])
        for clause in _clauses_in(text, (Mood.PROPOSED, Mood.UNCLEAR), known)
        if all(command_steps(command, known) for command in clause.commands)
    ]
    found = assignments(text[:LONGEST_SETTINGS])
    return [Proposal(f"{key} = {value}") for key, value in found if any(key in s for s in said)]


def _actions(text: str, moods: tuple[Mood, ...]) -> list[Proposal]:
    known = vocabulary()
    found = (p for clause in _clauses_in(text, moods, known) for p in _proposals(clause, known))
    return list(dict.fromkeys(found))


def _clauses_in(text: str, moods: tuple[Mood, ...], known: Vocabulary) -> Iterator[Clause]:
    for line, origin in lines(text):
        if origin is Origin.WRITTEN or is_command(line.lstrip("$ "), known):
            yield from (clause for clause in read_line(line, known) if clause.mood in moods)


@lru_cache(maxsize=256)  # one message is asked about in several ways
def read_line(line: str, known: Vocabulary) -> tuple[Clause, ...]:
    return tuple(_read_line(line, known))


def _read_line(line: str, known: Vocabulary) -> Iterator[Clause]:
    prose, commands = _lift_commands(line, known)
    subject, mood, is_announced = "", None, False
    for sentence in _SENTENCE.split(prose):
        for text, joined in clauses(sentence, known):
            own = tuple(next(commands, "") for _ in range(text.count(COMMAND)))
            if len(text) > LONGEST_CLAUSE:
                continue
            spells_out = mood is Mood.PROPOSED and _ASSIGNMENT.fullmatch(text.strip())
            leading = Mood.PROPOSED if is_announced or spells_out else mood if joined else None
            mood, action = read_mood(text, sentence[:LONGEST_CLAUSE], leading, known)
            about = subject if _REFERS_BACK.search(action) else ""
            needy, *needed = _NEEDS.split(text)
            yield Clause(text, mood, action, own, needy.strip() if needed else about)
            subject = _subject(text, known) or subject
            is_announced = _ANNOUNCEMENT.fullmatch(text.strip()) is not None


def _proposals(clause: Clause, known: Vocabulary) -> Iterator[Proposal]:
    done = clause.mood is Mood.DONE
    if not clause.commands and _could_fix(clause, known):
        yield Proposal(clause.action, None, done, clause.about)
    for command in clause.commands:
        if command_steps(command, known):
            aside = re.search(rf"{COMMAND} ?(\([^()]*\))", clause.action)
            yield Proposal(f"{command} {aside[1]}" if aside else command, command, done)


def _could_fix(clause: Clause, known: Vocabulary) -> bool:
    """False for "going now" and "updating the ticket", which are no attempts."""
    row = known.spell_out(words(clause.action))
    step = read_step(row, known)
    is_empty = step.operation in (SET, None) and not step.terms and not clause.about
    head = head_kinds(step.terms, step.prose, known)
    return bool(row) and not is_empty and not (head and head <= NO_FIX)


def _lift_commands(line: str, known: Vocabulary) -> tuple[str, Iterator[str]]:
    """The line with a mark in place of each command, so that it reads as a sentence."""
    prose, commands = "", []
    for index, piece in enumerate(_CODE.split(line.replace(COMMAND, " "))):
        if index % 2 and is_command(piece.strip(), known):
            prose += COMMAND
            commands.append(piece.strip())
            continue
        piece, taken = piece.replace("`", ""), 0
        piece = piece if index else piece.lstrip("$ ")
        for start, end in find_commands(piece, known):
            prose += piece[taken:start] + COMMAND + ("." if piece[end - 1] == ";" else "")
            commands.append(piece[start:end])
            taken = end
        prose += piece[taken:]
    return " ".join(_MARKUP.sub(" ", prose).split()), iter(commands)


def clauses(sentence: str, known: Vocabulary) -> Iterator[tuple[str, bool]]:
    """Each clause, and whether it goes on from the last: "don't restart or scale it"."""
    is_list = ", or " in sentence
    for part in _PAUSE.split(sentence):
        start = 0
        for joint in _AND.finditer(part):
            if _starts_action(part[joint.end() : joint.end() + 80], known):
                yield part[start : joint.start()], is_list or start > 0
                start = joint.end()
        yield part[start:], is_list or start > 0


def _starts_action(text: str, known: Vocabulary) -> bool:
    row = words(text)
    if text.startswith(COMMAND) or _OPENS_CLAUSE.match(text):
        return True
    if not row:
        return False
    is_verb = (
        verb_at(row, 0, known) or (row[0].stem,) in known.looking or row[0].stem in ("run", "tri")
    )
    takes_object = len(row) > 1 and row[1].text in english.DETERMINERS | english.PRONOUNS
    is_noun = row[0].text.endswith("s") or row[0].text in english.FILLER
    return not is_noun and bool(is_verb or takes_object or row[0].text.endswith("ed"))


def _subject(clause: str, known: Vocabulary) -> str:
    """What a clause is about: the targets that it names before its verb, or else its first noun."""
    row = words(clause)
    end = next((at for at, word in enumerate(row) if word.text in english.PREDICATES), len(row))
    if row and row[0].text in ("i", "we", "there"):
        return " ".join(word.text for word in row[end + 1 : end + 6] if is_telling(word))
    named = [w.name or w.text for w in row[:end] if w.name or (w.stem,) in known.kinds]
    if named:
        return " ".join(dict.fromkeys(named))
    nouns = [word.text for word in row[:end] if is_telling(word)]
    return " ".join(nouns[:1]) if end < len(row) or len(nouns) == 2 else ""
