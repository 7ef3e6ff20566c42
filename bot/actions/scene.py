"""What is failing, which decides what the words of an action refer to."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from bot.actions.objects import Term
from bot.actions.steps import Step
from bot.actions.vocabulary import SCALE, Vocabulary
from bot.actions.words import Word, phrase, words

LONGEST_ALERT = 20_000  # characters
LONGEST_NAME = 100

_INSTANCE_SUFFIX = re.compile(r"(?:-[a-z]{0,4}\d\w*)+(?:-\w{5})?$")  # web-1, web-7d9f8-x2kqz


@dataclass(frozen=True, eq=False)
class Scene:
    services: frozenset[str]
    service_stems: frozenset[str]
    alert: tuple[Word, ...]
    names: frozenset[str]  # in the alert
    stems: frozenset[str]  # of the alert and of its precedents

    def owns(self, term: Term) -> bool:
        """Naming the failing service adds nothing: "restart checkout" is "restart it"."""
        if term.name:
            return family(term.name) in self.services
        return term.stem in self.service_stems and not term.kinds

    def amount_of(self, step: Step, known: Vocabulary) -> Word | None:
        """What the alert gives as the present value of a step's target."""
        names = {term.name for term in step.terms if term.name and not self.owns(term)}
        kinds = step.kinds
        is_fleet = step.operation == SCALE or (kinds and kinds <= known.usual[SCALE])
        counted = known.usual[SCALE] if is_fleet else kinds & known.settings - known.loads
        for word, following in pairwise(self.alert):
            is_target = word.name in names or known.kinds.get((word.stem,), frozenset()) & counted
            if is_target and word.name not in self.services and following.amount is not None:
                return following
        return None


@lru_cache(maxsize=256)
def scene_of(services: tuple[str | None, ...], alert: str = "", precedents: str = "") -> Scene:
    names = frozenset(service.lower() for service in services if service)
    said = tuple(word for word in words(alert[:LONGEST_ALERT]) if word.text != "to")
    return Scene(
        services=names,
        service_stems=frozenset(phrase(" ".join(names))),
        alert=said,
        names=frozenset(family(word.name) for word in said if word.name),
        stems=frozenset([*(word.stem for word in said), *phrase(precedents[:LONGEST_ALERT])]),
    )


def family(name: str) -> str:
    """A name without the part that tells its instances apart."""
    return _INSTANCE_SUFFIX.sub("", name[:LONGEST_NAME])
