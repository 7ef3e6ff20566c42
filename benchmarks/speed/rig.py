"""A real `hotstove serve` process, on a filled embedded Hindsight, beside the sandbox."""

import asyncio
import shutil
import statistics
import time
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from hindsight_client import Hindsight

from benchmarks.replica import Replica
from benchmarks.speed import baseline
from benchmarks.speed.history import write_history
from bot import upkeep
from bot.importing import import_paths
from handlers.settings import Settings
from handlers.slack.manifest import manifest
from handlers.wiring import open_bot
from hotstove_sandbox import Channel, Person, Sandbox
from memory.embedded.server import EmbeddedHindsight
from memory.passages import passages

BASELINE_BANK = "baseline"
API_TOKEN = "benchmark"
PAUSE_SECONDS = 0.15  # lets one measurement's last jobs end before the next begins


@dataclass
class Rig:
    slack: Sandbox
    on_call: Person
    bot: Replica
    hindsight: Hindsight

    async def channels(self, count: int) -> list[Channel]:
        """Watched and greeted. Each alert gets its own, so that none joins another's episode."""
        added = []
        for _ in range(count):
            name = f"alerts-{len(self.slack.channels)}"
            added.append(self.slack.add_channel(name, members=[self.on_call], bot=False))
            self.slack.invite(added[-1])
        await self.slack.until(lambda: all(map(self.slack.bot_posts, added)), 300)
        return added

    @property
    def megabytes(self) -> int:
        """Of the bot's own process, without Hindsight's."""
        return round(psutil.Process(self.bot.pid).memory_info().rss / 1e6)

    def fire(self, channel: Channel, text: str) -> dict[str, Any]:
        title, _, body = text.partition("\n")
        title = title if "FIRING" in title else f"[FIRING:1] {title}"
        attachment = {"color": "a30200", "title": title, "text": body}
        return self.slack.post_as_bot(channel, "", name="Alertmanager", attachments=[attachment])

    async def card(self, channel: Channel, text: str) -> dict[str, Any]:
        alert = self.fire(channel, text)
        return (await self.slack.until(lambda: self.slack.bot_replies(alert)))[0]


async def timed(work: Awaitable[object]) -> float:
    """In milliseconds."""
    await asyncio.sleep(PAUSE_SECONDS)
    began = time.perf_counter()
    await work
    return (time.perf_counter() - began) * 1000


def spread(times: Sequence[float]) -> dict[str, float]:
    centiles = statistics.quantiles(times, n=100, method="inclusive")
    figures = {"median": centiles[49], "p95": centiles[94], "p99": centiles[98]}
    return {name: round(value, 1) for name, value in figures.items()} | {"n": len(times)}


async def _fill(folder: Path, size: int, hindsight: Hindsight) -> None:
    """Embedding takes minutes, so a filled ledger is kept, and each run starts from a copy."""
    ledger, filled = folder / "ledger.db", folder / "filled.db"
    for path in folder.glob("ledger.db*"):
        path.unlink()
    if filled.exists():
        shutil.copy(filled, ledger)
        return
    write_history(folder / "history.jsonl", size)
    async with open_bot(Settings.model_construct(data_dir=folder)) as bot:
        await import_paths(bot.ledger, [folder / "history.jsonl"])
        await upkeep.retain(bot)
        records = (await bot.ledger.library()).everything()
    await baseline.retain(hindsight, BASELINE_BANK, [p for r in records for p in passages(r)])
    shutil.copy(ledger, filled)


@asynccontextmanager
async def running_rig(folder: Path, size: int, **settings: str) -> AsyncIterator[Rig]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    async with AsyncExitStack() as stack:
        address = await (await stack.enter_async_context(EmbeddedHindsight(folder))).ready()
        hindsight = Hindsight(address.url, address.api_key)
        stack.push_async_callback(hindsight.aclose)
        await _fill(folder, size, hindsight)
        slack = await stack.enter_async_context(Sandbox(manifest(), rate_limits=False))
        settings |= sandbox_settings(slack) | {"HOTSTOVE_API_TOKEN": API_TOKEN}
        bot = Replica(folder, settings)
        await stack.enter_async_context(bot.running())
        await bot.ready()
        yield Rig(slack, slack.person(), bot, hindsight)


def sandbox_settings(slack: Sandbox) -> dict[str, str]:
    return {
        "SLACK_BOT_TOKEN": slack.bot_token,
        "SLACK_APP_TOKEN": slack.app_token,
        "HOTSTOVE_SLACK_API_URL": slack.api_url,
    }
