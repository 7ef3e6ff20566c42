"""The bot under load, and the commands that start a process."""

import asyncio
import itertools
import statistics
import time
from pathlib import Path

from hindsight_client import Hindsight

from benchmarks.replica import Replica
from benchmarks.speed import baseline
from benchmarks.speed.history import Row, rows, write_history
from benchmarks.speed.rig import Rig, sandbox_settings, spread, timed
from handlers.slack.manifest import manifest
from hotstove_sandbox import Channel, Sandbox
from memory.embedded.server import EmbeddedHindsight
from memory.ledger.engine import database_url
from memory.ledger.ledger import open_ledger
from memory.masking import Masker
from memory.passages import passages

RATE = 100  # events a second
STORM_EVENTS = 1000
PROBLEMS = 20
IMPORTED = 300


async def _storm(rig: Rig, channel: Channel, events: int, rate: float = RATE) -> list[float]:
    alerts = itertools.cycle([row["text"] for row in rows("alerts")][:PROBLEMS])
    before, began = len(rig.slack.ack_latencies), time.monotonic()
    for number in range(events):
        await asyncio.sleep(began + number / rate - time.monotonic())
        rig.fire(channel, next(alerts))
    await rig.slack.until(lambda: not rig.slack.delivery.pending, 120)
    return [seconds * 1000 for seconds in rig.slack.ack_latencies[before:]]


async def _lost(rig: Rig, channel: Channel) -> int:
    """Waits for the backlog, then counts the alerts that belong to no episode."""
    async with open_ledger(database_url(rig.bot.folder, None), Masker()) as ledger:
        while True:
            async with ledger.read() as tx:
                if not any(kind == "TakeEvent" for kind, _, _ in await tx.jobs.totals()):
                    sent = [m["ts"] for m in channel.history() if "attachments" in m]
                    return [await tx.messages.get(channel.id, ts) for ts in sent].count(None)
            await asyncio.sleep(0.2)


async def storm(rig: Rig) -> Row:
    [channel] = await rig.channels(1)
    acks = await _storm(rig, channel, STORM_EVENTS)
    return {"storm_ack_ms": spread(acks), "storm_lost": await _lost(rig, channel)}


async def memory(rig: Rig, events: int) -> Row:
    """After each tenth of the events."""
    sizes = []
    for channel in await rig.channels(10):
        await _storm(rig, channel, events // 10)
        await _lost(rig, channel)
        sizes.append(rig.megabytes)
    return {"events": events, "megabytes": sizes}


async def commands(rig: Rig) -> Row:
    alert = rows("alerts")[0]["text"]
    lines = {"help": ("--help",), "triage_beside_bot": ("triage", alert)}
    return {
        f"{name}_ms": round(statistics.median([await timed(rig.bot.run(*line)) for _ in range(7)]))
        for name, line in lines.items()
    }


async def importing(folder: Path) -> Row:
    """On a new bot: its first card, and then an import beside it, against a raw retain."""
    write_history(history := folder / "history.jsonl", IMPORTED)
    async with Sandbox(manifest(), rate_limits=False) as slack:
        channel, bot = slack.add_channel("alerts"), Replica(folder / "bot", sandbox_settings(slack))
        began = time.perf_counter()
        async with bot.running(), EmbeddedHindsight(bot.folder) as server:
            await slack.connected()
            rig = Rig(slack, slack.person(), bot, None)
            await rig.card(channel, rows("alerts")[0]["text"])
            figures: Row = {"start_to_first_card_s": round(time.perf_counter() - began, 1)}
            address = await server.ready()
            await bot.ready()
            figures["start_to_ready_s"] = round(time.perf_counter() - began, 1)

            for name in ("import_s", "second_import_s"):
                figures[name] = round(await timed(bot.run("import", str(history))) / 1000, 1)
            async with open_ledger(database_url(bot.folder, None), Masker()) as ledger:
                stored = [
                    p for record in (await ledger.library()).everything() for p in passages(record)
                ]
            hindsight = Hindsight(address.url, address.api_key)
            figures["raw_retain_s"] = round(
                await timed(baseline.retain(hindsight, "raw", stored)) / 1000, 1
            )
            await hindsight.aclose()

            write_history(history, 2 * IMPORTED)
            running = asyncio.create_task(bot.run("import", str(history)))
            acks = await _storm(rig, channel, 200, rate=10)
            await running
            return figures | {
                "import_ack_ms": spread(acks),
                "import_lost": await _lost(rig, channel),
            }
