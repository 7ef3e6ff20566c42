"""A text as a search: how much each of its words counts, and what is sent to Hindsight."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from memory.synonyms import concepts, meanings
from memory.terms import prose, terms

MAX_CHARACTERS = 8000
MAX_TERMS = 300  # the first ones; each costs a look-up
LONGEST_SERVICE = 6  # words joined by hyphens, before those that name a pod

# Weight of words that say where it hurts, or that it hurts, but not how: a service's name, the
# heading of an alert that has detail below it, and the words of any outage.
ASIDE = 0.45
EXACT = 0.6  # what the very word adds to a match on one of its synonyms
VAGUE = frozenset(
    meanings("""error errors fail failure high low slow down rate ratio latency timeout issue outage
    broken degraded elevated spike unavailable app api site server request user customer""")
)

_NAME = re.compile(r"\w+(?:-\w+)*")
_LABEL = re.compile(r"service[=:] ?$", re.IGNORECASE)


@dataclass(frozen=True)
class Query:
    prose: str
    weights: Mapping[str, float]
    telling: frozenset[str]  # terms that are neither vague nor a service's name
    heading: frozenset[str]  # terms of the first line, less those of a service's name
    services: frozenset[str]  # that it names

    @property
    def has_detail(self) -> bool:
        return bool(self.telling - self.heading)


def query_of(text: str, services: Mapping[str, str]) -> Query:
    """`services` maps the casefolded name of each known service to that name."""
    text, named = _without_services(text[:MAX_CHARACTERS].strip(), services)
    first_line, _, detail = text.partition("\n")
    of_services = set(terms(" ".join(named)))
    aside = VAGUE.union(meanings(" ".join(named)))
    words = terms(text)[:MAX_TERMS]
    stressed = set(terms(detail) or words) - VAGUE
    plain = {term: 1 if term in stressed else ASIDE for term in words}
    weights = dict(plain)
    for term, concept in concepts(words):
        weights[concept] = max(plain[term], weights.get(concept, 0))
        weights[term] = EXACT * plain[term]
    for term in of_services - set(words):
        weights[term] = ASIDE / len(of_services)
    return Query(
        prose=prose(text),
        weights=weights,
        telling=frozenset(weights) - aside,
        heading=frozenset(meanings(first_line)) - (aside - VAGUE),
        services=frozenset(named),
    )


def _without_services(text: str, services: Mapping[str, str]) -> tuple[str, set[str]]:
    """Takes out `order-api` and its pods. A name that is a word, such as `kafka`, has meaning."""
    named = set()

    def replace(found: re.Match[str]) -> str:
        is_labelled = _LABEL.search(text, max(0, found.start() - len("service: ")), found.start())
        parts = found[0].casefold().split("-", LONGEST_SERVICE)
        prefixes = ("-".join(parts[:length]) for length in range(len(parts), 0, -1))
        service = next(filter(None, map(services.get, prefixes)), found[0] if is_labelled else "")
        if service:
            named.add(service)
        return "" if is_labelled or "-" in service or "_" in service else found[0]

    return _NAME.sub(replace, text), named
