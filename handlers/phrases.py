"""Words that Slack and the terminal share."""

from datetime import UTC, datetime, timedelta

from memory.records.advice import Advice, Basis
from memory.records.incident import Edit, Incident, Outcome
from memory.records.reading import Reading

OUTCOMES = {
    Outcome.WORKED: "Worked",
    Outcome.HELPED_BRIEFLY: "Helped briefly",
    Outcome.FAILED: "Didn't work",
    Outcome.MADE_WORSE: "Made it worse",
}
BASES = {Basis.PRECEDENT: "Seen before", Basis.WEAK: "Possibly related", Basis.NONE: "No precedent"}

NOTHING_TO_AVOID = "Nothing is on record to avoid."
KEYWORDS_ONLY = "Semantic memory is down: keywords only."
WITHHELD = "My advice on this alert has been wrong too often, so I only list precedents."
REPEATS_A_MECHANISM = "this repeats the mechanism behind a recorded incident."
NOT_PROOF_OF_SAFETY = "That is not to say that it is safe."
IDEA = "The model's idea, not from your history"


def day(at: datetime) -> str:
    year = f" {at.year}" if at.year != datetime.now(UTC).year else ""
    return day_and_month(at) + year


def day_and_month(at: datetime) -> str:
    return f"{at.day} {at:%b}"


def cut(plain: str, limit: int) -> str:
    return plain if len(plain) <= limit else plain[: limit - 1].rstrip() + "…"


def span(duration: timedelta) -> str:
    minutes = max(1, round(duration.total_seconds() / 60))
    if minutes < 120:
        return f"{minutes} min"
    return f"{round(minutes / 60)} h" if minutes < 48 * 60 else f"{round(minutes / 1440)} days"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def track_record(advice: Advice) -> list[str]:
    parts = []
    if advice.confidence:
        parts.append(f"{advice.confidence.capitalize()} confidence")
    if advice.minutes_to_resolve:
        parts.append(f"took {span(timedelta(minutes=advice.minutes_to_resolve))} last time")
    if advice.times_graded:
        parts.append(f"right {advice.times_right} of {advice.times_graded} times on this alert")
    return parts


def reading_facts(reading: Reading) -> dict[str, str]:
    names = ("kind", "state", "name", "service", "severity", "environment", "host", "sender")
    return {name: str(value) for name in names if (value := getattr(reading, name))}


def told(incident: Incident) -> dict[str, str | None]:
    return {
        "Seen": incident.symptoms,
        "Indicators": ", ".join(incident.indicators),
        "Trigger": incident.trigger,
        "Cause": incident.root_cause,
        "Chain": " → ".join(incident.causal_chain),
        "Wrongly blamed": "; ".join(incident.wrong_diagnoses),
    }


def learned(incident: Incident) -> dict[str, str | None]:
    return {
        "Lesson": incident.lesson,
        "The model's generalisation": incident.generalisation,
        "Guardrails": "; ".join(incident.guardrails),
        "Action items": "; ".join(
            item.text + (" (done)" if item.done else "") for item in incident.action_items
        ),
        "Runbook": incident.runbook,
        "Merged": "; ".join(incident.merged),
    }


def incident_facts(incident: Incident) -> list[str]:
    when = day(incident.started_at) if incident.started_at else None
    attempts = count(len(incident.attempts), "attempt") if incident.attempts else None
    return list(filter(None, (when, incident.service, attempts)))


def history(incident: Incident) -> list[tuple[Edit, str]]:
    """Each change, oldest first, with what its author did."""
    edits = sorted(incident.edits, key=lambda edit: edit.at)
    return [(edit, _deed(incident, edit)) for edit in edits]


def _deed(incident: Incident, edit: Edit) -> str:
    marks = {"merged": "merged a duplicate in", "draft": "confirmed it", "audience": "published it"}
    if deed := next((marks[name] for name in edit.fields if name in marks), None):
        return deed
    if edit is incident.edits[0] and not incident.digest:
        return "taught it"
    names = ", ".join(name.replace("_", " ") for name in edit.fields)
    return f"changed {names}" if names else "reviewed it"
