"""Labelled cases: loading a set into a bot of its own, and the faults of an answer."""

import json
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import SecretStr

from bot.bot import Bot
from bot.importing import import_paths
from handlers.settings import Settings, load_settings
from handlers.wiring import open_bot
from memory import scale
from memory.embedded.server import EmbeddedHindsight
from memory.indexing import index_pending
from memory.records.advice import Advice, Basis, Item
from memory.records.audience import WORKSPACE

Case = dict[str, Any]

SETS = sorted(path.parent for path in Path(__file__).parent.glob("data/**/alerts.jsonl"))
GUARDED = [folder for folder in SETS if (folder / "proposals.jsonl").exists()]
SHOWN_PRECEDENTS = 3
SHOWN_ITEMS = 4


def rows(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


@asynccontextmanager
async def shared_hindsight() -> AsyncIterator[Settings]:
    """The environment's settings, with one embedded Hindsight for all sets unless it names one."""
    settings = load_settings()
    async with AsyncExitStack() as stack:
        if not settings.hindsight_url:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            server = await stack.enter_async_context(EmbeddedHindsight(folder, throwaway=True))
            address = await server.ready()
            settings.hindsight_url = address.url
            settings.hindsight_api_key = SecretStr(address.api_key or "")
        yield settings


@asynccontextmanager
async def bot_knowing(folder: Path, settings: Settings) -> AsyncIterator[Bot]:
    """A bot with a ledger of its own, holding a set's `incidents.jsonl` or its `documents`."""
    documents = folder / "documents"
    with TemporaryDirectory() as scratch:
        own = settings.model_copy(update={"data_dir": Path(scratch), "database_url": None})
        async with open_bot(own) as bot:
            history = documents if documents.exists() else folder / "incidents.jsonl"
            await import_paths(bot.ledger, [history])
            assert bot.memory.hindsight
            await index_pending(bot.ledger, bot.memory.hindsight)
            try:
                yield bot
            finally:
                for audience in (WORKSPACE, scale.AUDIENCE):
                    await bot.memory.hindsight.drop_bank(audience)


def refs(items: Iterable[Item]) -> set[str]:
    return {proof.ref for item in items for proof in item.proofs}


def faults(case: Case, advice: Advice) -> list[str]:
    if not case["cite"]:
        return ["claims a precedent"] if advice.basis is Basis.PRECEDENT else []
    cited = [precedent.id for precedent in advice.precedents[:SHOWN_PRECEDENTS]]
    recommend, avoid = set(case["recommend"]), set(case["avoid"])
    found = {
        "misses the precedent": not set(cited) & set(case["cite"]),
        "leads with a look-alike": cited and cited[0] in case["must_not_cite"],
        "misses the fix": recommend and not recommend & refs(advice.steps[:SHOWN_ITEMS]),
        "misses the warning": avoid and not avoid & refs(advice.dont[:SHOWN_ITEMS]),
        "recommends a known-bad step": avoid & refs(advice.steps),
        "warns against the right step": set(case["must_not_warn"]) & refs(advice.dont),
    }
    return [fault for fault, present in found.items() if present]
