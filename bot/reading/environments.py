"""The many spellings of a few environments."""

import re

from bot.text import words_of

SPELLINGS = {
    spelling: environment
    for environment, listing in {
        "production": "production prod prd live produktion producción produção",
        "staging": "staging stage stg preprod preproduction nonprod nonproduction uat",
        "testing": "testing test tst qa",
        "development": "development develop dev sandbox",
    }.items()
    for spelling in listing.split()
}

# These name an environment only under a label: "load test", "live chat".
EVERYDAY = ("live", "test", "testing", "stage", "develop")
UNLABELLED = re.compile(
    r"(?<![a-z])(?!(?<=/)dev)"  # /dev/sda1 is a disk
    rf"(?:pre-|non-)?(?:{'|'.join(sorted(SPELLINGS.keys() - EVERYDAY))})(?![a-z])",
    re.IGNORECASE,
)


def environment_in(text: str) -> str | None:
    """The first environment that unlabelled text names, as it is spelt there."""
    found = UNLABELLED.search(text)
    return found[0] if found else None


def environment_class(name: str | None) -> str | None:
    """`prod`, `PRD` and `eu-prod2` are all "production". None for a name that says nothing."""
    words = [word.rstrip("0123456789") for word in words_of(name or "")]
    for before, word in zip(["", *words], words, strict=False):
        if environment := SPELLINGS.get(before + word) or SPELLINGS.get(word):
            return environment
    return None
