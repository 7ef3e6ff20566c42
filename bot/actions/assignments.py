"""A setting with its new value, as a config file or a command has it: `max_children = 160`."""

import re
from collections.abc import Iterator

_KEY = r"(?<![\w./-])-{0,2}(?P<key>[A-Za-z][\w.-]{1,80})"
_AMOUNT = r"\d[\d_,.]{0,20}(?<![,.])[A-Za-z%]{0,4}(?![\w:/-]|\.\d)"
_SWITCH = r"(?:true|false|on|off)\b"
_FORMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # size=5, "size": 5, <size>5
        rf"{_KEY}[\"']?(?: ?= ?|: |>)[\"']?(?P<value>{_AMOUNT}|{_SWITCH})",
        # --size 5
        rf"(?<!\S)--(?P<key>[a-z][\w-]{{1,80}}) (?P<value>{_AMOUNT})",
        # pool_size 5
        rf"(?<![\w./-])(?P<key>[a-z]{{1,30}}(?:[_.][a-z]{{1,30}}){{1,8}}) (?P<value>{_AMOUNT})",
    )
]


def assignments(text: str) -> Iterator[tuple[str, str]]:
    """Each key, with its value."""
    for form in _FORMS:
        yield from ((found["key"], found["value"]) for found in form.finditer(text))
