"""Slack's mrkdwn as plain text."""

import re

URL = re.compile(r"\bhttps?://[^\s<>|\"]+")
LINK = re.compile(r"<((?:https?://|mailto:|slack://|[@#!])[^<>|]*)(?:\|([^<>]*))?>")
EMOJI = re.compile(
    r"(?<![\w:)}])(?::(?:[a-z][a-z0-9_+-]{0,60}|[+-]1):)+"
    r"|[\u2139\u231a-\u23ff\u25a0-\u2793\u27a1\u2b00-\u2bff\U0001f000-\U0001faff\ufe0f]"
)
CODE = re.compile(r"(```.*?```|`[^`\n]+`)", re.DOTALL)
EMPHASIS = {
    "*": re.compile(r"(?<![\w*])\*{1,2}(?=[^\s*])([^*\n]+)(?<=\S)\*{1,2}(?!\*)"),
    "_": re.compile(r"(?<!\w)_(?=[^\s_])((?:[^\n_]|(?<=[^\W_])_){1,200}?)(?<=[^\s_])_(?!\w)"),
}


def plain(mrkdwn: str) -> str:
    """Links become their labels and emphasis goes. Code keeps its backticks and its content."""
    pieces = CODE.split(LINK.sub(_label, mrkdwn))
    pieces[::2] = map(_without_emphasis, pieces[::2])
    return unescape("".join(pieces))


def unescape(text: str) -> str:
    # Slack escapes only these three; html.unescape would also rewrite `&copy=1` in a URL.
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _label(link: re.Match[str]) -> str:
    target, label = link.groups()
    if target.startswith("!date"):
        return label or ""
    if target[0] in "@!#":
        sigil = "#" if target[0] == "#" else "@"
        return sigil + (label or target[1:]).lstrip("@#")
    return label or target


def _without_emphasis(text: str) -> str:
    for mark, pattern in EMPHASIS.items():
        if mark in text:
            text = pattern.sub(lambda emphasised: emphasised[1], text)
    return text
