"""An alert's name, and the rule that stays the same while its numbers and state change."""

import re

from bot.reading import words
from bot.reading.environments import environment_class
from bot.reading.labels import (
    KNOWN_KEYS,
    NAME_KEYS,
    PAIR,
    RULE_KEYS,
    SERVICE_KEYS,
    SUBJECT_KEYS,
    SUMMARY_KEYS,
)
from bot.reading.layout import Role
from bot.reading.markup import URL
from bot.reading.post import Post
from bot.reading.services import NAME, POD_SUFFIX
from bot.reading.severity import is_severity
from bot.reading.state import ACTIONS, RECOVERY
from bot.text import word_set, words_of

MAX_NAME = 200

# The default title of Alertmanager and Grafana: the values of the labels that the alerts are
# grouped by, then in brackets the values of the other labels that they share. No keys.
GROUP_TITLE = re.compile(r"\[(?:FIRING|RESOLVED)[^\]]*\] *(.*?)(?:\(([^()]*)\))?(?: \|.*)?")
RULE_NAME = re.compile(r"[A-Z][A-Za-z0-9]*[a-z0-9][A-Z]\w*|[A-Z]{2,}[a-z]{2}\w*")
IDENTIFIER = re.compile(r"[a-z0-9][^\W\d_]*+[-_.:/\d][\w.:/-]*")
EXCEPTION = re.compile(r"[\w.:]*(?:Error|Exception)")
QUOTED_BY_ACTION = re.compile(r"\b(?:alert|incident|issue) #?\d+:? [\"“](.+)[\"”]")
RELAYED = re.compile(rf"\[(?:{'|'.join(sorted(words.MONITORS))})\]: ?$", re.IGNORECASE)
TAG_LIST = re.compile(r" on (?:[\w.-]+:[^\s,]+,? ?)+$")
TIMESTAMP = re.compile(
    r"\b\d{4}[-/.]\d\d[-/.]\d\d(?:[T ]\d\d:\d\d[\d:.,+-]*Z?)?|\b\d\d?:\d\d:\d\d[\d.]*"
    r"|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|UTC)\b"
)
# A number that stands alone is a reading; one inside a name, like `db-2`, is part of the name.
READING = re.compile(
    r"(?<![\w.-])(?<!http )"
    r"(?!\d+\.\d+\.\d+\.\d+)(?:\d[\d.,:]*[a-zµ%]{0,4}|[0-9a-f-]{7,}(?<=\d)[a-f]*)(?![\w-])"
)
VERDICT = re.compile(
    r" (?:is|went) (?:now |still |back )?(?:down|up|ok|critical|warning)(?= ?[.:(\[,-])"
)
CLAUSE_END = re.compile(r"[.:] | [-–—] ")
# "High", "low" and "error" stay: they tell "Traffic high" from "Traffic low".
NOT_OF_A_RULE = words.STATE_WORDS.union(
    words.FRAME, words.ALARMS, word_set("critical crit warning warn")
)


def name_of(post: Post) -> str | None:
    name = next(post.values(["alertname"]), None) or _from_headline(post) or _from_details(post)
    return name[:MAX_NAME] if name else None


def rule_of(name: str) -> str:
    """The name without what changes between two messages about one problem."""
    text = words.normalise(TIMESTAMP.sub(" ", POD_SUFFIX.sub("", name)))
    return " ".join(_rule_words(_first_clause(text))) or name.lower()


def _first_clause(text: str) -> str:
    """In `api is down (timeout)` and `backup failed on db-1: no space`, the reason varies."""
    verdict = VERDICT.search(text)
    if verdict and _rule_words(text[: verdict.start()]):
        return text[: verdict.end()]
    clause = CLAUSE_END.split(text, maxsplit=1)[0]
    is_complete = words.STATE_WORDS.intersection(words_of(clause)) and any(
        map(IDENTIFIER.fullmatch, _rule_words(clause))
    )
    return clause if is_complete else text


def _rule_words(text: str) -> list[str]:
    tokens = NAME.findall(READING.sub(" ", RECOVERY.sub(" ", text)))
    return [token for token in dict.fromkeys(tokens) if token not in NOT_OF_A_RULE]


def bare_values(post: Post) -> list[str]:
    """Label values that came without their keys."""
    values = [value for tags in post.values(["tags"]) for value in tags.replace(",", " ").split()]
    for line in post.lead:
        if title := GROUP_TITLE.fullmatch(line.text):
            grouped_by = title[1].split() if _is_value_list(title[1].split()) else []
            values += grouped_by + (title[2] or "").replace(",", " ").split()
    return [value for value in dict.fromkeys(values) if not RULE_NAME.fullmatch(value)]


def _is_value_list(values: list[str]) -> bool:
    """`HighLatency cart-api prod` is, and `RabbitMQ queue is growing` isn't."""
    prose = [
        value
        for value in values
        if not (RULE_NAME.fullmatch(value) or IDENTIFIER.fullmatch(value))
        and not (is_severity(value) or environment_class(value))
    ]
    return not prose or (len(prose) == 1 and len(values) == 1)


def _from_headline(post: Post) -> str | None:
    if not post.headline:
        return None
    text = post.headline.text
    if quoted := QUOTED_BY_ACTION.search(text):
        return quoted[1]
    if any(action.match(text.lower()) for action in ACTIONS.values()) and ": " not in text:
        return None
    if title := GROUP_TITLE.fullmatch(text):
        return _from_group_title(title[1].split(), (title[2] or "").split())
    if EXCEPTION.fullmatch(text):
        messages = [line.text for line in post.lines if line.role is Role.CODE]
        return ": ".join([text, *messages[:1]])
    names = [name for name in post.values(NAME_KEYS) if name in text]
    # "Payments team alert" heads every alert of its sender, and a log line names no rule.
    if post.headline.role is not Role.TITLE or words.ALARMS.intersection(words_of(text)):
        names += post.values(RULE_KEYS)
    for name in names:
        if not post.is_frame(name):
            return name
    if post.headline.key in SUMMARY_KEYS:
        text = PAIR.sub(r"\2", text)
    return _without_frame(TAG_LIST.sub("", text), post)


def _from_group_title(grouped_by: list[str], shared: list[str]) -> str:
    if _is_value_list(grouped_by) or "=" in "".join(grouped_by[1:2]):
        for value in grouped_by + shared:
            if RULE_NAME.fullmatch(value):
                return value
    return " ".join(grouped_by or shared)


def _from_details(post: Post) -> str | None:
    names = list(post.values(NAME_KEYS + SUMMARY_KEYS + SUBJECT_KEYS + SERVICE_KEYS))
    fields = [line for line in post.lines if line.role is Role.FIELD and line.key not in KNOWN_KEYS]
    names += [PAIR.sub(r"\2", field.text) for field in fields]
    names += [line.text for line in post.lines if line.role in (Role.PREVIEW, Role.CODE)]
    return next((_without_frame(name, post) for name in names if not post.is_frame(name)), None)


def _without_frame(text: str, post: Post) -> str:
    """Drops the markers at both ends: `[P2] Resolved: Disk full (critical)` is `Disk full`."""
    start, end = post.subject_span(text) or (0, len(text))
    # A pager that relays "[Prometheus]: Disk full" names the alert by all of it.
    if relayed := RELAYED.search(text, 0, start):
        start = relayed.start()
    if text[start - 1 : start] in ("[", "(", "【"):
        start -= 1
    if text[end : end + 1] in ("]", ")", "】"):
        end += 1
    name = text[start:end].strip()
    return URL.sub("", name).strip(" |-:") if " | http" in name else name
