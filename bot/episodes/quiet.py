"""When the bot holds its tongue: channel modes, mutes, recoveries and storms."""

from datetime import datetime, timedelta

from bot.bot import Bot
from bot.episodes.muting import is_muted
from bot.episodes.store import load
from bot.jobs import SumUpStorm
from memory.ledger.ledger import Transaction
from memory.records.channel import Channel, Mode, Storm
from memory.records.episode import Episode, Quiet
from memory.records.reading import State, Urgency

# Slack takes about one post a second in a channel, so this many is a minute's work.
STORM_SIZE = 60
STORM_WINDOW = timedelta(minutes=1)
STORM_LULL = timedelta(minutes=10)  # after this, a storm gets a new summary
SUMMARY_MERGE_SECONDS = 5


def why_quiet(episode: Episode, channel: Channel, now: datetime) -> Quiet | None:
    if not channel.scope:
        return Quiet.EXTERNAL
    if episode.requested_by:
        return None
    if episode.state is State.RESOLVED:
        return Quiet.RECOVERED
    if channel.mode is not Mode.AUTOMATIC:
        return Quiet(channel.mode)
    return Quiet.MUTED if is_muted(episode, channel, now) else None


async def card_is_due(bot: Bot, episode: Episode) -> bool:
    """Asked when a card reaches the head of the queue, since much can change while it waits."""
    async with bot.ledger.read() as tx:
        if not await _why_dropped(tx, episode, bot.now()):
            return True
    async with bot.ledger.write() as tx:
        episode = await load(tx, episode.id)
        episode.quiet = await _why_dropped(tx, episode, bot.now())
        if episode.quiet is Quiet.STORM:
            await _add_to_storm(tx, episode)
        await tx.episodes.put(episode)
    return not episode.quiet


async def _why_dropped(tx: Transaction, episode: Episode, now: datetime) -> Quiet | None:
    quiet = episode.quiet or why_quiet(episode, await tx.channels.get(episode.channel), now)
    if quiet or _outranks_a_storm(episode):
        return quiet
    # Those that came with it and still fire: a storm's repeats are a storm again.
    opened, seen = episode.opened_at - STORM_WINDOW, episode.seen_at - STORM_WINDOW
    crowd = await tx.episodes.count(episode.channel, opened, seen)
    return Quiet.STORM if crowd > STORM_SIZE else None


def _outranks_a_storm(episode: Episode) -> bool:
    backfire = episode.advice and episode.advice.dont
    return bool(episode.requested_by or episode.peak is Urgency.CRITICAL or backfire)


async def _add_to_storm(tx: Transaction, episode: Episode) -> None:
    channel = await tx.channels.get(episode.channel)
    at = episode.seen_at
    if not channel.storm or at - channel.storm.last_at > STORM_LULL:
        channel.storm = Storm(began_at=episode.opened_at, last_at=at)
    channel.storm.last_at = max(channel.storm.last_at, at)
    await tx.channels.put(channel)
    first = not channel.storm.summary_ts
    await tx.jobs.add(
        SumUpStorm(channel=channel.id), Urgency.CRITICAL + 1, 0 if first else SUMMARY_MERGE_SECONDS
    )


async def update_storm_summary(tx: Transaction, channel: Channel, episode: Episode) -> None:
    storm = channel.storm
    if storm and storm.began_at - STORM_WINDOW <= episode.opened_at <= storm.last_at + STORM_WINDOW:
        await tx.jobs.add(SumUpStorm(channel=channel.id), delay=SUMMARY_MERGE_SECONDS)


async def storm_episodes(bot: Bot, channel: Channel, storm: Storm) -> list[Episode]:
    """The most severe first."""
    start, end = storm.began_at - STORM_WINDOW, storm.last_at + STORM_WINDOW
    async with bot.ledger.read() as tx:
        opened = await tx.episodes.opened(start, end, (channel.audience,))
    here = [episode for episode in opened if episode.channel == channel.id and episode.count]
    return sorted(here, key=lambda episode: -episode.peak)
