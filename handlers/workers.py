"""Running leased jobs. New work wakes a worker; a slow poll finds the work of other processes."""

import asyncio
import logging
import time
from asyncio import FIRST_COMPLETED
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

from memory.errors import Unavailable
from memory.ledger.jobs import Job, Lease
from memory.ledger.ledger import Ledger

log = logging.getLogger(__name__)

LEASE_SECONDS = 9  # renewed while the job runs, so this is how long a crash delays it
POLL_SECONDS = 1
DRAIN_SECONDS = 7  # Docker kills at 10
MOST_FAILURES = 5
LONGEST_BACKOFF = 20
# To find that nothing can start, a worker reads every waiting job. While it has work under way, it
# rests this many times as long as that took, so that a backlog doesn't slow its own draining.
REST_PER_LOOK = 10
QUICK_LOOK = 0.001  # seconds; no rest is needed after one


@dataclass(frozen=True)
class Queue:
    handlers: Mapping[type[Job], Callable[[Any], Awaitable[object]]]
    slots: int = 1
    by_channel: bool = False  # one job of a channel at a time in all replicas, so that order holds


class Worker:
    def __init__(self, ledger: Ledger, queue: Queue) -> None:
        self._ledger = ledger
        self._queue = queue
        self._kinds = {kind.__name__: kind for kind in queue.handlers}
        self._woken = asyncio.Event()
        self._running: dict[asyncio.Task[None], Lease] = {}
        self._stopping = False
        self._told = False  # of a new job, so there is no need to look before claiming
        self._look_seconds = 0.0

    def wake(self, kinds: set[str]) -> None:
        if not kinds.isdisjoint(self._kinds):
            self._told = True
            self._woken.set()

    def stop(self) -> None:
        self._stopping = True
        self._woken.set()

    async def run(self) -> None:
        """Until it is stopped and its jobs have finished. Cancelled, it hands them back."""
        try:
            await self._take_jobs()
            if self._running:
                await asyncio.wait(self._running)
        finally:
            await self._hand_back()

    async def _take_jobs(self) -> None:
        failing = False
        while not self._stopping:
            self._woken.clear()
            try:
                pause, failing = await self._start_next(), False
            except Exception as error:
                if not failing:
                    log.warning("could not take a job", extra={"error": _reason(error)})
                pause, failing = POLL_SECONDS, True
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._woken.wait()

    async def _start_next(self) -> float:
        """Start a job if one is due, and say how long to wait before looking again."""
        if len(self._running) >= self._queue.slots:
            return POLL_SECONDS
        if self._running and self._look_seconds > QUICK_LOOK:
            rest = min(POLL_SECONDS, REST_PER_LOOK * self._look_seconds)
            ended, _ = await asyncio.wait(self._running, timeout=rest, return_when=FIRST_COMPLETED)
            self._told |= bool(ended)  # the next job of its channel is free to start
        told, self._told = self._told, False
        if not told and (wait := await self._seconds_until_due()) > 0:
            return wait
        async with self._ledger.write() as tx:
            for key in await tx.jobs.recover_abandoned(self._kinds):
                log.error("job set aside", extra={"job": key})
            lease = await tx.jobs.claim(self._kinds, LEASE_SECONDS, self._queue.by_channel)
        if lease:
            task = asyncio.create_task(self._work(lease))
            self._running[task] = lease
            task.add_done_callback(self._release)
        return 0

    async def _seconds_until_due(self) -> float:
        async with self._ledger.read() as tx:
            began = time.perf_counter()
            due = await tx.jobs.next_due(self._kinds, self._queue.by_channel)
            self._look_seconds = time.perf_counter() - began
        return POLL_SECONDS if due is None else min(POLL_SECONDS, due - time.time())

    def _release(self, task: asyncio.Task[None]) -> None:
        lease = self._running.pop(task)
        if not task.cancelled() and (error := task.exception()):
            log.warning("job left to its lease", extra={"job": lease.key, "error": _reason(error)})
        self._woken.set()

    async def _work(self, lease: Lease) -> None:
        kind = self._kinds[lease.kind]
        try:
            async with self._holding(lease):
                job = kind.model_validate_json(lease.body)
                await self._queue.handlers[kind](
                    job.model_copy(update={"retried": lease.claims > 1})
                )
        except Exception as error:
            await self._fail(lease, error)
        else:
            async with self._ledger.write() as tx:
                await tx.jobs.finish(lease, kind.once)

    async def _fail(self, lease: Lease, error: Exception) -> None:
        """An outage only delays a job. A job that keeps failing by itself is set aside."""
        wait: float = min(2 ** min(lease.claims - 1, 10), LONGEST_BACKOFF)
        outage = isinstance(error, Unavailable)
        if isinstance(error, Unavailable):
            wait = wait if error.retry_after is None else error.retry_after
            log.debug("job delayed", extra={"job": lease.key, "error": str(error)})
        else:
            log.error("job failed", exc_info=error, extra={"job": lease.key})
        async with self._ledger.write() as tx:
            if not outage and lease.failures + 1 >= MOST_FAILURES:
                await tx.jobs.set_aside(lease, _reason(error))
                log.error("job set aside", extra={"job": lease.key})
            else:
                await tx.jobs.postpone(lease, wait, _reason(error), failed=not outage)

    @asynccontextmanager
    async def _holding(self, lease: Lease) -> AsyncIterator[None]:
        """A job stops when its lease runs out, since another replica may then take it."""
        try:
            async with asyncio.timeout(lease.leased_until - time.time()) as deadline:
                renewal = asyncio.create_task(self._renew(lease, deadline))
                try:
                    yield
                finally:
                    renewal.cancel()
        except TimeoutError:
            if not deadline.expired():
                raise
            raise Unavailable("The job's lease ran out.", retry_after=LEASE_SECONDS) from None

    async def _renew(self, lease: Lease, deadline: asyncio.Timeout) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            with suppress(Unavailable):
                async with self._ledger.write() as tx:
                    until = asyncio.get_running_loop().time() + LEASE_SECONDS
                    held = await tx.jobs.renew(lease, LEASE_SECONDS)
                if held and not deadline.expired():
                    deadline.reschedule(until)

    async def _hand_back(self) -> None:
        """Stopping isn't a job's fault. It waits a lease, in case its post is still on the way."""
        if not (unfinished := dict(self._running)):
            return
        for task in unfinished:
            task.cancel()
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                await asyncio.wait(unfinished)
                async with self._ledger.write() as tx:
                    for lease in unfinished.values():
                        await tx.jobs.postpone(lease, LEASE_SECONDS, None, failed=False)


def _reason(error: BaseException) -> str:
    """Other errors can quote incident text, so only their kind is told."""
    return str(error) if isinstance(error, Unavailable) else type(error).__name__


@asynccontextmanager
async def working(ledger: Ledger, queues: Sequence[Queue]) -> AsyncIterator[Callable[[], None]]:
    """Leaving waits for the jobs that are under way. What it yields begins that wait early."""
    workers = [Worker(ledger, queue) for queue in queues]
    ledger.on_jobs += [worker.wake for worker in workers]
    tasks = [asyncio.create_task(worker.run()) for worker in workers]

    def stop() -> None:
        for worker, task in zip(workers, tasks, strict=True):
            worker.stop()
            asyncio.get_running_loop().call_later(DRAIN_SECONDS, task.cancel)

    try:
        yield stop
    finally:
        stop()
        await asyncio.wait(tasks)
        for worker in workers:
            ledger.on_jobs.remove(worker.wake)
