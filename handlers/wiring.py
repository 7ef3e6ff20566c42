"""The one place that turns settings into a working bot."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager

from bot.actions import load_vocabulary
from bot.bot import Bot
from bot.llm import Limits, Llm
from handlers.settings import Settings, reveal
from memory.embedded import environment
from memory.embedded.server import EmbeddedHindsight, installed
from memory.embedded.tenancy import sole_tenant
from memory.errors import Refused
from memory.hindsight import Address, Hindsight
from memory.ledger.engine import database_url
from memory.ledger.ledger import Ledger, open_ledger
from memory.masking import Masker
from memory.memory import Memory

log = logging.getLogger(__name__)


def open_configured_ledger(settings: Settings) -> AbstractAsyncContextManager[Ledger]:
    masker = Masker([settings.secret_patterns.pattern] if settings.secret_patterns else [])
    return open_ledger(database_url(settings.folder, reveal(settings.database_url)), masker)


@asynccontextmanager
async def open_plain_bot(settings: Settings) -> AsyncIterator[Bot]:
    """With the ledger alone, as Hindsight takes seconds to start."""
    if settings.vocabulary:
        load_vocabulary(settings.vocabulary)
    async with open_configured_ledger(settings) as ledger:
        yield Bot(Memory(ledger, None), aliases=settings.aliases)


@asynccontextmanager
async def open_bot(
    settings: Settings, *, wait: bool = True, throwaway: bool = False
) -> AsyncIterator[Bot]:
    """Without `wait`, recall uses keywords until the embedded Hindsight has started."""
    async with AsyncExitStack() as stack:
        ledger = (await stack.enter_async_context(open_plain_bot(settings))).ledger
        locate = await _locate_hindsight(stack, ledger, settings, wait, throwaway)
        hindsight = Hindsight(locate, ledger.id, patient=wait) if locate else None
        llm = _llm(settings, ledger)
        for client in (hindsight, llm):
            if client:
                stack.push_async_callback(client.close)
        yield Bot(Memory(ledger, hindsight), llm, settings.aliases)


async def _locate_hindsight(
    stack: AsyncExitStack, ledger: Ledger, settings: Settings, wait: bool, throwaway: bool
) -> Callable[[], Address | None] | None:
    if settings.hindsight_url:
        address = Address(settings.hindsight_url, reveal(settings.hindsight_api_key))
        return lambda: address
    if not installed():
        log.warning("keywords only: install the extra `embedded`, or set HINDSIGHT_URL")
        return None
    tenancy = None
    if settings.database_url:
        tenancy = await stack.enter_async_context(sole_tenant(ledger, settings.folder))
    server = EmbeddedHindsight(settings.folder, throwaway, _reflect_model(settings))
    await stack.enter_async_context(server)
    if wait:
        try:
            await server.ready()
        except Refused as refusal:
            log.warning("keywords only: %s", refusal)
    return lambda: server.address() if not tenancy or tenancy.held else None


def _llm(settings: Settings, ledger: Ledger) -> Llm | None:
    if not (key := reveal(settings.groq_api_key)):
        return None
    limits = Limits(settings.tokens_per_minute, settings.tokens_per_day)
    url, deadline = settings.groq_base_url, settings.llm_deadline
    return Llm(key, url, settings.models, ledger, limits=limits, deadline=deadline)


def _reflect_model(settings: Settings) -> environment.Llm | None:
    """The last model is the smallest, and its quota is the one that triage needs least."""
    if not (key := reveal(settings.groq_api_key)):
        return None
    model, full = settings.models[-1], settings.hindsight_full_llm
    return environment.Llm(key, model, settings.groq_base_url, full)
