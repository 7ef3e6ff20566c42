"""Plain text in any language: its words and sentences, and making it fit."""

import re

WORD = re.compile(r"[^\W_]+")
SENTENCE_END = re.compile(
    r"`[^`\n]{1,400}`"  # stepped over
    r"|(?P<end>(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bca)(?<!\bapprox)[.!?][\"”')*_]{0,2}(?=\s|$)|。)"
)


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def overlap(one: str, other: str) -> float:
    """The share of their words that two texts have in common."""
    these, those = set(words_of(one)), set(words_of(other))
    return len(these & those) / max(len(these | those), 1)


def sentences(passage: str) -> list[str]:
    """Each is a verbatim piece of the passage."""
    ends = [found.end() for found in SENTENCE_END.finditer(passage) if found["end"]]
    pieces = (passage[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [piece.strip() for piece in pieces if piece.strip()]


def shorten(text: str, limit: int) -> str:
    """At the end of a word, unless that loses most of it, as in a script with no spaces."""
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit // 2, limit - 1)
    return text[: space if space > 0 else limit - 1] + "…"


def well_formed(text: str) -> str:
    """JSON can carry half an emoji, which no store or tokenizer accepts."""
    return text.encode(errors="replace").decode()
