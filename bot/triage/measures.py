"""The readings in a line of an alert: `cpu=97%`, `300 blocked`, `stage=upload`."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from bot.units import BYTES, SECONDS
from memory.terms import STOP_WORDS, terms

# Measurements within a factor of two agree, and those a factor of ten apart disagree.
AGREE_DECADES = 0.3
DISAGREE_DECADES = 1.0
OPPOSED = 2.0  # the gap between labelled measurements a hundredfold apart, or none and many

_AMOUNT = r"(\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,9})?)(%|[a-zA-Zµ]{1,4}\b)?"
_LABEL = r"\b(?P<before>[^\W\d][\w.-]{0,60})(?<!\.)(?P<link>=|: ?| (?:is |at |of |was )?)[<>~+]?"
_NO_LABEL = r"(?<![\w.:/,-])"
# It ends where no time, date or version goes on.
_VALUE = rf"(?P<value>{_AMOUNT}(?:(?:/| of ){_AMOUNT})?)(?![\w:-]|\.\d)"
_NOUN = r"(?:/\w+)? (?:of )?(?P<after>[^\W\d_]+\b(?!=))"  # it may be the next one's label too
_MEASURE = re.compile(rf"(?:{_LABEL}|{_NO_LABEL}){_VALUE}(?={_NOUN}|)")
_STATE = re.compile(r"\b([^\W\d][\w.]{0,60})=([^\W\d_]{1,30})(?![\w./:=-])")

_UNITS: dict[str, tuple[str, float]] = {
    "%": ("share", 0.01),
    "x": ("times", 1),
    "k": ("count", 1e3),
    "M": ("count", 1e6),  # the one unit whose case matters: 5m is minutes
    **{unit: ("time", seconds) for unit, seconds in SECONDS.items()},
    **{unit: ("size", size) for unit, size in BYTES.items()},
}


@dataclass(frozen=True, slots=True)
class Measure:
    text: str
    value: float | str
    labelled: bool = False  # written as name=value


Name = tuple[str, str]  # what is measured, and the kind of unit
Named = tuple[Name, float, re.Match[str]]


def measures(line: str) -> Iterator[tuple[Name, Measure]]:
    """A number goes by the word before it and, unless it is labelled, by the word after it."""
    for state in _STATE.finditer(line):
        if (name := state[1].casefold()) not in STOP_WORDS:
            yield (name, "state"), Measure(state[0], state[2].casefold())
    named: list[Named] = []
    topic, has_topic, _ = line.partition(": ")
    for found in _MEASURE.finditer(line):
        kind, value = _value(found["value"])
        labelled = found["link"] == "="
        name = " ".join(terms(found["before"] or "")) or (found["before"] if labelled else "")
        noun = "" if labelled else " ".join(terms(found["after"] or ""))
        if name:
            measure = Measure(found[0], value, labelled)
            named.append(((name, kind), value, found))
            yield (name, kind), measure
        if noun:
            if not name:
                measure = Measure(line[found.start("value") : found.end("after")], value)
            yield (noun, kind), measure
            if has_topic and kind == "share":
                yield (topic, kind), measure
    yield from _proportions(line, named)


def gap_between(one: Measure, other: Measure, kind: str) -> float:
    if isinstance(one.value, str) or isinstance(other.value, str):
        return float(one.value != other.value)
    low, high = sorted((one.value, other.value))
    if kind == "proportion":
        decades = 1.5 * (high - low)
    elif kind == "share":
        # Half the range apart is as telling as a factor of ten, and 0.1% is much like 0.4%.
        decades = max(2 * (high - low), math.log10((high + 0.01) / (low + 0.01)))
    elif low:
        decades = math.log10(high / low)
    else:
        decades = 1 + math.log10(max(high, 1)) if high else 0
    if decades >= OPPOSED and one.labelled and other.labelled:
        return OPPOSED
    return min(1, max(0, (decades - AGREE_DECADES) / (DISAGREE_DECADES - AGREE_DECADES)))


def _proportions(line: str, named: list[Named]) -> Iterator[tuple[Name, Measure]]:
    """`used=40 limit=40` is like `used=900 limit=900`, and unlike `used=40 limit=900`."""
    for ((name, kind), value, found), ((next_name, next_kind), other, last) in pairwise(named):
        if kind == next_kind != "share" and value and other:
            measure = Measure(line[found.start() : last.end()], min(value / other, other / value))
            yield (f"{name}/{next_name}", "proportion"), measure


def _value(text: str) -> tuple[str, float]:
    """`3Gi/4Gi` and `3 of 4` are shares."""
    (kind, value), *wholes = (_quantity(*amount) for amount in re.findall(_AMOUNT, text))
    for whole_kind, whole in wholes:
        if whole and whole_kind == kind:
            return "share", value / whole
    return kind, value


def _quantity(amount: str, unit: str) -> tuple[str, float]:
    kind, scale = _UNITS.get(unit) or _UNITS.get(unit.lower(), (unit or "count", 1))
    return kind, float(amount.replace(",", "")) * scale
