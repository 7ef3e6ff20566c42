"""Plain text in any language: its words, and making it fit."""

import re

WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


def overlap(one: str, other: str) -> float:
    """The share of their words that two texts have in common."""
    these, those = set(words_of(one)), set(words_of(other))
    return len(these & those) / max(len(these | those), 1)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0] + "…"


def well_formed(text: str) -> str:
    """JSON can carry half an emoji, which no store or tokenizer accepts."""
    return text.encode(errors="replace").decode()
