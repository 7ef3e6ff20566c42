"""The person behind a click, a command or a modal: what they may see, and how to answer them."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from slack_bolt.async_app import AsyncBoltContext
from slack_sdk.webhook.async_client import AsyncWebhookClient

from handlers.slack.api import Rejected, call
from handlers.slack.blocks import Block, Page, modal, section
from handlers.slack.workspace import Workspace
from memory.errors import Refused, Unavailable
from memory.records.audience import WORKSPACE
from memory.records.episode import Episode
from memory.records.incident import Incident

Payload = dict[str, Any]  # as Bolt hands it to a listener

GUESTS = "Hotstove's memory is for full members of this workspace."
PATIENCE_SECONDS = 1  # of the three for which Slack lets a click open a modal


class NeedsClick(Exception):
    """Slack opens a modal for a click or a slash command, but not for a mention."""


@dataclass
class Asker:
    workspace: Workspace
    user: str
    channel: str | None
    body: Payload
    _answered: asyncio.Event = field(default_factory=asyncio.Event)
    _placeholder: asyncio.Task[str | None] | None = None

    async def may_see(self, audience: str) -> bool:
        if audience in (WORKSPACE, self.user):
            return True
        if audience == self.channel:  # once it has gone public, being there proves nothing
            return (await self.workspace.channel(audience)).audience == audience
        return audience in await self.workspace.scope_of(self.user)

    async def episode(self, id: str) -> Episode:
        """Ids come from the client, so each is checked against who sent it."""
        async with self.workspace.bot.ledger.read() as tx:
            episode = await tx.episodes.get(id)
        if not episode or not await self.may_see(episode.audience):
            raise Refused("That episode isn't on record, or isn't yours to see.")
        return episode

    async def incident(self, id: str) -> Incident:
        async with self.workspace.bot.ledger.read() as tx:
            incident = await tx.records.get(Incident, id)
        if not incident or not await self.may_see(incident.audience):
            raise Refused("That incident isn't on record, or isn't yours to see.")
        return incident

    def require_keeper(self, deed: str) -> None:
        keepers = self.workspace.settings.keepers
        if keepers and self.user not in keepers:
            raise Refused(f"Only the people named in HOTSTOVE_KEEPERS can {deed}.")

    @property
    def thread(self) -> str | None:
        """A click on a private answer comes with its container, but not the message."""
        return (self.body.get("message") or self.body.get("container") or {}).get("thread_ts")

    @property
    def in_modal(self) -> bool:
        return bool((self.body.get("view") or {}).get("type") == "modal")

    def expect_modal(self) -> None:
        """If `show` or `tell` is slow to follow, a placeholder opens for it to replace."""
        if "trigger_id" in self.body and not self.in_modal:
            self._placeholder = asyncio.create_task(self._open_placeholder())

    async def _open_placeholder(self) -> str | None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._answered.wait(), PATIENCE_SECONDS)
            return None
        return await self._open(modal("Hotstove", [section("One moment…")]))

    async def _placeholder_id(self) -> str | None:
        """It is handed out once, so that a failure to open it can still be told."""
        self._answered.set()
        opening, self._placeholder = self._placeholder, None
        return await opening if opening else None

    async def _open(self, view: Block) -> str:
        request = self.workspace.slack.client.views_open(
            trigger_id=self.body["trigger_id"], view=view
        )
        return str((await call(request, "view"))["view"]["id"])

    async def _update(self, id: str, view: Block) -> None:
        try:
            await call(self.workspace.slack.client.views_update(view_id=id, view=view))
        except Rejected as error:
            if error.code != "not_found":  # they closed it meanwhile
                raise

    async def show(self, view: Block) -> None:
        """Open a modal, or replace the one that the click came from."""
        id = self.body["view"]["id"] if self.in_modal else await self._placeholder_id()
        if id:
            await self._update(id, view)
        elif "trigger_id" in self.body:
            await self._open(view)
        else:
            raise NeedsClick

    async def tell(self, page: Page) -> None:
        """Answer privately, where they are. An open form stays beneath."""
        slack, view = self.workspace.slack, modal("Hotstove", page.blocks)
        if id := await self._placeholder_id():
            await self._update(id, view)
        elif await self._told_in_thread(page):
            return
        elif self.body.get("response_url"):
            await self.respond(page, thread_ts=self.thread)
        elif trigger := self.body.get("trigger_id"):
            place = slack.client.views_push if self.in_modal else slack.client.views_open
            await call(place(trigger_id=trigger, view=view))
        elif self.channel:
            await slack.whisper(self.channel, self.user, page, None)

    async def _told_in_thread(self, page: Page) -> bool:
        if self.channel and self.thread and (await self.workspace.channel(self.channel)).watching:
            return await self.workspace.slack.whisper(self.channel, self.user, page, self.thread)
        return False

    async def respond(self, page: Page | None, **options: str | bool | None) -> None:
        """Through the response URL, which also works where the bot is not a member."""
        body: dict[str, Any] = {"response_type": "ephemeral", "replace_original": False}
        body |= {name: value for name, value in options.items() if value is not None}
        if page:
            body |= page.content() | {"unfurl_links": False, "unfurl_media": False}
        session = self.workspace.slack.client.session
        hook = AsyncWebhookClient(self.body["response_url"], session=session, retry_handlers=[])
        if (status := (await hook.send_dict(body)).status_code) != HTTPStatus.OK:
            raise Unavailable(f"Slack didn't take an answer ({status}).")


async def identify(
    body: Payload,
    context: AsyncBoltContext,
    workspace: Workspace,
    next_: Callable[[], Awaitable[None]],
) -> None:
    """Give listeners their `asker`, keep guests out, and acknowledge all but a submitted form."""
    if "event" not in body and context.user_id:
        context["asker"] = Asker(workspace, context.user_id, context.channel_id, body)
        if not await workspace.is_insider(context.user_id):
            raise Refused(GUESTS)
        if body.get("type") != "view_submission":
            await context.ack()
    await next_()
