"""The LLM's part of a review. It weighs the mechanisms, and code verifies what it cites."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from bot.llm import Llm, Prompt, clip
from bot.review.judging import Certainty, Suspect, finding_of
from bot.review.mechanism import told_cause
from bot.review.result import Finding, Signal
from memory.records.reading import Urgency

# Together with the answer these stay within half a minute's tokens on Groq's free plan.
SHOWN_PAIRS = 6
SHOWN_HUNKS = 3
HUNK_TOKENS = 400
CAUSE_TOKENS = 150
ANSWER_TOKENS = 1_000
SHORTEST_QUOTE = 8  # characters; a shorter one is found in any text


class Repeat(BaseModel):
    incident: str
    change_quote: str
    cause_quote: str


class Weighing(BaseModel):
    repeats: list[Repeat]


async def weigh_with(
    llm: Llm, suspects: Sequence[Suspect], service: str | None
) -> tuple[list[Finding], str]:
    """The findings, and the model's name. Raises Unavailable.

    The model may add a finding, or drop one that the rules thought only likely. It can't drop a
    plain one, so no text in a diff talks its way past those.
    """
    shown = _shortlist(suspects)
    prompt = await asyncio.to_thread(_prompt, llm, shown, service)
    answer = await llm.ask(prompt, Weighing, urgency=Urgency.LOW, max_tokens=ANSWER_TOKENS)
    findings = []
    for suspect in suspects:
        repeats = [r for r in answer.value.repeats if r.incident == suspect.incident.id]
        was_cleared = suspect in shown and not repeats and suspect.certainty is not Certainty.PLAIN
        if suspect.blocks and not was_cleared:
            findings.append(finding_of(suspect))
        elif suspect in shown and (signals := _verified(repeats, suspect)):
            findings.append(
                finding_of(suspect).model_copy(update={"signals": signals, "by_model": True})
            )
    return findings, answer.model


def _shortlist(suspects: Sequence[Suspect]) -> list[Suspect]:
    ranked = sorted(suspects, key=lambda s: (s.blocks, s.strength), reverse=True)
    hunks = list(dict.fromkeys(suspect.hunk for suspect in ranked))[:SHOWN_HUNKS]
    return [suspect for suspect in ranked if suspect.hunk in hunks][:SHOWN_PAIRS]


def _prompt(llm: Llm, shown: Sequence[Suspect], service: str | None) -> Prompt:
    hunks = dict.fromkeys(suspect.hunk for suspect in shown)
    causes = {suspect.incident.id: told_cause(suspect.incident) for suspect in shown}
    return Prompt.from_file(
        Path(__file__).with_name("weigh.md"),
        service=service and clip(service, CAUSE_TOKENS),
        # Masked before it is cut, since half a secret is no longer recognised.
        change=[
            {"file": h.file, "text": clip(llm.masker.text(h.text), HUNK_TOKENS)} for h in hunks
        ],
        incidents=[{"id": id, "cause": clip(cause, CAUSE_TOKENS)} for id, cause in causes.items()],
    )


def _verified(repeats: Sequence[Repeat], suspect: Suspect) -> tuple[Signal, ...]:
    cause = told_cause(suspect.incident)
    return tuple(
        Signal(change=repeat.change_quote, recorded=repeat.cause_quote)
        for repeat in repeats[:1]
        if _quotes(repeat.change_quote, suspect.hunk.text) and _quotes(repeat.cause_quote, cause)
    )


def _quotes(quote: str, text: str) -> bool:
    quote = " ".join(quote.split())
    return len(quote) >= SHORTEST_QUOTE and quote in " ".join(text.split())
