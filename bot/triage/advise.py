"""The way from an alert to advice: recall, compare, judge, weigh."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime

from bot.triage.candidates import Candidate, candidates
from bot.triage.citing import precedent_of
from bot.triage.conclusion import SHOWN, conclude, incidents_of
from bot.triage.guidance import rules_for, runbook_for
from bot.triage.judging import Judgement, judge, listed
from bot.triage.kinship import grouped, same_cause
from bot.triage.security import security_of
from bot.triage.signs import complaints
from bot.triage.standing import standing_on
from memory.library import Library
from memory.memory import Memory
from memory.query import MAX_CHARACTERS
from memory.recall import Recall
from memory.records.advice import Advice, Basis, Confidence
from memory.records.audience import Scope
from memory.records.reading import Reading
from memory.records.record import Rule, Runbook

SHORTLIST = 6


async def triage(
    memory: Memory,
    reading: Reading,
    scope: Scope,
    now: datetime,
    *,
    exclude: Collection[str] = (),
    before: datetime | None = None,
) -> Advice:
    """`exclude` holds ids of incidents to ignore; `before` hides whatever came later."""
    reading = reading.model_copy(update={"text": reading.text[:MAX_CHARACTERS]})
    recall = await memory.recall(complaints(reading.text), scope, exclude=exclude, before=before)
    return advise(recall, reading, now)


def advise(recall: Recall, reading: Reading, now: datetime) -> Advice:
    library, scope = recall.view.library, recall.view.scope
    standing = standing_on(reading, recall.view.verdicts(), now)
    ranked = candidates(recall, reading, standing.doubts)
    judgement = judge(ranked, recall, reading)
    if standing.withheld and judgement.basis is Basis.PRECEDENT:
        judgement = Judgement(Basis.WEAK)

    applying = judgement.applying
    shortlist = _shortlist(ranked)
    twins = [each for each in shortlist if each.twin]
    described = [precedent_of(each, twins, recall.query, reading) for each in shortlist]
    near = {each.incident.id for each in listed(ranked)}
    advice = Advice(
        basis=judgement.basis,
        memory="hindsight" if recall.semantic else "keywords",
        precedents=tuple(precedent for precedent in described if precedent.id in near)[:SHOWN],
        shortlist=tuple(described),
        alike=tuple(each.incident.id for each in ranked if each.twin and not each.demoted),
        rules=rules_for(reading, applying, library.all(Rule, scope)),
        runbook=runbook_for(reading, applying, library.all(Runbook, scope)),
        times_right=standing.times_right,
        times_graded=standing.times_graded,
        withheld=standing.withheld,
        security=security_of(reading.text, applying, recall.view.incidents()),
    )
    return conclude(library, reading, advice, judgement, scope, now) if applying else advice


def advise_from(
    library: Library,
    reading: Reading,
    advice: Advice,
    applying_ids: Sequence[str],
    scope: Scope,
    now: datetime,
) -> Advice:
    """The advice again, from the incidents that the LLM picked and their recurrences."""
    picked = incidents_of(library, dict.fromkeys(applying_ids), scope)
    if not picked or advice.withheld:
        return advice
    causes = grouped(picked, same_cause)
    offered = {*applying_ids, *(precedent.id for precedent in advice.shortlist)}
    for incident in incidents_of(library, (id for id in advice.alike if id not in offered), scope):
        if cause := next((cause for cause in causes if same_cause(cause[0], incident)), None):
            cause.append(incident)
    agrees = any(each.applies and each.id == picked[0].id for each in advice.precedents)
    confidence = advice.confidence if agrees and not advice.causes else Confidence.LOW
    judgement = Judgement(Basis.PRECEDENT, confidence, causes)
    applying = judgement.applying
    guided = {
        "rules": rules_for(reading, applying, library.all(Rule, scope)),
        "runbook": runbook_for(reading, applying, library.all(Runbook, scope)),
    }
    return conclude(library, reading, advice.model_copy(update=guided), judgement, scope, now)


def _shortlist(ranked: Sequence[Candidate]) -> list[Candidate]:
    """The nearest of each cause, so that recurrences don't crowd out the other explanations."""
    taken = Counter({each.cause: -1 for each in ranked[:1]})  # the leading cause has two places
    turns = []  # for each, how many of its cause come before it
    for each in ranked:
        turns.append(max(0, taken[each.cause]))
        taken[each.cause] += 1
    chosen = sorted(range(len(ranked)), key=turns.__getitem__)[:SHORTLIST]
    return [ranked[rank] for rank in sorted(chosen)]
