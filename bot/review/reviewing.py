"""The way of a review: cut the change into hunks, recall for each, weigh each pair."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from bot.actions.words import words
from bot.llm import Llm
from bot.review.hunks import Hunk, hunks_of
from bot.review.judging import Suspect, finding_of, suspects_of
from bot.review.result import Finding, Review, ReviewBasis, ReviewVerdict
from bot.review.weighing import weigh_with
from memory.errors import Unavailable
from memory.memory import Memory
from memory.records.audience import Scope
from memory.records.incident import Incident

SHOWN_FINDINGS = 5


async def review(
    memory: Memory, text: str, service: str | None, scope: Scope, llm: Llm | None = None
) -> Review:
    """Raises Refused when the change is empty or too large."""
    hunks = await asyncio.to_thread(hunks_of, text)
    is_empty = all(incident.draft for incident in (await memory.library()).all(Incident, scope))
    semantic = memory.hindsight is not None
    suspects: list[Suspect] = []
    for hunk in () if is_empty else hunks:
        recall = await memory.recall(_query(hunk), scope)
        semantic &= recall.semantic
        suspects += await asyncio.to_thread(suspects_of, hunk, recall.matches)
    suspects.sort(
        key=lambda s: (s.certainty, s.strength, s.incident.service == service), reverse=True
    )
    findings, model = [finding_of(suspect) for suspect in suspects if suspect.blocks], None
    if llm and suspects:
        # Failing that the rules' findings stand, and the review says that no model weighed in.
        with suppress(Unavailable):
            findings, model = await weigh_with(llm, suspects, service)
    unopposed = ReviewBasis.EMPTY_MEMORY if is_empty else ReviewBasis.INSUFFICIENT_EVIDENCE
    return Review(
        verdict=ReviewVerdict.BLOCK if findings else ReviewVerdict.APPROVE,
        basis=ReviewBasis.CAUSAL_EVIDENCE if findings else unopposed,
        memory="hindsight" if semantic else "keywords",
        findings=_one_for_each_incident(findings),
        hunks=len(hunks),
        model=model,
    )


def _query(hunk: Hunk) -> str:
    """An embedding model reads identifiers better when they are taken apart."""
    if not hunk.is_diff:
        return hunk.text
    row = words(f"{hunk.file or ''} {hunk.text}")
    return " ".join(word.text for word in row if word.text.isalnum())


def _one_for_each_incident(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    firsts: dict[str, Finding] = {}
    for finding in findings:
        firsts.setdefault(finding.incident.id, finding)
    return tuple(firsts.values())[:SHOWN_FINDINGS]
