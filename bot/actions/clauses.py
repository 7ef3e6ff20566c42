"""A line of a message as clauses, each with its mood and its commands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from bot.actions import english
from bot.actions.commands import find_commands, is_command
from bot.actions.cues import COMMAND, any_of
from bot.actions.mood import Mood, read_mood
from bot.actions.objects import is_telling
from bot.actions.verbs import verb_at
from bot.actions.vocabulary import Vocabulary
from bot.actions.words import text_at, words
from bot.text import sentences

LONGEST_CLAUSE = 400  # characters; what runs longer without a pause is a paste, not speech
OPENING = 80  # characters after an "and", which show whether a new clause starts there
LONGEST_COMPLEMENT = 5  # words after "we have" or "there is"

_CODE = re.compile(r"`([^`]+)`")
_MARKUP = re.compile(
    r"<[@#!][^<>\s]*>|(?<!\S)@[\w.-]+"  # a mention
    r"|(?<!\S):[\w+-]+:"  # an emoji
    r"|^\W*\d{1,2}[.)] |^\s*[•$-] "  # a list's number or bullet, or a prompt
    r"|\*"
)
_PAUSE = re.compile(
    r"[,:] | [-–—]{1,2} |—|\.{3}|…"
    r"|(?<!what)(?<!mind)(?<!\bok)(?<!objections)"  # "what if" is one phrase
    r" (?=(?:so|but|then|because|since|while|until|unless|if|when|once|after|before|though|"
    r"although|otherwise|instead of (?=\w+ing)|rather than|without (?=\w+ing)) ?\b)",
    re.IGNORECASE,
)
_AND = re.compile(
    r"(?!(?<=stop) and start)"  # which is one verb
    r" (?:and then|and|or|\+|&|plus) ",
    re.IGNORECASE,
)
_CLAUSE_OPENER = any_of(r"i|we|i'll|we'll|i'm|let|let's|just|maybe|also|don't|do|see")
_ASSIGNMENT = re.compile(r"[\w.-]+ ?= ?\S+")
_ANNOUNCEMENT = re.compile(  # "quick fix: ..."
    r"(?:\w+ )?(?:fix|plan|proposal|idea|option|workaround|mitigation|suggestion|next steps?)",
    re.IGNORECASE,
)
_PRONOUN = any_of(r"it|them|em|that one|those|the (?:whole )?(?:thing|lot)")
_NEEDS = re.compile(r" (?:needs?|deserves?|could use|could do with) ")


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    mood: Mood
    action: str  # from its verb on
    commands: tuple[str, ...]
    about: str  # what its "it" or "them" stands for


@lru_cache(maxsize=256)  # one message is asked about in several ways
def read_line(line: str, known: Vocabulary) -> tuple[Clause, ...]:
    prose, commands = _lift_commands(line, known)
    read: list[Clause] = []
    subject = ""
    for sentence in (part for whole in sentences(prose) for part in whole.split("; ")):
        for text, joined in clauses(sentence, known):
            own = tuple(next(commands, "") for _ in range(text.count(COMMAND)))
            if len(text) > LONGEST_CLAUSE:
                continue
            leading = _leading_mood(read[-1], text, joined) if read else None
            mood, action = read_mood(text, sentence[:LONGEST_CLAUSE], leading, known)
            read.append(Clause(text, mood, action, own, _about(text, action, subject)))
            subject = _subject(text, known) or subject
    return tuple(read)


def clauses(sentence: str, known: Vocabulary) -> Iterator[tuple[str, bool]]:
    """Each clause, and whether it goes on from the last: "don't restart or scale it"."""
    is_list = ", or " in sentence
    for part in _PAUSE.split(sentence):
        start = 0
        for joint in _AND.finditer(part):
            if _starts_clause(part[joint.end() : joint.end() + OPENING], known):
                yield part[start : joint.start()], is_list or start > 0
                start = joint.end()
        yield part[start:], is_list or start > 0


def _lift_commands(line: str, known: Vocabulary) -> tuple[str, Iterator[str]]:
    """The line with a mark in place of each command, so that it reads as a sentence."""
    prose, commands = "", []
    for index, piece in enumerate(_CODE.split(line.replace(COMMAND, " "))):
        is_code = index % 2
        if is_code and is_command(piece.strip(), known):
            prose += COMMAND
            commands.append(piece.strip())
            continue
        piece, taken = piece.replace("`", ""), 0
        piece = piece if index else piece.lstrip("$ ")
        for start, end in find_commands(piece, known):
            full_stop = "." if piece[end - 1] == ";" else ""
            prose += piece[taken:start] + COMMAND + full_stop
            commands.append(piece[start:end])
            taken = end
        prose += piece[taken:]
    return " ".join(_MARKUP.sub(" ", prose).split()), iter(commands)


def _leading_mood(previous: Clause, text: str, joined: bool) -> Mood | None:
    """The mood that a clause takes over from the one before it."""
    is_announced = _ANNOUNCEMENT.fullmatch(previous.text.strip())
    spells_it_out = previous.mood is Mood.PROPOSED and _ASSIGNMENT.fullmatch(text.strip())
    if is_announced or spells_it_out:
        return Mood.PROPOSED
    return previous.mood if joined else None


def _about(clause: str, action: str, earlier_subject: str) -> str:
    if needs := _NEEDS.search(clause):
        return clause[: needs.start()].strip()  # "the proxy needs a restart"
    return earlier_subject if _PRONOUN.search(action) else ""


def _starts_clause(text: str, known: Vocabulary) -> bool:
    if text.startswith(COMMAND) or _CLAUSE_OPENER.match(text):
        return True
    row = words(text)
    if not row or row[0].text.endswith("s") or row[0].text in english.FILLER:
        return False
    first = row[0]
    is_verb = verb_at(row, 0, known) or (first.stem,) in known.looking
    takes_object = text_at(row, 1) in english.OBJECT_OPENERS
    return bool(
        is_verb or takes_object or first.stem in ("run", "tri") or first.text.endswith("ed")
    )


def _subject(clause: str, known: Vocabulary) -> str:
    """What a clause is about: the targets that it names before its verb, or else its first noun."""
    row = words(clause)
    verb = next((at for at, word in enumerate(row) if word.text in english.PREDICATES), len(row))
    before, after = row[:verb], row[verb + 1 :]
    if text_at(row, 0) in ("i", "we", "there"):
        return " ".join(word.text for word in after[:LONGEST_COMPLEMENT] if is_telling(word))
    named = [word.name or word.text for word in before if word.name or (word.stem,) in known.kinds]
    if named:
        return " ".join(dict.fromkeys(named))
    nouns = [word.text for word in before if is_telling(word)]
    is_statement = verb < len(row) or len(nouns) == 2  # "thumbnailer wedged"
    return nouns[0] if nouns and is_statement else ""
