"""The running bot: Slack, the workers, the schedule and HTTP, started and stopped in order."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TypeVar

from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient

from bot.actions.vocabulary import vocabulary
from bot.jobs import SyncChannels
from bot.reports.overview import overview
from bot.triage import rehearse
from handlers.questions import SOCKET
from handlers.queues import queues
from handlers.schedule import scheduled
from handlers.settings import Settings, reveal
from handlers.slack.api import Slack
from handlers.slack.app import build_app, open_slack
from handlers.slack.socket_mode import open_socket
from handlers.slack.underway import Underway
from handlers.slack.workspace import Workspace
from handlers.web.api import api_routes
from handlers.web.server import (
    health_routes,
    listening,
    listening_privately,
    metrics_routes,
    slack_routes,
)
from handlers.wiring import open_bot
from handlers.workers import working
from memory.errors import Unavailable
from memory.records.audience import PUBLIC
from memory.records.incident import Incident

T = TypeVar("T")

log = logging.getLogger(__name__)

RETRY_SECONDS = 1
LONGEST_RETRY = 15


class Service:
    port: int

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.socket: SocketModeClient | None = None

    async def waiting_for(self) -> list[str]:
        missing = []
        by_socket = self.workspace.settings.slack_app_token
        if by_socket and not (self.socket and await self.socket.is_connected()):
            missing.append("slack")
        memory = self.workspace.bot.memory
        if memory.hindsight and not memory.hindsight.started:
            missing.append("hindsight")
        try:
            await memory.library()
        except Unavailable:
            missing.append("ledger")
        return missing

    async def keep_up(self) -> None:
        """Ask for a catch-up whenever events may have been missed, once the ledger can note it."""
        while await self.workspace.behind.wait():
            self.workspace.behind.clear()
            try:
                async with self.workspace.bot.ledger.write() as tx:
                    await tx.jobs.add(SyncChannels(threads=True))
            except Unavailable:
                self.workspace.behind.set()
                await asyncio.sleep(RETRY_SECONDS)

    async def warm(self) -> None:
        """What the first alert would wait for, and Hindsight's scale once it has started."""
        memory = self.workspace.bot.memory
        await asyncio.to_thread(vocabulary)
        with suppress(Unavailable):  # then the first alert does it
            await memory.warm()
            await rehearse((await memory.library()).all(Incident, PUBLIC))
            await overview(self.workspace.bot, PUBLIC)
            while memory.hindsight and not memory.hindsight.started:
                await asyncio.sleep(RETRY_SECONDS)
            await memory.warm()
        gc.freeze()  # or each full collection walks the whole history, and stalls a card

    async def reconnect(self) -> None:
        """A socket can look alive and be deaf."""
        log.warning("history has messages that never arrived as events")
        if self.socket:
            await self.socket.connect_to_new_endpoint(force=True)


@asynccontextmanager
async def serving(settings: Settings) -> AsyncIterator[Service]:
    """On the way out no job is begun, and the jobs and answers that are under way finish."""
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        slack = await _reach_slack(stack, settings)
        bot = await enter(open_bot(settings, wait=False))
        service = Service(workspace := Workspace(bot, slack, settings))
        bot.memory.on_recall.append(workspace.metrics.count_recall)
        app = build_app(workspace)
        app.listener_runner.listener_start_handler = underway = Underway()
        stop_jobs = await enter(working(bot.ledger, queues(workspace, service.reconnect)))
        stack.enter_context(scheduled(bot))
        await enter(_meanwhile(service.keep_up(), service.warm()))
        stack.push_async_callback(underway.finish)
        await _listen(stack, service, app)
        if token := reveal(settings.slack_app_token):
            service.socket = await _patiently(
                lambda: enter(open_socket(app, token, workspace.behind.set, underway))
            )
        else:
            workspace.behind.set()
        stack.callback(stop_jobs)
        stack.callback(log.info, "stopping")
        log.info("serving", extra={"port": service.port, "socket_mode": bool(token)})
        yield service


async def _listen(stack: AsyncExitStack, service: Service, app: AsyncApp) -> None:
    bot, settings = service.workspace.bot, service.workspace.settings
    health = health_routes(service.waiting_for)
    public = health + metrics_routes(service.workspace.metrics, bot)
    public += [] if settings.slack_app_token else slack_routes(app)
    public += api_routes(bot, reveal(settings.api_token)) if settings.api_token else []
    service.port = await stack.enter_async_context(listening(public, settings.host, settings.port))
    private = health + api_routes(bot, None)
    await stack.enter_async_context(listening_privately(private, settings.folder / SOCKET))


async def _reach_slack(stack: AsyncExitStack, settings: Settings) -> Slack:
    """While Slack is down the bot answers its probes, or its supervisor would restart it."""

    async def waiting_for() -> list[str]:
        return ["slack"]

    with suppress(Unavailable):
        return await stack.enter_async_context(open_slack(settings))
    async with listening(health_routes(waiting_for), settings.host, settings.port):
        return await _patiently(lambda: stack.enter_async_context(open_slack(settings)))


async def _patiently(attempt: Callable[[], Awaitable[T]]) -> T:
    wait = RETRY_SECONDS
    while True:
        try:
            return await attempt()
        except Unavailable as outage:
            log.warning("waiting for Slack", extra={"error": str(outage)})
            await asyncio.sleep(outage.retry_after or wait)
            wait = min(2 * wait, LONGEST_RETRY)


@asynccontextmanager
async def _meanwhile(*work: Coroutine[None, None, None]) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(each) for each in work]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
