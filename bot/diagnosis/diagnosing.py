import asyncio
from datetime import datetime

from bot.diagnosis.briefing import Opinion, briefing
from bot.diagnosis.guard import guard
from bot.diagnosis.hazards import shortlisted
from bot.llm import Llm
from memory.library import Library
from memory.records.advice import Advice
from memory.records.audience import Scope
from memory.records.reading import Reading


async def diagnose(
    llm: Llm, library: Library, reading: Reading, advice: Advice, scope: Scope, now: datetime
) -> Advice:
    """The advice, with as much of the model's opinion as passes the guard. Raises Unavailable."""
    if advice.withheld:
        return advice
    shortlist = shortlisted(library, advice, scope)
    prompt = await asyncio.to_thread(briefing, llm, reading, shortlist, advice.rules)
    answer = await llm.ask(prompt, Opinion, urgency=reading.urgency)
    return await asyncio.to_thread(guard, answer, library, reading, advice, scope, now)
