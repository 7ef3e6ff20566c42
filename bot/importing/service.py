"""The service of a write-up that has no label for it.

A wrong service counts against a precedent, and is then recognised in every alert that has the
word. So a plain word is never guessed, and of several names none is picked.
"""

import re

from bot.reading import Services

SERVICE_SHAPED = re.compile(
    r"(?<![\w.-])(?:[a-z\d]+-)+(?<!self-)(?<!-of-)(?<!-a-)"  # not "denial-of-service"
    r"(?:api|service|svc|worker|gateway|db)(?![\w-])"
)


def service_in(title: str, symptoms: str, known: Services) -> str | None:
    shaped = SERVICE_SHAPED.findall(title) or SERVICE_SHAPED.findall(symptoms)
    names = set(known.named_in(title)) or {known.known(name) or name for name in shaped}
    return names.pop() if len(names) == 1 else None
