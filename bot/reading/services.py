"""Recognises the services that memory knows, however a message spells them."""

import re
from collections.abc import Iterable, Iterator, Mapping

from bot.reading.environments import SPELLINGS
from bot.text import words_of

NAME = re.compile(r"[^\W_]+(?:[-_][^\W_]+)*")
# Kubernetes draws the random parts of a pod's name from an alphabet without vowels.
POD_SUFFIX = re.compile(
    r"-(?:[0-9a-f]{8,10}-[a-z0-9]{5}"
    r"|(?:[b-df-hj-np-tv-z0-9]{6,10}-[a-z0-9]{5})"
    r"|(?=[a-z]{0,4}\d)(?=\d{0,4}[a-z])[b-df-hj-np-tv-xz24-9]{5})(?![\w-])"
)
ORDINAL = re.compile(r"-\d+$")
MAX_WORDS = 4  # in a service name written with spaces


class Services:
    """Service names and a team's aliases for them. A look-up costs the same for any number."""

    def __init__(self, names: Iterable[str], aliases: Mapping[str, str]) -> None:
        spellings = {name: name for name in names} | {name: name for name in aliases.values()}
        self._names = {service_key(spelt): name for spelt, name in {**spellings, **aliases}.items()}
        self._names.pop("", None)

    def known(self, spelling: str) -> str | None:
        """The service that a name, an alias, a pod or a numbered host stands for."""
        stem = workload(spelling)
        in_any_environment = [word for word in words_of(stem) if word not in SPELLINGS]
        return (
            self._names.get(service_key(spelling))
            or self._names.get(service_key(stem))
            or self._names.get("".join(in_any_environment))
        )

    def find(self, text: str) -> str | None:
        return next(self.named_in(text), None)

    def named_in(self, text: str) -> Iterator[str]:
        """The known services in the text, in order; of two that start together, the longer."""
        names = NAME.findall(text) if self._names else []
        keys = [service_key(name) for name in names]
        for start, name in enumerate(names):
            spaced = ("".join(keys[start : start + words]) for words in range(MAX_WORDS, 1, -1))
            service = next(filter(None, map(self._names.get, spaced)), None)
            alone = self.known(name) if "-" in name else self._names.get(keys[start])
            if found := service or alone:
                yield found


def workload(pod: str) -> str:
    """`cart-5f6d7c8b9-zt4lp` and `cart-0` both belong to `cart`."""
    return ORDINAL.sub("", POD_SUFFIX.sub("", pod))


def service_key(name: str) -> str:
    """The same for `order-api`, `OrderAPI` and `order api`."""
    return "".join(words_of(name))


NO_SERVICES = Services((), {})
