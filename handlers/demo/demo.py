from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from bot import upkeep
from bot.importing import import_paths
from handlers.demo.scenarios import scenarios
from handlers.service import serving
from handlers.settings import Settings
from handlers.slack.manifest import manifest
from handlers.wiring import open_bot
from hotstove_sandbox import Sandbox

HISTORY = Path(__file__).with_name("history.jsonl")
LLM_SETTINGS = (
    "groq_api_key",
    "groq_base_url",
    "models",
    "tokens_per_minute",
    "tokens_per_day",
    "llm_deadline",
)


@asynccontextmanager
async def running_demo(configured: Settings, port: int) -> AsyncIterator[Sandbox]:
    """Of what is configured it uses the LLM alone, so no real store or workspace is touched."""
    with TemporaryDirectory(prefix="hotstove-demo-") as folder:
        async with Sandbox(manifest(), port) as slack:
            settings = Settings.model_construct(
                slack_bot_token=SecretStr(slack.bot_token),
                slack_app_token=SecretStr(slack.app_token),
                slack_api_url=slack.api_url,
                **{name: getattr(configured, name) for name in LLM_SETTINGS},
                data_dir=Path(folder),
                port=0,
            )
            async with open_bot(settings, throwaway=True) as bot:
                await import_paths(bot.ledger, [HISTORY])
                if bot.memory.hindsight and bot.memory.hindsight.started:
                    await upkeep.retain(bot)
                slack.page.scenarios.extend(scenarios(slack))
                async with serving(settings):
                    yield slack
