"""For a security alert: its indicators, where they appeared before, and a likely tactic."""

import ipaddress
import re
from collections.abc import Iterable, Iterator, Sequence

from bot.triage.citing import cite
from bot.triage.kinship import newest_first
from bot.triage.tactics import is_about_security, tactic_of
from memory.records.advice import Note, Security
from memory.records.incident import Incident

MAX_CHARACTERS = 6000
MOST_INDICATORS = 8
MOST_SEEN = 4
MOST_EXAMINED = 40  # of the incidents that mention one; the newest
LONGEST_INDICATOR = 255  # characters, as for a domain

_TOKEN = re.compile(r"[\w.:@+-]+")
_HASH = re.compile(r"[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}", re.IGNORECASE)
_DOMAIN = re.compile(r"(?:[\w.+-]+@)?(?:[a-z0-9-]+\.)+([a-z]{2,12})")
_PORT = re.compile(r"(?<=[^:]):\d{1,5}$")
_ACCOUNT = re.compile(
    r"\b(?:user(?:name)?|account|principal|actor)(?:=|: )[\"'`]?([\w.:@\\/-]{2,100})", re.IGNORECASE
)
# Most dotted names in an alert are files, classes and settings, so only these count as domains.
_TOP_LEVEL = """com net org io co info biz xyz top site online club cloud dev app me cc tk ws ru cn
    su ir kp uk de fr nl br in jp eu us gov edu onion example test"""


def security_of(
    text: str, applying: Sequence[Incident], incidents: Iterable[Incident]
) -> Security | None:
    text = text[:MAX_CHARACTERS]
    if not is_about_security(text) and not any(incident.indicators for incident in applying):
        return None
    found = indicators(text)
    lesson = " ".join(f"{each.title} {each.root_cause}" for each in applying[:1])
    return Security(
        indicators=found,
        tactic=tactic_of(text) or tactic_of(lesson),
        seen=tuple(_seen(found, incidents))[:MOST_SEEN],
    )


def indicators(text: str) -> tuple[str, ...]:
    """Addresses, domains, hashes and accounts, also when written as `evil[.]example`."""
    text = text.replace("[.]", ".")
    tokens = (
        token.strip(".:") for token in _TOKEN.findall(text) if len(token) <= LONGEST_INDICATOR
    )
    found = [indicator for token in tokens if (indicator := _indicator(token))]
    accounts = [account.rstrip(".:") for account in _ACCOUNT.findall(text)]
    return tuple(dict.fromkeys([*found, *accounts]))[:MOST_INDICATORS]


def _indicator(token: str) -> str | None:
    host = _PORT.sub("", token) if "." in token else token
    if _HASH.fullmatch(digest := token.rpartition(":")[2]):
        return digest.lower()
    if (domain := _DOMAIN.fullmatch(host)) and ("@" in host or domain[1] in _TOP_LEVEL.split()):
        return host
    try:
        return str(ipaddress.ip_address(host))
    except ValueError:
        return None


def _seen(found: Sequence[str], incidents: Iterable[Incident]) -> Iterator[Note]:
    if not found:
        return
    mentioning = (each for each in incidents if _mentions(each, found))
    for incident in newest_first(mentioning)[:MOST_EXAMINED]:
        for indicator in found:
            whole = rf"(?<![\w.-]){re.escape(indicator)}(?![\w-]|\.\w)"  # 10.0.0.1, not 10.0.0.12
            if re.search(whole, _record(incident)):
                yield Note(text=indicator, incident=cite(incident))


def _record(incident: Incident) -> str:
    return " ".join([*incident.indicators, incident.alert, incident.symptoms])


def _mentions(incident: Incident, found: Sequence[str]) -> bool:
    record = _record(incident)
    return any(indicator in record for indicator in found)
