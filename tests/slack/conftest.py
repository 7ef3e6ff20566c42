"""The real bot, served to the sandbox over Socket Mode."""

import asyncio
import secrets
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from pydantic import SecretStr
from sqlalchemy import text

from bot import upkeep
from bot.importing import import_paths
from handlers.demo.demo import HISTORY
from handlers.service import serving
from handlers.settings import Settings
from handlers.slack import api, asker
from handlers.slack.commands.dispatch import ON_ITS_WAY
from handlers.slack.manifest import manifest
from hotstove_sandbox import Sandbox
from hotstove_sandbox.groq import PAID_PLAN, Groq
from memory.records.incident import Incident

SEASONED_ID = secrets.token_hex(6)
BRISK = (20, 1)  # calls a second, in place of waiting for Slack's real limits
MALFORMED = ("invalid_blocks", "invalid_arguments", "msg_too_long", "missing_scope")


class Team:
    """A workspace with one alert channel, one responder, and a clock that can jump."""

    def __init__(self, folder: Path, hindsight):
        self.ahead = timedelta()
        self.slack = Sandbox(manifest(), clock=lambda: self.now().timestamp())
        self.folder, self.hindsight = folder, hindsight
        self._running = AsyncExitStack()

    def now(self):
        return datetime.now(UTC) + self.ahead

    def settings(self, **changes):
        given = {
            "slack_bot_token": self.slack.bot_token,
            "slack_app_token": self.slack.app_token,
            "slack_api_url": self.slack.api_url,
            "hindsight_url": self.hindsight.url,
            "hindsight_api_key": self.hindsight.api_key,
            "data_dir": self.folder,
            "port": 0,
        } | changes
        for name, value in given.items():
            if isinstance(value, str) and "SecretStr" in str(
                Settings.model_fields[name].annotation
            ):
                given[name] = SecretStr(value)
        return Settings.model_construct(**given)

    async def start(self, **settings):
        """Starting again restarts the bot, on the same ledger."""
        await self.stop()
        self.service = await self._running.enter_async_context(serving(self.settings(**settings)))
        self.bot = self.service.workspace.bot
        self.bot.now = self.now
        if self.service.socket:
            await self.slack.connected()
        await self.slack.until(lambda: self.slack.bot_posts(self.alerts))  # its greeting
        await self.idle()

    async def stop(self):
        await self._running.aclose()

    async def remember(self, path=HISTORY):
        await import_paths(self.bot.ledger, [path])
        await upkeep.retain(self.bot)

    async def put(self, *records):
        async with self.bot.ledger.write() as tx:
            await tx.records.put(*records)

    async def incident(self, id="HS-1"):
        async with self.bot.ledger.read() as tx:
            return await tx.records.get(Incident, id)

    def fire(self, title, *lines, channel=None, **fields):
        """Post as Alertmanager does: an attachment, and no text."""
        color = "2eb886" if "RESOLVED" in title else "a30200"
        attachments = [{"color": color, "title": title, "text": "\n".join(lines)}]
        return self.slack.post_as_bot(
            channel or self.alerts, "", name="Alertmanager", attachments=attachments, **fields
        )

    async def card(self, alert):
        return (await self.slack.until(lambda: self.slack.bot_replies(alert)))[0]

    async def open(self, shown, button, person=None):
        """Click a button, and wait for the modal that it opens or changes."""
        person = person or self.on_call
        before = person.modal and person.modal["hash"]
        await person.click(shown, button)
        return await self.slack.until(
            lambda: person.modal and person.modal["hash"] != before and person.modal
        )

    async def run(self, words, channel=None, person=None):
        """Type a slash command, and wait for its private answer."""
        person = person or self.on_call
        return await self.answer(
            person.command(channel or self.alerts, f"/hotstove {words}"), person
        )

    async def answer(self, deed, person=None):
        """The private answer that a click or a command gets, past any word that it is coming."""
        person = person or self.on_call
        before = {message["ts"] for message in person.ephemerals}
        await deed

        def answers():
            return [
                m for m in person.ephemerals if m["ts"] not in before and m["text"] != ON_ITS_WAY
            ]

        return (await self.slack.until(answers))[0]

    async def hurry(self):
        """Run the jobs that are waiting out a delay."""
        async with self.bot.ledger.database.exclusive() as connection:
            await connection.execute(text("UPDATE jobs SET due_at = 0, error = NULL"))
        await self.idle()

    async def idle(self, seconds=90):
        """Wait until every event is stored and every job that is due has run."""
        await self.slack.delivered()
        due = text(
            "SELECT key FROM jobs WHERE state = 'waiting' AND error IS NULL AND due_at <= :t"
        )
        async with asyncio.timeout(seconds):
            while True:
                async with self.bot.ledger.database.connect() as connection:
                    if not await connection.scalar(due, {"t": datetime.now(UTC).timestamp()}):
                        return
                await asyncio.sleep(0.02)  # the job table has nothing to wait on


@pytest.fixture
async def team(request, tmp_path, hindsight_address, monkeypatch):
    team = Team(tmp_path, hindsight_address)
    monkeypatch.setattr(asker, "PATIENCE_SECONDS", 60)  # or a busy machine shows placeholders
    if not request.node.get_closest_marker("paced"):
        team.slack.faults.rate_limits = False
        for rate in ("POST_RATE", "CALL_RATE"):
            monkeypatch.setattr(api, rate, BRISK)
    async with team.slack as slack:
        team.on_call = slack.person()
        team.alerts = slack.add_channel("alerts", members=[team.on_call])
        await team.start()
        try:
            yield team
            async with team.bot.ledger.database.connect() as connection:
                failed = await connection.execute(text("SELECT key FROM jobs WHERE failures > 0"))
                assert failed.all() == []
        finally:
            await team.stop()
            await team.bot.ledger.database.close()
        assert [call for call in slack.refusals if call.error in MALFORMED] == []


@pytest.fixture
async def seasoned(team):
    """The same team, with the demo's history, in a bank that is embedded once for all tests."""
    async with team.bot.ledger.write() as tx:
        await tx.facts.set("id", SEASONED_ID)
    await team.start()
    await team.remember()
    return team


@pytest.fixture
async def groq():
    async with Groq(plan=PAID_PLAN) as groq:
        groq.default = {
            "reasons": ["Hundreds of sessions wait."],
            "applies": ["INC-4171"],
            "diagnosis": "A lock is held by a migration.",
            "confidence": "high",
            "checks": [],
            "steps": [],
            "ideas": [],
        }
        yield groq
