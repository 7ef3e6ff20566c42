"""The Slack workspace as the listeners see it: its channels, and what each person may see."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from cachetools import TTLCache

from bot import channels
from bot.bot import Bot
from handlers.metrics import Metrics
from handlers.settings import Settings
from handlers.slack.api import Rejected, Slack, call, pages
from handlers.slack.blocks import Page
from memory.errors import Unavailable
from memory.records.audience import NOTHING, PUBLIC, Scope
from memory.records.channel import Channel

# How long Slack's word on a person holds. It spares a burst of clicks from users.info's limit.
TRUST_SECONDS = 60
RECENT_SECONDS = 30 * 60
MOST_CACHED = 500
NOT_FULL_MEMBER = ("is_restricted", "is_ultra_restricted", "is_stranger", "deleted")
CHANNEL_TYPES = "public_channel,private_channel"


def _recent(seconds: int = RECENT_SECONDS) -> TTLCache[Any, Any]:
    return TTLCache(MOST_CACHED, seconds)


def facts_of(info: dict[str, Any]) -> dict[str, Any]:
    """What Slack says of a channel, by the names that Channel has."""
    return {
        "name": info.get("name"),
        "private": info.get("is_private", True),
        "external": bool(info.get("is_ext_shared") or info.get("is_pending_ext_shared")),
    }


@dataclass
class Workspace:
    bot: Bot
    slack: Slack
    settings: Settings
    metrics: Metrics = field(default_factory=Metrics)
    behind: asyncio.Event = field(default_factory=asyncio.Event)  # events may have been missed
    answers: TTLCache[object, Page] = field(default_factory=_recent)  # those that cost tokens
    shared: TTLCache[object, str] = field(default_factory=_recent)  # the click that shared each
    homes: TTLCache[str, tuple[str, int]] = field(default_factory=_recent)  # place and sheet
    _people: TTLCache[str, dict[str, Any]] = field(default_factory=lambda: _recent(TRUST_SECONDS))

    async def channel(self, id: str) -> Channel:
        """A channel that the bot isn't in is taken as private, and as its own audience."""
        channel = await self._stored(id)
        return channel if channel.watching else await self.refresh(id)

    async def _stored(self, id: str) -> Channel:
        async with self.bot.ledger.read() as tx:
            return await tx.channels.get(id)

    async def refresh(self, id: str) -> Channel:
        try:
            info = await call(self.slack.client.conversations_info(channel=id), "channel")
        except Rejected as error:
            if error.code != "channel_not_found" and (await self._stored(id)).watching:
                # To lose the channel would drop the alerts that are waiting in it.
                raise Unavailable(f"Slack won't describe a channel ({error.code}).") from None
            await channels.lose(self.bot, id)
            return Channel(id=id, watching=False)
        return await self.observe(info["channel"], info["channel"].get("is_member", False))

    async def observe(self, info: dict[str, Any], member: bool) -> Channel:
        watching = member and not info.get("is_archived")
        return await channels.observe(self.bot, info["id"], watching=watching, **facts_of(info))

    async def channels_of(self, user: str | None = None) -> list[dict[str, Any]]:
        """The channels that the bot is in, or those of a person that the bot can see."""
        method = self.slack.client.users_conversations
        found = pages(method, "channels", user=user, types=CHANNEL_TYPES, exclude_archived=not user)
        return [info async for info in found]

    async def _person(self, user: str) -> dict[str, Any]:
        """Empty for someone whom Slack won't describe."""
        if (info := self._people.get(user)) is None:
            try:
                info = (await call(self.slack.client.users_info(user=user), "user"))["user"]
            except Rejected:
                return {}
            self._people[user] = info
        return dict(info)

    async def is_insider(self, user: str) -> bool:
        """Neither a guest nor from another organisation."""
        info = await self._person(user)
        teams = [info.get("team_id"), *info.get("enterprise_user", {}).get("teams", ())]
        return self.slack.me.team in teams and not any(map(info.get, NOT_FULL_MEMBER))

    async def name_of(self, user: str) -> str:
        info = await self._person(user)
        return str(info.get("profile", {}).get("display_name") or info.get("real_name", "someone"))

    async def zone_of(self, user: str) -> str:
        return str((await self._person(user)).get("tz", ""))

    async def scope_of(self, user: str) -> Scope:
        """All that a person may see: the workspace, and the private channels that they are in."""
        if not await self.is_insider(user):
            return NOTHING
        async with self.bot.ledger.read() as tx:
            private = {c.id for c in await tx.channels.all() if c.audience == c.id}
        if not private:
            return PUBLIC
        joined = [info["id"] for info in await self.channels_of(user) if info["id"] in private]
        return (*joined, *PUBLIC)
