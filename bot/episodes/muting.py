"""Muting one problem in one channel. The channel keeps the mute, which outlasts an episode."""

from collections.abc import Collection
from datetime import datetime, timedelta

from bot.bot import Bot
from bot.episodes.store import changing, save
from memory.ledger.ledger import Transaction
from memory.records.channel import Channel, Mute
from memory.records.episode import Episode


def muted_until(episode: Episode, channel: Channel) -> datetime | None:
    """None too once a rise in severity has broken the mute."""
    mute = channel.mutes.get(episode.problem)
    return mute.until if mute and episode.peak <= mute.urgency else None


def is_muted(episode: Episode, channel: Channel, now: datetime) -> bool:
    until = muted_until(episode, channel)
    return until is not None and now < until


async def mute(bot: Bot, id: str, duration: timedelta | None, by: str) -> None:
    """Mute an episode's alert in its channel. With no duration, unmute it."""
    async with changing(bot, id) as (tx, episode):
        channel = await tx.channels.get(episode.channel)
        channel.mutes.pop(episode.problem, None)
        if duration:
            channel.mutes[episode.problem] = Mute(until=bot.now() + duration, urgency=episode.peak)
        await _store(tx, channel, [episode.problem])
        what = f"muted episode {id} for {duration}" if duration else f"unmuted episode {id}"
        await tx.audit.add(by, what, episode.audience, bot.now())


async def lift_mutes(tx: Transaction, now: datetime) -> None:
    """Those that have run out."""
    for channel in await tx.channels.all():
        if over := [problem for problem, mute in channel.mutes.items() if mute.until <= now]:
            channel.mutes = {key: mute for key, mute in channel.mutes.items() if key not in over}
            await _store(tx, channel, over)


async def _store(tx: Transaction, channel: Channel, changed: Collection[str]) -> None:
    await tx.channels.put(channel)
    for episode in await tx.episodes.live(channel.id):
        if episode.problem in changed:
            await save(tx, episode)  # its card tells of the mute
