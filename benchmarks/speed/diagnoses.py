"""What an LLM costs: in calls, in tokens, and in the card's time."""

import asyncio
from functools import partial

from benchmarks.speed.answers import WARM_UP
from benchmarks.speed.history import Row, rows
from benchmarks.speed.rig import Rig, spread, timed
from hotstove_sandbox.groq import PAID_PLAN, Groq, Slow

OPINION = {"applies": [], "diagnosis": "The service is overloaded.", "confidence": "low"}
ARRIVAL_SECONDS = 30


def groq_settings(groq: Groq) -> dict[str, str]:
    """A paid plan, or the run would mostly wait for the free one's tokens."""
    return {
        "GROQ_API_KEY": groq.key,
        "GROQ_BASE_URL": groq.url,
        "HOTSTOVE_TOKENS_PER_MINUTE": str(PAID_PLAN["tokens", 60]),
        "HOTSTOVE_TOKENS_PER_DAY": str(PAID_PLAN["tokens", 86_400]),
    }


async def diagnoses(rig: Rig, groq: Groq) -> Row:
    """The model holds each answer back until the card is posted, so no card can wait for one."""
    alerts = [row["text"] for row in rows("alerts")]
    cards, edits = [], []
    for channel, text in zip(await rig.channels(len(alerts)), alerts, strict=True):
        groq.script(held := Slow(OPINION))
        cards.append(await timed(rig.card(channel, text)))
        await asyncio.wait_for(held.arrived.wait(), ARRIVAL_SECONDS)
        edits.append(await timed(_edited(rig, held)))
    return {
        "card_with_llm_ms": spread(cards[WARM_UP:]),
        "answer_to_edit_ms": spread(edits[WARM_UP:]),
        "calls_per_alert": len(groq.requests) / len(alerts),
        "most_prompt_tokens": max(request.prompt_tokens for request in groq.requests),
        "megabytes": rig.megabytes,
    }


async def _edited(rig: Rig, held: Slow) -> None:
    edits = partial(rig.slack.calls_to, "chat.update")
    before = len(edits())
    held.release.set()
    await rig.slack.until(lambda: edits()[before:])
