"""The part of an alert that tells its problem apart, without the sender's boilerplate."""

import re

from bot.reading.labels import BOILERPLATE_KEYS, key_of
from bot.reading.layout import Role
from bot.reading.logs import condense
from bot.reading.markup import URL
from bot.reading.post import Line, Post
from bot.text import word_set, words_of

LINK_WORDS = word_set("""
    view open see show edit visit go click here more in on to the details labels annotations alert
    incident issue dashboard runbook silence graph logs workflow firing resolved
""")
NUMBER = re.compile(r"\b\d+")


def excerpt_of(post: Post) -> str:
    shown = [line for line in post.lines if line.role is not Role.PREVIEW] or post.lines
    # The members of a group differ only in their numbers.
    distinct: dict[str, str] = {}
    for line in shown:
        text = _without_urls(line)
        if not _is_boilerplate(line, post) and not LINK_WORDS.issuperset(words_of(text)):
            distinct.setdefault(NUMBER.sub("#", text), text)
    return condense("\n".join(distinct.values()))


def _is_boilerplate(line: Line, post: Post) -> bool:
    is_signature = line.role is Role.ASIDE and post.sender and line.text.startswith(post.sender)
    key = line.key or (key_of(line.text) if line.text.endswith(":") else None)
    return bool(is_signature) or key in BOILERPLATE_KEYS


def _without_urls(line: Line) -> str:
    """A URL inside a sentence is often what failed, so its host stays."""
    return URL.sub(_host, line.text).strip() if not URL.fullmatch(line.text) else ""


def _host(url: re.Match[str]) -> str:
    return url[0].split("/")[2].partition("?")[0]
