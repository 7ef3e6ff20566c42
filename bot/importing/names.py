"""What teams call the parts of an incident: in headings, labels, front matter and columns."""

import re
from enum import Enum, auto

from bot.text import words_of


class Role(Enum):
    SUMMARY = auto()
    SYMPTOMS = auto()
    CAUSE = auto()
    FACTORS = auto()
    TRIGGER = auto()
    TIMELINE = auto()
    RESOLUTION = auto()
    DEAD_ENDS = auto()
    LESSONS = auto()
    REVIEW = auto()
    ACTION_ITEMS = auto()
    PROCEDURE = auto()  # a runbook's
    ASIDE = auto()


# The first that matches wins, so "corrective actions" stands above "actions".
ROLES = {
    Role.DEAD_ENDS: r"(what|things)( we tried)?( that)? (did not|didnt) (work|help)|what failed"
    r"|dead ends"
    r"|(failed|unsuccessful) (attempts?|fix(es)?|mitigations?|actions?)",
    Role.TIMELINE: r"time ?line( of events)?|chronology|(sequence|chain|order|log) of events"
    r"|(key )?events|(actions?|steps) taken|what (we|was) (tried|did|done)|attempts|response"
    r"|how we responded"
    r"|attempted (fixes|mitigations)|(mitigation|fix|recovery) attempts|investigation"
    r"|(work )?notes|comments?|updates",
    Role.ACTION_ITEMS: r"action (items?|points?|plan)|follow ?ups?( \w+)?|next steps|to ?dos?"
    r"|(corrective|prevent(at)?ive|remediation|remedial|review|future)( and \w+)?"
    r" (actions?|measures|items|work|tasks)|actions|recommendations|prevention|improvements"
    r"|what (were|we are) doing( about it)?",
    Role.FACTORS: r"contributing (factors?|causes?|conditions)",
    Role.CAUSE: r"((five|5) whys )?(root )?causes?( analysis| identification)?|rca|(five|5) whys"
    r"|why (did )?(it|this) happen(ed)?|what caused (it|this|the \w+)",
    Role.TRIGGER: r"triggers?|lead ?up",
    Role.RESOLUTION: r"resolution( (notes|steps|summary))?|mitigations?( steps)?|remediation"
    r"|recovery|fix(es)?|solution|workaround|close notes|what (worked|fixed it)"
    r"|how (we fixed it|did we fix it|it was (fixed|resolved)|was it (fixed|resolved))",
    Role.LESSONS: r"lessons?( learn(ed|t))?|learnings|takeaways|what we learn(ed|t)|conclusions?",
    Role.REVIEW: r"what (went|didnt go|did not go|could have gone) (so )?\w+"
    r"|where (did )?we (got|get) lucky|retrospective",
    Role.SYMPTOMS: r"symptoms?|impact|detection|identified|fault|problem|issue",
    Role.SUMMARY: r"summary|overview|description|what happened|tl ?dr|synopsis|abstract|details",
    Role.PROCEDURE: r"meaning|diagnosis|diagnostics?|troubleshooting|procedure|steps|triage"
    r"|prerequisites|escalation|what to do|(possible|common|likely) causes",
    Role.ASIDE: r"attendees|participants|responders|authors?|stats|references|appendix|links"
    r"|background|supporting (information|documents)|glossary",
}

# The first name of a field is the best: "title" beats "summary" when a table has both.
FIELDS = {
    "id": "incident id, issue key, key, reference, id, number, incident number, ticket, ticket id,"
    " ref, incident no, tiny id",
    "title": "title, incident title, name, incident name, short description, subject, headline,"
    " message, incident",
    "service": "service, service name, affected service, services, affected services,"
    " services affected, impacted services, impacted service, component, components, system,"
    " systems, affected systems, systems affected, impacted systems, affected components,"
    " application, app, business service, configuration item, cmdb ci, affected product,"
    " affected products, product",
    "environment": "environment, env, environments",
    "severity": "severity, incident severity, sev, priority, urgency",
    "started_at": "started at, started, start, start time, start date, incident start,"
    " impact start, began, occurred at, incident date, date of incident, first detected,"
    " detected, detected at, opened, opened at, date, created, created at, created on,"
    " created date, reported at, timestamp, when",
    "resolved_at": "resolved at, resolved, resolved on, resolution date, date resolved,"
    " resolved date, end, end time, end date, ended, ended at, incident end, impact end, closed,"
    " closed at, resolutiondate",
    "alert": "alert, alert name, alertname, alerts, alarm, monitor",
    "link": "link, url, html url, permalink, postmortem url, postmortem link, shortlink",
    "runbook": "runbook, runbook url",
}

QUALIFIER = r"(?:(?:the|incident|issue|outage|executive|customer|user|business|detailed|key) ){0,2}"
# "Timeline (UTC)" and "Root cause and trigger" go by their first words.
SEQUEL = r"(?: (?:and|of|for|in|on|to|from|with|all|times|utc) .*| utc)?"
ROLE_NAMES = {role: re.compile(f"{QUALIFIER}(?:{names}){SEQUEL}") for role, names in ROLES.items()}
EXACT_NAMES = {role: re.compile(f"{QUALIFIER}(?:{names})") for role, names in ROLES.items()}
FIELD_NAMES = {
    name.strip(): (field, rank)
    for field, names in FIELDS.items()
    for rank, name in enumerate(names.split(","))
}
LONGEST_NAME = 80


def role_of(name: str, exactly: bool = False) -> Role | None:
    """`exactly` is for a line that nothing but its words marks as a heading."""
    spelling = spelled(name)
    patterns = EXACT_NAMES if exactly else ROLE_NAMES
    return next((role for role, names in patterns.items() if names.fullmatch(spelling)), None)


def field_of(name: str) -> str | None:
    return FIELD_NAMES.get(spelled(name), (None,))[0]


def fields_in(labelled: dict[str, str]) -> dict[str, str]:
    """The values of an incident's fields, from values under any of their names."""
    known = [(FIELD_NAMES.get(spelled(name)), value) for name, value in labelled.items()]
    ranked = sorted(((name, value) for name, value in known if name and value), key=_worst_first)
    return {field: value for (field, _), value in ranked}


def _worst_first(named: tuple[tuple[str, int], str]) -> int:
    return -named[0][1]


def spelled(name: str) -> str:
    """ "2. Root Cause(s)", "root_cause" and "rootCause" are all "root cause"."""
    name = re.sub(r"^Custom field \((.*)\)$", r"\1", name[:LONGEST_NAME])  # Jira's columns
    name = re.sub(r"\([^()]*\)|['’]|/s\b|^[\W_]*\d+[.)][\d.]*\s", "", name).replace("&", " and ")
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(words_of(name))
