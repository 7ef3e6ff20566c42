"""What a document is: a write-up, a log of many, a runbook, or nothing to remember."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from bot.importing.contents import Contents, Entry, Options, digest_of
from bot.importing.files import File, Skipped
from bot.importing.names import Role, spelled
from bot.importing.outline import LABEL, TICKET, UNMARKED, Section, is_time, outline, prose_of
from bot.importing.postmortem import (
    INSTRUCTION,
    LONGEST_VALUE,
    PLACEHOLDER,
    labelled_fields,
    narrative_fields,
    times,
)
from bot.importing.service import service_in
from bot.narrative.attempts import attempts_in
from bot.narrative.cues import TROUBLE
from bot.narrative.dates import DAY_OR_MONTH_FIRST, MOMENT, STAMP, DateOrder
from bot.narrative.prose import is_english, is_foreign, plain
from bot.text import sentences, shorten, words_of
from memory.records.incident import Incident
from memory.records.record import Runbook

HOUSEKEEPING = re.compile(
    r"(?:un)?licen[sc]e(?:-\w+)?|copying|notice|authors|contributing|changelog|code.of.conduct"
    r"|codeowners|makefile|dockerfile",
    re.I,
)
FRONT_PAGE = re.compile(r"readme|_?index", re.I)
RUNBOOK = re.compile(r"\b(?:run|play) ?books?\b", re.I)
CALLED_RUNBOOK = re.compile(r"^(?:run|play) ?book\b|\b(?:run|play) ?book$")
TEMPLATE = re.compile(r"template|yyyy", re.I)
ALERT_NAME = re.compile(r"(?=.*[a-z][A-Z])[A-Za-z][A-Za-z\d]{7,80}")
GENERIC_TITLE = re.compile(
    r"(?:(?:incident|outage|post ?mortem|report|review|template|title|of|the|rca|blameless) ?)*"
)
FILLER = re.compile(
    r"a|an|the|of|on|in|to|at|for|from|and|is|are|all|some|incident|report|postmortem"
)
# Parts that only the write-up of one past incident has.
HINDSIGHT = {Role.TIMELINE, Role.CAUSE, Role.FACTORS, Role.LESSONS, Role.REVIEW, Role.ACTION_ITEMS}
WORDS_IN_ID = 3
LONGEST_TITLE = 200


@dataclass(frozen=True)
class Document:
    """A file, or one incident's part of a log."""

    text: str
    sections: list[Section]
    name: str  # the file's without its suffixes, or the part's heading
    source: str
    link: str | None

    @property
    def roles(self) -> set[Role | None]:
        return {section.role for section in self.sections if section.passages}


def read_document(file: File, text: str, options: Options) -> Contents:
    name = re.sub(r"(?:\.[A-Za-z]{1,8}){1,3}$", "", Path(file.shown).name)
    if HOUSEKEEPING.fullmatch(name):
        raise Skipped("A licence or another of a repository's own files.")
    org = file.suffix == ".org"
    whole = Document(text, outline(text, org), name, file.shown, options.link_to(file))
    if parts := _parts(whole, org, options.date_order):
        return _read_log(parts, options)
    if FRONT_PAGE.fullmatch(name):
        if not whole.roles & {Role.TIMELINE, Role.CAUSE, Role.RESOLUTION, Role.PROCEDURE}:
            raise Skipped("A folder's front page, with no incident in it.")
        whole = replace(whole, name=file.path.parent.name)
    fields = labelled_fields(whole.sections)
    title = _title(whole, fields)
    is_runbook = _is_runbook(whole, title, file)
    if _is_blank(whole, title) and not (is_runbook and _named_for_an_alert(whole, title)):
        raise Skipped("A blank template.")
    if is_runbook:
        return Contents([Entry(_runbook(whole, title, fields), "")])
    if not _tells_of_an_incident(whole, title):
        raise Skipped("Nothing in it tells of an incident.")
    incident = _incident(whole, title, fields, options)
    return Contents([Entry(incident, "")], _date_notes(incident))


def _date_notes(incident: Incident) -> list[str]:
    if incident.started_at or not (found := DAY_OR_MONTH_FIRST.search(incident.text)):
        return []
    return [f"{incident.id} has no date. If it is {found[0]}, pass --day-first or --month-first."]


