"""Fills the advice from the incidents that were judged to apply."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from bot.triage.citing import cite, shown_cause, sign_between
from bot.triage.guidance import obeying
from bot.triage.judging import Judgement
from bot.triage.kinship import newest_first
from bot.triage.trials import recommend
from memory.library import Library
from memory.records.advice import Advice, Basis, Cause, Confidence, Item, Note, Precedent
from memory.records.audience import Scope
from memory.records.incident import Incident, Outcome
from memory.records.reading import Reading
from memory.records.record import Rule

SHOWN = 3
MOST_CAUSES = 8
MOST_NOTES = 5
MOST_COUNTER_EXAMPLES = 10  # incidents; the nearest
STALE = timedelta(days=365)  # systems change: evidence this old gives no high confidence

Causes = Sequence[Sequence[Incident]]


def conclude(
    library: Library,
    reading: Reading,
    advice: Advice,
    judgement: Judgement,
    scope: Scope,
    now: datetime,
) -> Advice:
    causes, applying = judgement.causes, newest_first(judgement.applying)
    counted = {incident.id for incident in (*applying, *judgement.rivals)}
    others = [id for id in advice.alike if id not in counted][:MOST_COUNTER_EXAMPLES]
    recommended = recommend(judgement, incidents_of(library, others, scope), reading)
    service = reading.service or causes[0][0].service
    recommended = obeying(recommended, library.all(Rule, scope), service)
    bare = judgement.bare
    return advice.model_copy(
        update={
            "basis": Basis.PRECEDENT,
            "confidence": _aged(judgement.confidence, applying[0], now),
            "precedents": _precedents(advice, causes),
            "likely_cause": None if bare else _first_cause(causes[0]),
            "causes": _several(causes) if bare else (),
            "dont": recommended.dont,
            "steps": _common_to(causes, recommended.steps) if bare else recommended.steps,
            "depends": recommended.depends,
            "wrong_diagnoses": _notes((i, text) for i in applying for text in i.wrong_diagnoses),
            "open_items": _open_items(applying),
            "minutes_to_resolve": None if bare else _minutes(applying),
        }
    )


def incidents_of(library: Library, ids: Iterable[str], scope: Scope) -> list[Incident]:
    found = (library.get(Incident, id, scope) for id in ids)
    return [incident for incident in found if incident and not incident.draft]


def _aged(confidence: Confidence | None, newest: Incident, now: datetime) -> Confidence | None:
    is_stale = newest.started_at is not None and now - newest.started_at > STALE
    return Confidence.MEDIUM if is_stale and confidence is Confidence.HIGH else confidence


def _precedents(advice: Advice, causes: Causes) -> tuple[Precedent, ...]:
    """The best incident of each cause, then their recurrences, then what is only near."""
    described = {precedent.id: precedent for precedent in advice.shortlist}
    leading = [cause[0] for cause in causes]
    recurring = [incident for cause in causes for incident in cause[1:SHOWN]]
    applying = [
        described.get(incident.id) or Precedent(**dict(cite(incident)), source=incident.source)
        for incident in [*leading, *recurring][:SHOWN]
    ]
    taken = {incident.id for cause in causes for incident in cause}
    return (
        *(each.model_copy(update={"applies": True}) for each in applying),
        *(
            each.model_copy(update={"applies": False})
            for each in advice.precedents
            if each.id not in taken
        ),
    )[:SHOWN]


def _first_cause(incidents: Sequence[Incident]) -> str | None:
    return next(filter(None, map(shown_cause, incidents)), None)


def _several(causes: Causes) -> tuple[Cause, ...]:
    commonest = sorted(causes, key=len, reverse=True)[:MOST_CAUSES]
    return tuple(
        Cause(
            cause=_first_cause(cause) or cause[0].title,
            incidents=tuple(map(cite, newest_first(cause))),
            sign=sign_between(cause[0], [other[0] for other in commonest]),
            fix=_fix(newest_first(cause)),
        )
        for cause in commonest
    )


def _fix(incidents: Sequence[Incident]) -> str | None:
    """What worked most recently, unless it has since failed or been marked outdated."""
    spent = set()
    for incident in incidents:
        for attempt in incident.attempts:
            if attempt.outdated or attempt.outcome is not Outcome.WORKED:
                spent.add(attempt.action)
            elif attempt.action not in spent:
                caveat = f" (caveat: {attempt.caveat})" if attempt.caveat else ""
                return attempt.action + caveat
    return None


def _common_to(causes: Causes, steps: Sequence[Item]) -> tuple[Item, ...]:
    """While the cause is open, a step is advised only if it has worked for each of them."""
    ids = [{incident.id for incident in cause} for cause in causes]
    return tuple(
        step
        for step in steps
        if all(any(proof.incident.id in cause for proof in step.proofs) for cause in ids)
    )


def _open_items(applying: Sequence[Incident]) -> tuple[Note, ...]:
    items = [(incident, item) for incident in applying for item in incident.action_items]
    done = {item.text.casefold() for _, item in items if item.done}
    return _notes((i, item.text) for i, item in items if item.text.casefold() not in done)


def _notes(texts: Iterable[tuple[Incident, str]]) -> tuple[Note, ...]:
    notes: dict[str, Note] = {}
    for incident, text in texts:
        if len(notes) < MOST_NOTES and text.casefold() not in notes:
            notes[text.casefold()] = Note(text=text, incident=cite(incident))
    return tuple(notes.values())


def _minutes(applying: Sequence[Incident]) -> int | None:
    duration = next(filter(None, (incident.duration for incident in applying)), None)
    return max(1, round(duration.total_seconds() / 60)) if duration else None
