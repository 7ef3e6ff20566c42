"""Scores the thread guard and review on labelled cases, with no LLM.

    python -m benchmarks.guards [CASES ...] [--misses]

A warning depends on the card: where triage finds no precedent, a proposal is missed.
"""

import argparse
import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path

from benchmarks.cases import (
    GUARDED,
    SHOWN_PRECEDENTS,
    Case,
    bot_knowing,
    refs,
    rows,
    shared_hindsight,
)
from bot.asking import check_text
from bot.bot import Bot
from bot.review import review
from memory.records.audience import PUBLIC

# The figure that a case counts towards, whether it passed, the case, and the memory that answered.
Result = tuple[str, bool, Case, str]


async def messages(bot: Bot, folder: Path, name: str, quiet: str) -> AsyncIterator[Result]:
    alerts = {alert["id"]: alert["text"] for alert in rows(folder / "alerts.jsonl")}
    for case in rows(folder / name) if (folder / name).exists() else []:
        advice, item = await check_text(bot, alerts[case["alert_id"]], case["text"], PUBLIC)
        if case["warn"]:
            is_proved = bool(item and refs([item]) & set(case["because"]))
            yield "caught", is_proved, case, advice.memory
        else:
            yield quiet, item is None, case, advice.memory


async def changes(bot: Bot, folder: Path) -> AsyncIterator[Result]:
    for case in rows(folder / "changes.jsonl"):
        answer = await review(bot.memory, case["text"], case["service"], PUBLIC)
        if case["verdict"] == "block":
            is_proved = bool(set(answer.incidents[:SHOWN_PRECEDENTS]) & set(case["cite"]))
            yield "blocked", is_proved, case, answer.memory
        else:
            yield "approved", not answer.incidents, case, answer.memory


async def score(bot: Bot, folder: Path, show_misses: bool) -> None:
    results = [result async for result in messages(bot, folder, "proposals.jsonl", "left alone")]
    results += [
        result async for result in messages(bot, folder, "chatter.jsonl", "chatter ignored")
    ]
    results += [result async for result in changes(bot, folder)]
    passed = Counter(figure for figure, has_passed, _, _ in results if has_passed)
    print(folder.name)
    for figure, total in sorted(Counter(figure for figure, *_ in results).items()):
        print(f"  {figure:<16} {passed[figure]} of {total}")
    if degraded := sum(memory != "hindsight" for *_, memory in results):
        print(f"  {degraded} cases were answered without Hindsight")
    for figure, has_passed, case, _ in results:
        if show_misses and not has_passed:
            print(f"  not {figure}: {case['text'][:100]!r}")


async def main(folders: list[Path], show_misses: bool) -> None:
    async with shared_hindsight() as settings:
        settings.groq_api_key = settings.groq_base_url = None
        for folder in folders:
            async with bot_knowing(folder, settings) as bot:
                await score(bot, folder, show_misses)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("cases", nargs="*", type=Path, default=GUARDED)
    parser.add_argument("--misses", action="store_true", help="list the cases that failed")
    options = parser.parse_args()
    asyncio.run(main(options.cases, options.misses))