def _read_log(parts: list[Document], options: Options) -> Contents:
    contents = Contents()
    for part in parts:
        if _is_blank(part, part.name) or not _tells_of_an_incident(part, part.name):
            contents.notes.append(f"No incident under “{part.name}”.")
        else:
            fields = labelled_fields(part.sections)
            incident = _incident(part, part.name, fields, options)
            contents.entries.append(Entry(incident, part.source))
            contents.notes += _date_notes(incident)
    return contents


def _parts(log: Document, org: bool, order: DateOrder | None) -> list[Document]:
    """A log's incidents; none when the document is about one."""
    spans = next((spans for level in range(1, UNMARKED) if (spans := _spans(log, level))), [])
    repeated = Counter(head.heading for head, _ in spans)
    parts = []
    for head, end in spans:
        text = log.text[head.start : end].strip()
        sections = outline(text, org)
        source = f"{log.source}#{head.heading}"
        if repeated[head.heading] > 1:
            start, _ = times(sections, labelled_fields(sections), [], order)
            source += f" ({start.date() if start else digest_of(text)[:6]})"
        anchor = re.sub(r"[^\w -]", "", head.heading.lower()).replace(" ", "-")
        link = log.link and f"{log.link}#{quote(anchor)}"
        parts.append(Document(text, sections, head.heading, source, link))
    return parts


def _spans(log: Document, level: int) -> list[tuple[Section, int]]:
    """The headings of this level with where each ends, if they head separate incidents."""
    groups: list[list[Section]] = []
    for section in log.sections:
        if section.level <= level or not groups:
            groups.append([])
        groups[-1].append(section)
    ends = [group[0].start for group in groups[1:]] + [len(log.text)]
    spans, incidents = [], 0
    for group, end in zip(groups, ends, strict=True):
        head = group[0]
        if head.level == level and head.role is None:
            spans.append((head, end))
            incidents += _heads_an_incident(group)
        elif any(section.named in HINDSIGHT - {Role.ACTION_ITEMS} for section in group):
            return []
    return spans if incidents > 1 else []


def _heads_an_incident(group: list[Section]) -> bool:
    heading = group[0].heading
    parts = {section.named for section in group[1:]} - {None}
    if any(_is_dated(section.heading) and not section.role for section in group[1:]):
        return False  # a year or a quarter
    if _is_dated(heading):
        return bool(parts or group[0].passages) and not (is_time(heading) and ":" in heading)
    return len(parts) > 1 and bool(parts & HINDSIGHT) and Role.PROCEDURE not in parts


def _is_dated(name: str) -> bool:
    return bool(MOMENT.search(name) or TICKET.search(name))


def _title(document: Document, fields: dict[str, str]) -> str:
    first = next(iter(document.sections[0].passages), None)
    opening = plain(first.text.partition("\n")[0]) if first and not first.code else ""
    headings = [s.heading for s in document.sections[1:3] if not s.role and s.level < UNMARKED]
    candidates = [
        fields.get("title", ""),
        *headings,
        *(section.heading for section in document.sections[1:2] if not section.role),
        opening if len(opening) < LONGEST_VALUE and not opening.endswith(".") else "",
    ]
    telling = (one for one in candidates if not GENERIC_TITLE.fullmatch(spelled(one)))
    real = (one for one in telling if not PLACEHOLDER.fullmatch(one))
    return shorten(next(real, document.name), LONGEST_TITLE)


def _is_blank(document: Document, title: str) -> bool:
    """Headings with nothing under them, or with only advice on what to write there."""
    said = [
        plain(sentence)
        for passage in prose_of(document.sections)
        if not PLACEHOLDER.fullmatch(passage.text)
        for sentence in sentences(passage.text)
    ]
    advice = [one for one in said if INSTRUCTION.match(one) or one.endswith("?")]
    facts = [one for one in set(said) - set(advice) if TROUBLE.search(one)]
    named = f"{document.name} {title}"
    if not _is_dated(named) and TEMPLATE.search(f"{named} {document.text[:200]}"):
        return len(facts) <= len(advice) + 1 and not _tells_a_story(document)
    headed = [section for section in document.sections if section.heading]
    return len(headed) > 3 and len(said) - len(advice) < len(headed) / 3 and not facts


