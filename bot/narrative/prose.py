"""Prose without its markup, and whether it is English."""

import re
from collections.abc import Iterable

from bot.narrative.dates import STAMP
from bot.text import shorten

# Past this it is a pasted log, not something that a person wrote.
LONGEST_SENTENCE = 700

CODE = re.compile(r"`{1,3}([^`]{1,400})`{1,3}")
LINK = re.compile(r"(!?)\[([^\[\]]{0,300})\](?:\([^()\s]{0,2000}\)|\[[^\[\]]{0,80}\])")
SLACK_LINK = re.compile(r"<https?://[^|<>\s]{1,2000}\|([^<>]{1,300})>")
EMPHASIS = re.compile(
    r"(`[^`]{1,400}`)|\*{1,3}(?=\w)|(?<=\S)\*{1,3}|(?<!\w)_{1,2}(?=\w)|(?<=\S)_{1,2}(?!\w)"
    r"|</?(?:br|b|i|p|em|strong|span|div|details|summary)\b[^<>]{0,200}>|\[\^\w{1,9}\]|\{\{|\}\}"
)

ENGLISH_WORDS = re.compile(
    r"\b(?:the|to|of|and|was|were|is|are|we|it|for|with|that|this|not|on|by|from|at|after|but)\b"
    r"|[a-z]{3}(?:ed|ing)\b",
    re.I,
)
# Grammar words of the languages that borrow "rollback" and "restart", negations first.
FOREIGN_WORDS = re.compile(
    r"\b(?:nicht|keine?|ohne|und|wurden?|der|das|pas|aucune?|une|les|été|não|nao|sem|foi|uma|del"
    r"|los|las|una|que|pero|se|el|la|niet|geen|het|een|werd|inte|ikke|och|og|blev|nie|się|ei|della"
    r"|che|il|tidak|yang|değil)\b(?![-/.]\w)"
)
FOREIGN_SCRIPT = re.compile(r"[^\W\d_a-zA-ZÀ-ž]{2}")


def plain(text: str) -> str:
    """On one line, with code left in its backticks."""
    text = SLACK_LINK.sub(r"\1", " ".join(text.split()))
    text = LINK.sub(lambda link: "" if link[1] else link[2], text)
    text = EMPHASIS.sub(lambda found: found[1] or (" " if found[0][0] == "<" else ""), text)
    return " ".join(text.split()).strip("| ")


def unstamped(text: str) -> str:
    stamp = STAMP.match(text)
    return text[stamp.end() :] if stamp else text


def excerpt(pieces: Iterable[str], limit: int) -> str:
    """As many of the leading pieces as fit, as one paragraph."""
    text = ""
    for piece in dict.fromkeys(pieces):
        if text and len(text) + len(piece) >= limit:
            break
        text += (" " if text.endswith(tuple(".!?:;。")) else ". " if text else "") + piece
    return shorten(text, limit)


def is_foreign(text: str) -> bool:
    """Whether it shows a sign of a language other than English."""
    prose = CODE.sub("", text)
    return bool(FOREIGN_WORDS.search(prose) or FOREIGN_SCRIPT.search(prose))


def is_english(text: str) -> bool:
    """Even a terse timeline has a grammar word or an English ending in every twelve words."""
    words = len(re.findall(r"(?<!\S)[^\W\d_]+[.,]?(?!\S)", CODE.sub("", text)))
    return len(ENGLISH_WORDS.findall(text)) >= words // 12
