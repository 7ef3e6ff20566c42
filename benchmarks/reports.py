"""How long Home, the scorecard and a digest's facts take over a large history.

python benchmarks/reports.py [SIZE]
"""

import asyncio
import random
import sys
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bot.asking import recall_text
from bot.bot import Bot
from bot.episodes.joining import new_episode
from bot.importing import import_paths
from bot.reports.digest import digest
from bot.reports.history import last_days
from bot.reports.overview import overview
from bot.reports.scorecard import scorecard
from handlers.demo.demo import HISTORY
from handlers.demo.scenarios import BLOCKED
from memory.ledger.engine import database_url
from memory.ledger.ledger import open_ledger
from memory.masking import Masker
from memory.memory import Memory
from memory.records.audience import PUBLIC
from memory.records.channel import Channel
from memory.records.episode import Ending
from memory.records.incident import Incident
from memory.records.record import Grade, Verdict

DAYS = 85  # so that every view has to count everything
RUNS = 9
TICK_SECONDS = 0.001


async def fill(bot: Bot, size: int) -> None:
    """The demo's incidents, each copy with its own alert and cause, and a full card an episode."""
    await import_paths(bot.ledger, [HISTORY])
    samples = (await bot.ledger.library()).all(Incident, PUBLIC)
    reading, advice = await recall_text(bot, "\n".join(BLOCKED), PUBLIC)
    words, draw = " ".join(each.root_cause for each in samples).split(), random.Random(0)
    async with bot.ledger.write() as tx:
        for n in range(size):
            sample, service = samples[n % len(samples)], f"service-{n % 200}"
            at = datetime.now(UTC) - timedelta(days=DAYS * n / size)
            changes = {"id": f"B-{n}", "service": service, "started_at": at}
            changes["alert"] = sample.alert.replace("\n", f" host=node-{n}\n", 1)
            changes["root_cause"] = " ".join(draw.sample(words, 25))
            episode = new_episode(Channel(id="C1", private=False), "1.0", reading, at)
            episode.recalled, episode.ending = advice, Ending.RECOVERED if n % 30 else None
            grade = draw.choice(list(Grade))
            verdict = Verdict(id=episode.id, grade=grade, alert="", service=service, by="U1", at=at)
            await tx.records.put(sample.model_copy(update=changes), verdict)
            await tx.episodes.put(episode)
    await bot.ledger.library()


async def timed(work: Callable[[], Awaitable[object]]) -> tuple[float, float, float]:
    """Milliseconds in all, of the processor's time, and of the event loop's longest pause."""
    began, processor, pause = time.perf_counter(), time.process_time(), 0.0
    task = asyncio.ensure_future(work())
    while not task.done():
        before = time.perf_counter()
        await asyncio.wait([task], timeout=TICK_SECONDS)
        pause = max(pause, time.perf_counter() - before)
    await task
    wall = time.perf_counter() - began
    return 1000 * wall, 1000 * (time.process_time() - processor), 1000 * pause


def show(name: str, *runs: tuple[float, float, float]) -> None:
    print(f"{name:<28}" + "".join(f"{median(column):10.0f}" for column in zip(*runs, strict=True)))


async def main(size: int) -> None:
    with TemporaryDirectory() as folder:
        async with open_ledger(database_url(Path(folder), None), Masker()) as ledger:
            bot = Bot(Memory(ledger, None))
            await fill(bot, size)
            views: dict[str, Callable[[], Awaitable[object]]] = {
                "Home": lambda: overview(bot, PUBLIC),
                "stats": lambda: scorecard(bot, PUBLIC),
                "digest of a week": lambda: digest(bot, PUBLIC, last_days(bot.now(), 7), (), None),
                "digest of all": lambda: digest(bot, PUBLIC, last_days(bot.now(), 90), (), None),
            }
            print(f"{'median ms':<28}{'wall':>10}{'processor':>10}{'pause':>10}")
            show("the first view", await timed(views["Home"]))
            for name, view in views.items():
                show(name, *[await timed(view) for _ in range(RUNS)])
            async with ledger.write() as tx:
                await tx.records.put(Incident(id="NEW-1", title="A new lesson"))
            show("Home, after a new lesson", await timed(views["Home"]))


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 3000))
