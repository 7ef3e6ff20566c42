"""Tokens as gpt-oss counts them, with a tokenizer that needs no download."""

import toktok

from bot.text import well_formed

ENCODING = "o200k_base"


def count_tokens(text: str) -> int:
    return int(toktok.batch_count([well_formed(text)], ENCODING)[0])


def clip(text: str, tokens: int) -> str:
    """As much of the start of `text` as fits in so many tokens."""
    start, total = toktok.truncate(well_formed(text), max(tokens, 0), ENCODING)
    return str(start) if total <= tokens else f"{start.rstrip()}…"
