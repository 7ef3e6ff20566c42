import asyncio
import signal
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from bot.jobs import EditCard, Greet
from handlers import workers
from handlers.workers import MOST_FAILURES, Queue, working
from memory.errors import Unavailable
from memory.ledger.jobs import CRASHED, Jobs

KILLER = """
import asyncio, os, pathlib, signal, sys
from bot.jobs import Greet
from handlers import workers
from memory.ledger import jobs
from memory.ledger.engine import database_url
from memory.ledger.ledger import open_ledger
from memory.masking import Masker

async def die(job):
    os.kill(os.getpid(), signal.SIGKILL)

async def main():
    workers.LEASE_SECONDS, jobs.MOST_CRASHES = 2, 2
    url = database_url(pathlib.Path(sys.argv[1]), sys.argv[2])
    async with open_ledger(url, Masker()) as ledger:
        async with workers.working(ledger, [workers.Queue({Greet: die})]):
            while True:
                await asyncio.sleep(0.1)
                async with ledger.read() as tx:
                    if any(job.state == "set_aside" for job in await tx.jobs.stuck()):
                        return

asyncio.run(main())
"""


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(workers, "LONGEST_BACKOFF", 0)


async def add(ledger, *jobs):
    async with ledger.write() as tx:
        for job in jobs:
            await tx.jobs.add(job)


async def settled(ledger):
    """The jobs that are stuck, once none is waiting."""
    async with asyncio.timeout(60):
        while True:
            async with ledger.read() as tx:
                if not await tx.jobs.next_due(["Greet", "EditCard"]):
                    return await tx.jobs.stuck()
            await asyncio.sleep(0.02)  # the job table has nothing to wait on


async def test_a_poison_job_is_set_aside_visibly_and_the_rest_go_on(ledger, caplog):
    runs = []

    async def greet(job):
        runs.append(job.channel)
        if job.channel == "poison":
            raise ValueError("text of an incident")

    async with working(ledger, [Queue({Greet: greet})]):
        await add(ledger, Greet(channel="poison"), Greet(channel="fine"))
        [stuck] = await settled(ledger)
    assert sorted(runs) == ["fine"] + ["poison"] * MOST_FAILURES
    assert (stuck.key, stuck.state, stuck.error) == ("Greet:poison", "set_aside", "ValueError")
    assert "job set aside" in caplog.messages


async def test_a_job_that_kills_the_process_is_set_aside(ledger, tmp_path, configured_url):
    await add(ledger, Greet(channel="killer"))
    endings = []
    while 0 not in endings and len(endings) < 6:
        command = (sys.executable, "-c", KILLER, tmp_path, configured_url or "")
        process = await asyncio.create_subprocess_exec(*command, cwd=Path(__file__).parents[2])
        endings.append(await process.wait())
    assert set(endings) == {-signal.SIGKILL, 0}
    assert [job.error for job in await settled(ledger)] == [CRASHED]


async def test_an_outage_only_delays(ledger):
    retried = []

    async def greet(job):
        retried.append(job.retried)
        if len(retried) <= 2 * MOST_FAILURES:
            raise Unavailable("Slack is busy.")

    async with working(ledger, [Queue({Greet: greet})]):
        await add(ledger, Greet())
        assert await settled(ledger) == []
    assert retried == [False] + [True] * 2 * MOST_FAILURES


async def test_replicas_run_each_job_once_and_a_channel_in_order(ledger, reopen):
    steps = {"C1": [], "C2": []}

    async def edit(job):
        for _ in ("begin", "end"):
            steps[job.channel].append(int(job.episode))
            await asyncio.sleep(0)

    queues = [Queue({EditCard: edit}, slots=4, by_channel=True)]
    await add(ledger, *(EditCard(channel=f"C{n % 2 + 1}", episode=str(n)) for n in range(12)))
    async with reopen() as other, working(ledger, queues), working(other, queues):
        await settled(ledger)
    assert steps == {"C1": sorted([*range(0, 12, 2)] * 2), "C2": sorted([*range(1, 12, 2)] * 2)}


async def test_a_job_stops_when_its_lease_cannot_be_renewed(ledger, monkeypatch):
    monkeypatch.setattr(workers, "LEASE_SECONDS", 1)
    stopped = asyncio.Event()

    @asynccontextmanager
    async def down():
        raise Unavailable("The ledger is unavailable.")
        yield

    async def greet(job):
        monkeypatch.setattr(ledger, "write", down)
        try:
            await asyncio.Future()
        finally:
            stopped.set()

    async with working(ledger, [Queue({Greet: greet})]):
        await add(ledger, Greet())
        assert await asyncio.wait_for(stopped.wait(), 60)


async def test_stopping_finishes_the_job_under_way_and_begins_no_other(ledger):
    begun, may_end = asyncio.Event(), asyncio.Event()

    async def greet(job):
        begun.set()
        await may_end.wait()

    async with working(ledger, [Queue({Greet: greet})]) as stop:
        await add(ledger, Greet(channel="C1"), Greet(channel="C2"))
        await begun.wait()
        stop()
        may_end.set()
    async with ledger.read() as tx:
        assert await tx.jobs.totals() == [("Greet", "waiting", 1)]


async def test_a_job_that_outlasts_the_drain_is_kept(ledger, monkeypatch):
    monkeypatch.setattr(workers, "DRAIN_SECONDS", 0)
    begun = asyncio.Event()

    async def greet(job):
        begun.set()
        await asyncio.Future()

    async with working(ledger, [Queue({Greet: greet})]):
        await add(ledger, Greet())
        await begun.wait()
    async with ledger.read() as tx:
        assert (await tx.jobs.totals(), await tx.jobs.stuck()) == ([("Greet", "waiting", 1)], [])


async def test_a_backlog_is_not_read_through_for_each_of_its_jobs(ledger, monkeypatch):
    monkeypatch.setattr(workers, "QUICK_LOOK", 0)
    monkeypatch.setattr(workers, "REST_PER_LOOK", 10**6)
    next_due, looks, taken, drained = Jobs.next_due, [], [], asyncio.Event()
    monkeypatch.setattr(Jobs, "next_due", lambda *args: looks.append(1) or next_due(*args))
    backlog = [EditCard(channel="storm", episode=str(number)) for number in range(50)]

    async def edit(job):
        taken.append(job.episode)
        if len(taken) == len(backlog):
            drained.set()

    await add(ledger, *backlog)
    async with working(ledger, [Queue({EditCard: edit}, slots=4, by_channel=True)]):
        await asyncio.wait_for(drained.wait(), 60)
    assert taken == [job.episode for job in backlog]
    assert len(looks) < len(backlog) / 2
