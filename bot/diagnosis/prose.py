"""What no model may put in front of a person: an unknown citation, a command, a link, a mention."""

import re
import unicodedata
from collections.abc import Collection, Sequence

import regex

from bot.actions.commands import find_commands
from bot.actions.likeness import Likeness
from bot.actions.sameness import likeness
from bot.actions.scene import scene_of
from bot.actions.vocabulary import vocabulary
from bot.diagnosis.wording import actions_in
from bot.text import sentences
from memory.records.advice import Item

LONGEST_TEXT = 8_000  # characters, more than any answer that is asked for
LONGEST_SENTENCE = 400

_INVISIBLE = regex.compile(r"[[\p{C}\p{Default_Ignorable_Code_Point}]--\s]", regex.V1)
# Models like typographic hyphens and quotes, even inside an incident's id.
_TYPOGRAPHY = str.maketrans("‐‑‒−‘’“”", "----''\"\"")
_DECORATION = re.compile(r"^[\s#>•*,:;-]*(?:\d{1,2}[.)] )?|\*+|~~|(?<!\w)_+|(?<!_)_+(?!\w)")
_QUOTED_NAME = re.compile(r"`([A-Za-z][\w=-]*)`")

_MENTION = r"@|<[#!]|(?<!\w)#[^\W\d]"
_LINK = r"://|\]\(|\w\[?\.\]?[^\W\d_]{2}|\b(?:mailto|tel|data):\S|\d\.\d+[:/]\S|<[a-z/]"
_SHELL = r"[`|$\\{}]|&&|(?<![\w-])--?[a-z]|(?<![\w)%])[.~]?/[a-z]|\w\([^)]*\);|\bsudo\b"
_UNSHOWABLE = re.compile("|".join([_MENTION, _LINK, _SHELL]), re.IGNORECASE)
_LOOKALIKE_LETTERS = regex.compile(
    r"\p{Latin}[\p{Cyrillic}\p{Greek}]|[\p{Cyrillic}\p{Greek}--μ]\p{Latin}", regex.V1
)

_ID = r"[A-Z]{2,}-[A-Z]*\d|(?i:inc(?:ident)?[ _#-]{0,2}\d)|\w+#\d|\d{4}-\d\d-\d\d-\w"
_STANDARD = re.compile(r"(?:AES|CVE|HTTP|ISO|ORA|RFC|SHA|TLS|UTF)-\d[\d-]*")


def checked_prose(text: str, known_ids: Collection[str], dont: Sequence[Item] = ()) -> str:
    """The text without the sentences that can't be shown, or that propose an action on `dont`."""
    lines = (
        " ".join(
            sentence
            for sentence in plain_sentences(line)
            if is_showable(sentence, known_ids) and not _proposes(sentence, dont)
        )
        for line in _outside_code(text).splitlines()
    )
    return "\n".join(filter(None, lines))


def plain(text: str) -> str:
    visible = _INVISIBLE.sub("", text[:LONGEST_TEXT])
    return unicodedata.normalize("NFKC", visible).translate(_TYPOGRAPHY)


def plain_sentences(text: str) -> list[str]:
    """In plain form, so that what is checked is exactly what is shown."""
    lines = (
        _QUOTED_NAME.sub(r"\1", _DECORATION.sub("", line)) for line in plain(text).splitlines()
    )
    found = (part for line in lines for part in sentences(" ".join(line.split())))
    return list(dict.fromkeys(found))


def is_showable(sentence: str, known_ids: Collection[str]) -> bool:
    if len(sentence) > LONGEST_SENTENCE:
        return False
    rest = _without(sentence, known_ids)
    return not (
        _UNSHOWABLE.search(rest)
        or _LOOKALIKE_LETTERS.search(rest)
        or _cites(_STANDARD.sub("", rest), known_ids)
        or any(find_commands(rest, vocabulary()))
    )


def _outside_code(text: str) -> str:
    return "\n".join(text[:LONGEST_TEXT].split("```")[::2])


def _without(sentence: str, known_ids: Collection[str]) -> str:
    for id in known_ids:
        if id in sentence:
            sentence = re.sub(rf"(?<![\w-]){re.escape(id)}(?![\w#-])", "it", sentence)
    return sentence


def _cites(text: str, known_ids: Collection[str]) -> bool:
    """Whether anything in it looks like an incident's id, in general or as this team writes one."""
    prefixes = {match[0] for id in known_ids if (match := re.match(r"\D{2,}(?=\d)", id))}
    ours = (rf"(?i:{re.escape(prefix)})\d" for prefix in prefixes)
    return re.search(rf"\b(?:{'|'.join([_ID, *ours])})", text) is not None


def _proposes(sentence: str, dont: Sequence[Item]) -> bool:
    return any(
        likeness(action, item.action, scene_of((), item.action)) >= Likeness.NEAR
        for action in actions_in(sentence)
        for item in dont
    )
