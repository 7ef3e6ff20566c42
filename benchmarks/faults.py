"""Sends events and lessons to real `hotstove serve` processes while killing them and failing
each dependency in turn, then counts what was lost or doubled. Everything is on loopback.

python -m benchmarks.faults                 # one process, SQLite
python -m benchmarks.faults --replicas 2    # Postgres
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import signal
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    suppress,
)
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.outages import Relay, Trouble
from benchmarks.postgres import HOW_TO_GET, new_database, programs, running_postgres
from benchmarks.replica import START_SECONDS, Replica
from benchmarks.traffic import TEACHERS, Traffic
from handlers.slack.manifest import manifest
from hotstove_sandbox import Sandbox
from hotstove_sandbox.groq import PAID_PLAN, Groq
from memory.embedded.server import EmbeddedHindsight
from memory.hindsight import Address
from memory.ledger.engine import database_url
from memory.ledger.ledger import Ledger, open_ledger
from memory.masking import Masker

Outage = Callable[[Trouble], AbstractAsyncContextManager[None]]

PROBLEMS_PER_ROUND = 8  # so a round is 40 events, 4 lessons, an outage and a kill
MOST_ROUNDS = 60
ROUND_SECONDS = 3
OUTAGE_SECONDS = (1, 1, 2, 2, 3, 4, 12)  # the last outlasts a lease
RETRY_DELAYS = (0, 2, 10)  # Slack's are 0, 60 and 300, so here more is left to the catch-up
SETTLE_SECONDS = 900  # threads are caught up at the 50 calls a minute that Slack allows
LOSSES = ("lost_", "duplicate_", "missing_", "lessons_not_", "jobs_")
DIAGNOSIS = {"reasons": [], "applies": [], "diagnosis": "A release broke it.", "confidence": "low"}


@dataclass(frozen=True)
class Plan:
    replicas: int = 1
    rounds: int = 50
    kills: int = 50  # at most one in a round
    minutes: float = 60  # after this no round begins, and the figures say how many did
    seed: int = 0


async def run(folder: Path, hindsight: Address, postgres: str | None, plan: Plan) -> dict[str, int]:
    chance, began = random.Random(plan.seed), time.monotonic()
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        slack = await enter(Sandbox(manifest(), retry_delays=RETRY_DELAYS))
        traffic = Traffic(slack, chance)
        settings, outages = await _dependencies(stack, slack, hindsight, postgres)
        bots = [Replica(folder / f"replica-{number}", settings) for number in range(plan.replicas)]
        ledger = await enter(open_ledger(database_url(bots[0].folder, postgres), Masker()))
        outages.setdefault("database", partial(_locked, ledger))
        tasks = [asyncio.create_task(bot.supervise()) for bot in bots]
        stack.push_async_callback(_end, tasks)
        await slack.until(lambda: all(map(slack.bot_posts, traffic.channels)), START_SECONDS)
        lessons_due = asyncio.Semaphore(0)
        for teacher in traffic.teachers:
            tasks.append(asyncio.create_task(_teach(traffic, teacher, lessons_due)))
        troubles = itertools.cycle(itertools.product(Trouble, outages))
        deadly, rounds, kills = chance.sample(range(plan.rounds), plan.kills), 0, 0
        while rounds < plan.rounds and time.monotonic() - began < plan.minutes * 60:
            trouble, name = next(troubles)
            await (bot := bots[kills % plan.replicas]).ready()
            victim = bot if rounds in deadly else None
            await _keep_pace(traffic, lessons=(rounds - 1) * TEACHERS)
            rounds, kills = rounds + 1, kills + bool(victim)
            _progress(f"round {rounds}: {name} {trouble}, {len(traffic.taught)} taught")
            for _ in range(TEACHERS):
                lessons_due.release()
            await _round(traffic, outages[name](trouble), victim, chance)
        figures = await _settled(traffic, ledger, lessons=rounds * TEACHERS)
    return {
        "outages": rounds,
        "kills": kills,
        **figures,
        "seconds": round(time.monotonic() - began),
    }


async def _dependencies(
    stack: AsyncExitStack, slack: Sandbox, hindsight: Address, postgres: str | None
) -> tuple[dict[str, str], dict[str, Outage]]:
    """The bot's settings, with a relay before each dependency, and how to fail each."""
    groq = await stack.enter_async_context(Groq(plan=PAID_PLAN))
    groq.default = DIAGNOSIS | {"checks": [], "steps": [], "ideas": []}
    settings = {
        "SLACK_BOT_TOKEN": slack.bot_token,
        "SLACK_APP_TOKEN": slack.app_token,
        "HINDSIGHT_API_KEY": hindsight.api_key or "",
        "GROQ_API_KEY": groq.key,
        "HOTSTOVE_TOKENS_PER_MINUTE": "1000000",
        "HOTSTOVE_TOKENS_PER_DAY": "100000000",
    }
    outages: dict[str, Outage] = {}
    for name, variable, url in (
        ("slack", "HOTSTOVE_SLACK_API_URL", slack.api_url),
        ("database", "HOTSTOVE_DATABASE_URL", postgres),
        ("hindsight", "HINDSIGHT_URL", hindsight.url),
        ("groq", "GROQ_BASE_URL", groq.url),
    ):
        if url:
            relay = await stack.enter_async_context(Relay(url))
            settings[variable], outages[name] = relay.url, relay.failing
    outages["slack"] = partial(_slack_failing, slack, outages["slack"])
    return settings, outages


