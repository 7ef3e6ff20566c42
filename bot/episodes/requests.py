"""Cards that a person asked for."""

from collections.abc import Mapping
from typing import Any

from bot.bot import Bot
from bot.episodes.alerts import recent_deploy
from bot.episodes.joining import new_episode
from bot.episodes.store import ask_triage, save
from bot.reading import read_requested, read_text
from memory.errors import Refused
from memory.ledger.ledger import Transaction
from memory.records.channel import Channel
from memory.records.episode import Episode, Message, Quiet
from memory.records.reading import Reading


async def request_card(bot: Bot, channel: Channel, message: Mapping[str, Any], by: str) -> Episode:
    """Triage any message in its thread. One that has a card already keeps it."""
    reading = read_requested(message, await bot.services(channel.scope))
    thread = message.get("thread_ts") or message["ts"]
    async with bot.ledger.write() as tx:
        episode = await tx.episodes.holding(channel.id, thread)
        if not episode:
            episode = await open_requested(bot, tx, channel, thread, reading, by)
        elif not episode.card_ts:
            if episode.quiet not in (None, Quiet.STORM):
                for tried in episode.tried:
                    tried.objection = None  # never said aloud, so still worth saying
            episode.requested_by, episode.quiet = by, None
            episode.count = max(1, episode.count)
            await save(tx, episode)
            await ask_triage(tx, episode)
    return episode


async def declare(bot: Bot, channel: Channel, description: str, by: str) -> Episode:
    """Open an episode that had no alert. Its card goes in the channel."""
    reading = read_text(description, await bot.services(channel.scope))
    async with bot.ledger.write() as tx:
        return await open_requested(bot, tx, channel, None, reading, by)


async def open_requested(
    bot: Bot, tx: Transaction, channel: Channel, thread: str | None, reading: Reading, by: str
) -> Episode:
    if not channel.watching:
        raise Refused("I can't post in that channel. Invite me to it first.")
    if not channel.scope:
        raise Refused("That channel is shared outside the workspace, and nobody has opted it in.")
    if not reading.text.strip():
        raise Refused("There is no text there to triage.")
    episode = new_episode(channel, thread, reading, bot.now())
    episode.requested_by = by
    episode.deploy = await recent_deploy(tx, channel, reading, episode.opened_at)
    await tx.episodes.put(episode)
    if thread:
        await hold_thread(tx, episode, thread)
    await ask_triage(tx, episode)
    return episode


async def hold_thread(tx: Transaction, episode: Episode, ts: str) -> None:
    """From now on, replies to this message belong to the episode."""
    await tx.messages.put(
        Message(channel=episode.channel, ts=ts, episode=episode.id, audience=episode.audience)
    )
