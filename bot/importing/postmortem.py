"""An incident's fields, from the sections of its write-up."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from typing import Any

from bot.importing.names import Role, field_of, fields_in
from bot.importing.outline import Section, prose_of
from bot.importing.story import attempts_of
from bot.narrative.cues import (
    CAUSAL,
    CONCLUDED,
    DIAGNOSIS,
    TRIGGERED,
    TROUBLE,
    UNSETTLED,
)
from bot.narrative.dates import DateOrder, date_in
from bot.narrative.prose import excerpt, plain, unstamped
from bot.narrative.signs import tells_of_recovery
from bot.text import sentences, shorten
from memory.records.incident import ActionItem

# A card shows the start of each field. The whole text is kept beside them.
LONGEST_FIELD = 700
LONGEST_VALUE = 120

PLACEHOLDER = re.compile(
    r"\W{0,40}(?:n/?a|none|nothing|unknown|tb[acd]|todo|x+|no \w+ (?:added|provided|yet)"
    r"|all times .*|(?:y{4}|dd|mm)[-/].*|\{\{.*\}\}|<[^<>]*>|\[[^\[\]]*\])?\W{0,40}",
    re.I,
)
INSTRUCTION = re.compile(
    r"\W*(?:please |briefly )?(?:describe|include|list|explain|summari[sz]e|provide|insert|enter"
    r"|fill (?:in|out)|write|be (?:very )?specific|link to|e\.g\.|for example[:,]|example:"
    r"|a (?:short|brief|quick) (?:summary|description))\s|.{0,80}\b(?:goes here|this template)\b",
    re.I,
)
PRAISE = re.compile(r"went (?:well|right)|lucky", re.I)
CHECKBOX = re.compile(r"\[([ xX])\]\s*")
DONE = re.compile(
    r"[(\[|:–-]\s*(?:done|completed?|closed)\s*(?:[)\]|]|\.?$)|(?-i:(?<!NOT) DONE$)|^~~|✅|☑", re.I
)


def labelled_fields(sections: list[Section]) -> dict[str, str]:
    labelled: dict[str, str] = {}
    for section in sections:
        if field_of(section.heading) and len(section.passages) == 1:
            labelled.setdefault(section.heading, plain(section.passages[0].text))
        for name, value in section.labelled.items():
            labelled.setdefault(name, value)
    real = {name: value for name, value in labelled.items() if not PLACEHOLDER.fullmatch(value)}
    return fields_in({name: shorten(value, LONGEST_FIELD) for name, value in real.items()})


def narrative_fields(text: str, sections: list[Section]) -> dict[str, Any]:
    summary = _said(sections, Role.SUMMARY) or _said(sections, None)
    cause = _said(sections, Role.CAUSE) or _causes(sections, summary)
    triggers = [sentence for sentence in summary + cause if TRIGGERED.search(sentence)]
    return {
        "symptoms": excerpt(_symptoms(sections, summary), LONGEST_FIELD),
        "root_cause": excerpt(cause, LONGEST_FIELD),
        "trigger": excerpt(_said(sections, Role.TRIGGER) or triggers[:1], LONGEST_FIELD) or None,
        "attempts": attempts_of(text, sections),
        "lesson": excerpt(_lessons(sections), LONGEST_FIELD),
        "action_items": tuple(_action_items(sections)),
    }


def times(
    sections: list[Section], fields: dict[str, str], names: list[str], order: DateOrder | None
) -> tuple[datetime | None, datetime | None]:
    """A date copied from the last write-up is common, so the day that most places agree on wins."""
    timeline = " ".join(
        f"{section.heading} {' '.join(passage.text for passage in section.passages)}"
        for section in sections
        if section.role is Role.TIMELINE
    )
    opening = " ".join(_said(sections, Role.SUMMARY, None))
    places = [fields.get("started_at", ""), *names, opening, timeline]
    dates = [date for place in places if (date := date_in(place, order))]
    if not dates:
        return None, None
    votes = Counter(date.date() for date in dates)
    start = max(dates, key=lambda date: votes[date.date()])
    end = date_in(fields.get("resolved_at", ""), order)
    return start, end if end and end > start and start.time() != time() else None


def _said(sections: list[Section], *roles: Role | None) -> list[str]:
    """The sentences under these roles, without what is left of a template."""
    sections = [section for section in sections if section.role or not field_of(section.heading)]
    passages = (p.text for p in prose_of(sections, *roles) if not PLACEHOLDER.fullmatch(p.text))
    said = (unstamped(plain(sentence)) for passage in passages for sentence in sentences(passage))
    return [one for one in said if not PLACEHOLDER.fullmatch(one) and not INSTRUCTION.match(one)]


def _symptoms(sections: list[Section], summary: list[str]) -> list[str]:
    """What was seen, as far as it can be told from what was found out later."""
    troubles = [one for one in summary if TROUBLE.search(one) and not tells_of_recovery(one)]
    seen = [one for one in troubles if not CAUSAL.search(one)] or troubles[:1] or summary[:1]
    entries = _said(sections, Role.TIMELINE)
    first_signs = [one for one in entries if TROUBLE.search(one) and not DIAGNOSIS.search(one)]
    stated = _said(sections, Role.SYMPTOMS)
    return stated + seen if stated else seen + first_signs[:2]


def _causes(sections: list[Section], summary: list[str]) -> list[str]:
    """With no section for the cause, the sentences that come nearest to naming it."""
    told = [one for one in summary if CAUSAL.search(one) and not UNSETTLED.search(one)]
    later = _said(sections, Role.LESSONS, Role.RESOLUTION, Role.TIMELINE, Role.REVIEW, None)
    found = [one for one in later if CONCLUDED.search(one) and not UNSETTLED.search(one)]
    return told + _said(sections, Role.FACTORS) or found[:2]


def _lessons(sections: list[Section]) -> list[str]:
    regrets = [section for section in sections if not PRAISE.search(section.heading)]
    return _said(sections, Role.LESSONS) or _said(_lists_only(regrets, Role.REVIEW), Role.REVIEW)


def _lists_only(sections: list[Section], role: Role) -> list[Section]:
    """Where there is a list, the prose around it is an introduction or a template's advice."""
    if not any(passage.listed for passage in prose_of(sections, role)):
        return sections
    return [replace(one, passages=[p for p in one.passages if p.listed]) for one in sections]


def _action_items(sections: list[Section]) -> Iterator[ActionItem]:
    for passage in prose_of(_lists_only(sections, Role.ACTION_ITEMS), Role.ACTION_ITEMS):
        text = plain(passage.text)
        box = CHECKBOX.match(text)
        done = box[1] != " " if box else bool(DONE.search(text))
        cells = text[box.end() if box else 0 :].split("|")
        task = DONE.sub("", max(cells, key=lambda cell: len(cell.split()))).strip("~ ")
        if not PLACEHOLDER.fullmatch(task):
            yield ActionItem(text=shorten(task, LONGEST_FIELD), done=done)