@asynccontextmanager
async def _slack_failing(slack: Sandbox, api: Outage, trouble: Trouble) -> AsyncIterator[None]:
    """When Slack is down, it also drops its sockets and the events of that time."""
    async with api(trouble):
        slack.faults.discard_events = trouble is Trouble.DOWN
        if trouble is Trouble.DOWN:
            await asyncio.gather(*(each.socket.close() for each in slack.delivery.connections))
        yield
    slack.faults.lift()
    slack.faults.fail("chat.postMessage", "lost_answer")


@asynccontextmanager
async def _locked(ledger: Ledger, _: Trouble) -> AsyncIterator[None]:
    """SQLite has one way to be out of reach: another process holds its lock."""
    async with ledger.write():
        yield


async def _round(
    traffic: Traffic,
    outage: AbstractAsyncContextManager[None],
    bot: Replica | None,
    chance: random.Random,
) -> None:
    """The kill comes during the outage, or during the recovery from it."""
    starts, lasts = chance.uniform(0, ROUND_SECONDS / 2), chance.choice(OUTAGE_SECONDS)

    async def fail() -> None:
        await asyncio.sleep(starts)
        async with outage:
            await asyncio.sleep(lasts)

    async def kill() -> None:
        await asyncio.sleep(starts + chance.uniform(lasts / 2, lasts + ROUND_SECONDS))
        if bot:
            await bot.kill()

    problems = [traffic.raise_problem(ROUND_SECONDS) for _ in range(PROBLEMS_PER_ROUND)]
    await asyncio.gather(fail(), kill(), *problems)


async def _keep_pace(traffic: Traffic, lessons: int) -> None:
    """Or on a slow machine the kills would be over before most of the work began."""
    with suppress(TimeoutError):
        await traffic.slack.until(lambda: len(traffic.taught) >= lessons)


async def _teach(traffic: Traffic, teacher: object, due: asyncio.Semaphore) -> None:
    while await due.acquire():
        await traffic.teach_one(teacher)


async def _settled(traffic: Traffic, ledger: Ledger, lessons: int) -> dict[str, int]:
    """The figures once nothing is missing and no post is waiting, or when time is up."""
    deadline = time.monotonic() + SETTLE_SECONDS
    while True:
        async with ledger.read() as tx:
            jobs = await tx.jobs.totals()
        figures = await traffic.tally(ledger) | {
            "missing_lessons": lessons - len(traffic.taught),
            "jobs_set_aside": sum(count for _, state, count in jobs if state == "set_aside"),
            "jobs_unposted": sum(n for kind, _, n in jobs if kind in ("PostCard", "Remind")),
        }
        if not losses(figures) or time.monotonic() > deadline:
            return figures
        _progress(f"waiting for {losses(figures)}")
        await asyncio.sleep(3)


def losses(figures: dict[str, int]) -> dict[str, int]:
    return {name: count for name, count in figures.items() if count and name.startswith(LOSSES)}


async def _end(tasks: Sequence[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    for result in await asyncio.gather(*tasks, return_exceptions=True):
        if isinstance(result, Exception):
            raise result


def _progress(line: str) -> None:
    print(time.strftime("%H:%M:%S"), line, file=sys.stderr, flush=True)


async def _run_with_servers(folder: Path, plan: Plan) -> dict[str, int]:
    if task := asyncio.current_task():  # so that SIGTERM leaves no server behind
        task.get_loop().add_signal_handler(
            signal.SIGTERM, lambda: task.cancelling() or task.cancel()
        )
    async with AsyncExitStack() as stack:
        if url := os.environ.get("TEST_HINDSIGHT_URL"):
            hindsight = Address(url, os.environ.get("TEST_HINDSIGHT_API_KEY"))
        else:
            server = await stack.enter_async_context(EmbeddedHindsight(folder, throwaway=True))
            hindsight = await server.ready()
        postgres = None
        if plan.replicas > 1:
            found = programs() or sys.exit(f"This {HOW_TO_GET}")
            postgres = await new_database(stack.enter_context(running_postgres(found)))
        return await run(folder, hindsight, postgres, plan)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicas", type=int, default=1, choices=range(1, 5))
    parser.add_argument(
        "--rounds", type=int, default=50, choices=range(1, MOST_ROUNDS + 1), metavar="N"
    )
    parser.add_argument("--kills", type=int, default=50, help="at most one in a round")
    parser.add_argument("--minutes", type=float, default=60, help="after this no round begins")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a new folder for the ledger and the logs")
    given = parser.parse_args()
    with ExitStack() as stack:
        folder = given.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.mkdir(exist_ok=True)
        kills = min(given.kills, given.rounds)
        plan = Plan(given.replicas, given.rounds, kills, given.minutes, given.seed)
        figures = asyncio.run(_run_with_servers(folder.resolve(), plan))
    print(json.dumps(figures, indent=2))
    sys.exit(bool(losses(figures)))


if __name__ == "__main__":
    main()
