"""A setting with its new value, as a config file or a command has it: `max_children = 160`."""

import re
from collections.abc import Iterator

from bot.actions.cues import any_of
from bot.actions.objects import kinds_in, names_a_knob
from bot.actions.vocabulary import SCALE, Vocabulary
from bot.actions.words import Word, words

_AS_IT_IS = any_of(r"current(?:ly)?|right now|at the moment|atm|still|status")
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


def settings_in(text: str, is_acting: bool, known: Vocabulary) -> Iterator[tuple[str, str]]:
    """Each key that is being set, with its value. Readings are written in just the same way.

    `is_acting` says that the message proposes something, which a paste of readings doesn't.
    """
    if not is_acting and _AS_IT_IS.search(text):
        return
    for found in (found for form in _FORMS for found in form.finditer(text)):
        key, row = found["key"], known.spell_out(words(found["key"]))
        is_option = text[: found.end("key")].rsplit(maxsplit=1)[-1].lstrip("`").startswith("--")
        is_configuration = is_option or "." in key or names_a_knob(row, known)
        if is_configuration or (is_acting and not _moves_by_itself(row, known)):
            yield key, found["value"]


def _moves_by_itself(key: list[Word], known: Vocabulary) -> bool:
    """The number of replicas or of connections does, and their maximum doesn't."""
    is_limit = any(word.stem in known.limits for word in key)
    return not is_limit and bool(kinds_in(key, known) & (known.loads | known.usual[SCALE]))
