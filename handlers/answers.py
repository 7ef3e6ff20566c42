"""The JSON that scripts rely on. It draws on the workspace's memory alone."""

import asyncio
from dataclasses import replace

from bot.asking import advise_text, check_text, recall_text
from bot.bot import Bot
from bot.diagnosis import compare
from bot.review import review
from handlers.questions import Answer, CheckQuestion, CompareQuestion, Question, ReviewQuestion
from memory.records.advice import Advice, Item
from memory.records.audience import PUBLIC


async def answer(bot: Bot, question: Question) -> Answer:
    bot = bot if question.use_llm else replace(bot, llm=None)
    match question:
        case CheckQuestion():
            return await _check(bot, question)
        case ReviewQuestion():
            change = await asyncio.to_thread(bot.ledger.masker.model, question)
            result = await review(bot.memory, change.text, change.service, PUBLIC, bot.llm)
            return result.model_dump(mode="json")
        case CompareQuestion():
            reading, advice = await recall_text(bot, question.text, PUBLIC)
            library = await bot.ledger.library()
            both = await compare(bot.llm, library, reading, advice, PUBLIC, bot.now())
            return both.model_dump(mode="json") | {"with_memory": _advice(both.with_memory)}
        case _:
            return _advice(await advise_text(bot, question.text, PUBLIC))


async def _check(bot: Bot, question: CheckQuestion) -> Answer:
    advice, item = await check_text(bot, question.alert, question.text, PUBLIC)
    against = _item(item) if item else None
    return {
        "warn": item is not None,
        "attempts": against["attempts"] if against else [],
        "against": against,
        "instead": [_item(step) for step in advice.steps if item],
        "depends": [_item(each) for each in advice.depends],
        "memory": advice.memory,
    }


def _advice(advice: Advice) -> Answer:
    lists = {"dont": advice.dont, "steps": advice.steps, "depends": advice.depends}
    shown = advice.model_dump(mode="json", exclude={"shortlist"})
    return shown | {name: [_item(item) for item in items] for name, items in lists.items()}


def _item(item: Item) -> Answer:
    return {"attempts": [proof.ref for proof in item.proofs]} | item.model_dump(mode="json")