def _tells_a_story(document: Document) -> bool:
    """A write-up can keep the template's name. Real dates or attempts give it away."""
    under_headings = [passage.text for passage in prose_of(document.sections, *Role)]
    told = [text for text in under_headings if not INSTRUCTION.match(text)]
    is_timed = any(MOMENT.search(text) or STAMP.match(text) for text in told)
    is_told = any(finding.step == finding.evidence for finding in attempts_in(told))
    return is_timed or is_told or any(map(is_foreign, told))


def _is_runbook(document: Document, title: str, file: File) -> bool:
    if MOMENT.search(f"{document.name} {title}") or TICKET.search(f"{document.name} {title}"):
        return False
    if any(CALLED_RUNBOOK.search(spelled(name)) for name in (title, document.name)):
        return True
    place = f"{file.path.parent.name}/{file.relative}".replace("_", " ")
    filed_as_one = RUNBOOK.search(place) and not _is_a_form(document)
    signs = [filed_as_one, _named_for_an_alert(document, title), Role.PROCEDURE in document.roles]
    return sum(map(bool, signs)) > len(document.roles & HINDSIGHT)


def _named_for_an_alert(document: Document, title: str) -> bool:
    is_template = "template" in document.name.lower()
    return not is_template and any(map(ALERT_NAME.fullmatch, (title, document.name)))


def _tells_of_an_incident(document: Document, title: str) -> bool:
    if document.roles & (HINDSIGHT | {Role.SYMPTOMS, Role.RESOLUTION}):
        return True
    prose = "\n".join(passage.text for passage in prose_of(document.sections))
    if _is_dated(f"{document.name} {title}") or "started_at" in labelled_fields(document.sections):
        return any(section.passages for section in document.sections)
    unreadable = is_foreign(prose) or not is_english(prose)  # so it gets the benefit of the doubt
    return not _is_a_form(document) and bool(TROUBLE.search(f"{title} {prose}") or unreadable)


def _is_a_form(document: Document) -> bool:
    lines = [line for passage in prose_of(document.sections) for line in passage.text.splitlines()]
    return sum(bool(LABEL.match(line)) for line in lines) > len(lines) / 2


def _runbook(document: Document, title: str, fields: dict[str, str]) -> Runbook:
    headings = " ".join([document.name, title, *(s.heading for s in document.sections[:2])])
    names = [word for word in re.findall(r"\w+", headings) if ALERT_NAME.fullmatch(word)]
    names += [s.heading for s in document.sections if ALERT_NAME.fullmatch(s.heading)]
    stated = [name.strip("` ") for name in fields.get("alert", "").split(",") if name.strip()]
    return Runbook(
        id=document.name,
        title=title,
        alerts=tuple(dict.fromkeys(stated + names or [RUNBOOK.sub("", title).strip(" :-–")])),
        link=document.link,
        source=document.source,
        text=document.text,
    )


def _incident(document: Document, title: str, fields: dict[str, str], options: Options) -> Incident:
    names = [document.name, title]
    started_at, resolved_at = times(document.sections, fields, names, options.date_order)
    short = {name: value for name, value in fields.items() if len(value) <= LONGEST_VALUE}
    ticket = TICKET.search(short.get("id", "")) or TICKET.match(document.name)
    ticket = ticket or TICKET.search(title)
    narrative = narrative_fields(document.text, document.sections)
    named = service_in(title, narrative["symptoms"], options.services)
    return Incident(
        id=ticket[0] if ticket else readable_id(title, started_at),
        title=title,
        service=short.get("service", "").replace("`", "") or named,
        environment=short.get("environment"),
        severity=short.get("severity"),
        started_at=started_at,
        resolved_at=resolved_at,
        alert=fields.get("alert", ""),
        runbook=short.get("runbook"),
        link=document.link,
        source=document.source,
        digest=digest_of(document.text),
        text=document.text,
        **narrative,
    )


def readable_id(title: str, started_at: datetime | None) -> str:
    """Such as 2025-03-14-checkout-down."""
    words = words_of(MOMENT.sub("", title))
    telling = [word[:16] for word in words if not FILLER.fullmatch(word)]
    date = [started_at.date().isoformat()] if started_at else []
    return "-".join(date + telling[: WORDS_IN_ID - len(date)]) or "incident"
