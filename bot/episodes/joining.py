"""Which episode an alert belongs to, and what it says of it, whether live or replayed."""

import secrets
from datetime import datetime, timedelta

from bot.episodes.post import Post
from memory.records.channel import Channel
from memory.records.episode import Ending, Episode
from memory.records.reading import Reading, State

FLAP_WINDOW = timedelta(minutes=30)  # firing again this soon after a recovery is the same episode
EXPIRY = timedelta(hours=25)  # outlasts senders that repeat once a day
LOOK_BACK = timedelta(days=30)  # for the earlier episodes of a problem


def over_at(episode: Episode) -> datetime:
    """When it ends, if all stays silent."""
    return episode.active_at + (FLAP_WINDOW if episode.state is State.RESOLVED else EXPIRY)


def joins(episode: Episode, post: Post, reading: Reading, is_new: bool) -> bool:
    """Whether an alert belongs to the latest episode of its problem, or needs the next."""
    if not is_new and episode.state is not State.RESOLVED:
        return True  # an edit of an alert that never recovered, even once it is taught
    if reading.state is not State.FIRING or post.at <= (episode.ended_at or episode.seen_at):
        return True
    if episode.ending is Ending.FALSE_ALARM:
        return post.at - episode.seen_at < FLAP_WINDOW and reading.urgency <= episode.peak
    return not episode.ending and post.at < over_at(episode)


def opened(
    channel: Channel, post: Post, reading: Reading, earlier: Episode | None
) -> Episode | None:
    """None for news such as "Resolved by Mia", which names no problem."""
    if not reading.name and reading.state is not State.FIRING:
        return None
    episode = new_episode(channel, post.root, reading, post.at)
    episode.state = reading.state or State.FIRING
    episode.count = int(episode.state is not State.RESOLVED)
    if earlier:
        episode.problem = earlier.problem
        episode.false_alarms = earlier.false_alarms + (earlier.ending is Ending.FALSE_ALARM)
        episode.self_clears = earlier.self_clears + (earlier.ending is Ending.SELF_CLEARED)
    return episode


def new_episode(channel: Channel, ts: str | None, reading: Reading, at: datetime) -> Episode:
    id = secrets.token_hex(6)
    return Episode(
        id=id,
        problem=id,
        channel=channel.id,
        audience=channel.audience,
        ts=ts,
        reading=reading,
        peak=reading.urgency,
        hosts=[reading.lone_host] if reading.lone_host else None,
        opened_at=at,
        seen_at=at,
    )


def hear(episode: Episode, post: Post, reading: Reading, is_new: bool) -> None:
    """Count an alert, and unless a newer one came first, take it as the state of the episode."""
    if reading.state is State.FIRING:
        episode.count = max(1, episode.count + is_new)
        episode.peak = max(episode.peak, reading.urgency)
    if post.at < episode.seen_at:
        return
    episode.seen_at = post.at
    episode.hosts = _firing_hosts(episode, post, reading)
    if reading.state is State.FIRING:
        _fire(episode, post, reading)
    elif reading.state is State.RESOLVED and not episode.hosts:
        episode.state = State.RESOLVED
    elif reading.state is State.ACKNOWLEDGED and episode.state is State.FIRING:
        episode.state = State.ACKNOWLEDGED


def _fire(episode: Episode, post: Post, reading: Reading) -> None:
    if episode.state is State.RESOLVED:
        episode.flaps += 1
        episode.state = State.FIRING
    if episode.ending in (Ending.RECOVERED, Ending.EXPIRED):
        episode.ending = episode.ended_at = None  # it was ended for a silence that was only ours
    if not post.thread:
        episode.reading = reading


def _firing_hosts(episode: Episode, post: Post, reading: Reading) -> list[str] | None:
    """One host's recovery isn't the episode's, unless the sender groups them itself."""
    if reading.state is State.ACKNOWLEDGED:
        return episode.hosts
    # A reply has the host of the episode's newest alert, which need not be the one it is under.
    if episode.hosts is None or post.thread or not (host := reading.lone_host):
        return None
    others = [other for other in episode.hosts if other != host]
    return [*others, host] if reading.state is State.FIRING else others
