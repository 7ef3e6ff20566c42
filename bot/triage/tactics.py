"""Which ATT&CK tactic a text suggests, by the phrases in tactics.yml."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import yaml

from memory.terms import terms

MAX_CHARACTERS = 6000


@dataclass(frozen=True)
class _Phrases:
    sure: tuple[str, ...]
    possible: tuple[str, ...]

    def count_in(self, said: str) -> int:
        """A sure phrase counts twice."""
        sure = sum(phrase in said for phrase in self.sure)
        return 2 * sure + sum(phrase in said for phrase in self.possible)


@lru_cache(maxsize=256)
def is_about_security(text: str) -> bool:
    said = _spaced(text)
    sources, tactics = _tactics()
    return any(phrase in said for each in (sources, *tactics.values()) for phrase in each.sure)


@lru_cache(maxsize=256)
def tactic_of(text: str) -> str | None:
    said = _spaced(text)
    _, tactics = _tactics()
    counts = {name: phrases.count_in(said) for name, phrases in tactics.items()}
    best = max(reversed(counts), key=counts.__getitem__)
    return best if counts[best] else None


@cache
def _tactics() -> tuple[_Phrases, dict[str, _Phrases]]:
    listed = yaml.safe_load(Path(__file__).with_name("tactics.yml").read_text("utf-8"))
    tactics = {name: _phrases(phrases) for name, phrases in listed["tactics"].items()}
    return _phrases(listed["sources"]), tactics


def _phrases(listing: str) -> _Phrases:
    phrases = listing.split(", ")
    return _Phrases(
        sure=tuple(_spaced(phrase) for phrase in phrases if not phrase.startswith("?")),
        possible=tuple(_spaced(phrase) for phrase in phrases if phrase.startswith("?")),
    )


def _spaced(text: str) -> str:
    return f" {' '.join(terms(text[:MAX_CHARACTERS]))} "
