"""An alert message opens an episode, or joins the one that it is about."""

from datetime import datetime, timedelta

from bot.bot import Bot
from bot.episodes.joining import LOOK_BACK, hear, joins, opened
from bot.episodes.muting import is_muted
from bot.episodes.post import Post
from bot.episodes.quiet import update_storm_summary, why_quiet
from bot.episodes.store import ask_triage, load, save
from bot.jobs import Nudge, Remind
from bot.reading import best_match, environment_class, inherit
from memory.ledger.ledger import Transaction
from memory.records.audience import WORKSPACE
from memory.records.channel import Channel
from memory.records.episode import Deploy, Episode, Quiet
from memory.records.incident import Incident, Outcome
from memory.records.reading import Kind, Reading, State

REMINDER_GAP = timedelta(minutes=30)
RELAPSE_WINDOW = timedelta(hours=24)
DEPLOY_WINDOW = timedelta(hours=1)


async def take_alert(bot: Bot, post: Post, reading: Reading) -> None:
    async with bot.ledger.write() as tx:
        known = await tx.messages.get(post.channel, post.ts)
        if known and not post.edited:
            return
        channel = await tx.channels.get(post.channel)
        parent = await tx.episodes.holding(post.channel, post.root)
        if parent:
            reading = inherit(reading, parent.reading)
        if reading.kind is not Kind.ALERT:
            return
        episode = parent or await _latest_of_problem(tx, post, reading)
        if episode and episode.audience != channel.audience:
            episode = None  # it ended while the channel was private, and its advice stays so
        if episode and joins(episode, post, reading, is_new=not known):
            await _join(tx, channel, episode, post, reading, is_new=not known)
        else:
            episode = await _open(tx, channel, post, reading, earlier=episode)
        if episode:
            await tx.messages.put(post.kept_in(episode))


async def _latest_of_problem(tx: Transaction, post: Post, reading: Reading) -> Episode | None:
    """An open episode comes first. A recovery is often reworded, so it can join any rule's."""
    for rule in [reading.rule] if reading.state is State.FIRING else [reading.rule, None]:
        readings = await tx.episodes.open_readings(post.channel, rule)
        if (index := best_match(reading, list(readings.values()))) is not None:
            return await tx.episodes.get(list(readings)[index])
    earlier = await tx.episodes.readings(post.channel, reading.rule, post.at - LOOK_BACK)
    alike = (id for id in reversed(earlier) if best_match(reading, [earlier[id]]) is not None)
    newest = next(alike, None)
    return await tx.episodes.get(newest) if newest else None


async def _open(
    tx: Transaction, channel: Channel, post: Post, reading: Reading, earlier: Episode | None
) -> Episode | None:
    if not (episode := opened(channel, post, reading, earlier)):
        return None
    episode.deploy = await recent_deploy(tx, channel, reading, post.at)
    episode.relapse = await _relapse_of(tx, earlier, episode) if earlier else None
    episode.quiet = why_quiet(episode, channel, post.at)
    await tx.episodes.put(episode)
    if _deserves_triage(episode):
        await ask_triage(tx, episode)
    return episode


async def _relapse_of(tx: Transaction, earlier: Episode, episode: Episode) -> str | None:
    """The incident that was taught as fixed just before the alert came back."""
    soon = earlier.ended_at and episode.opened_at - earlier.ended_at < RELAPSE_WINDOW
    taught = await tx.records.get(Incident, earlier.incident) if soon and earlier.incident else None
    if not taught or taught.audience not in (episode.audience, WORKSPACE):
        return None
    return taught.id if any(each.outcome is Outcome.WORKED for each in taught.attempts) else None


async def recent_deploy(
    tx: Transaction, channel: Channel, reading: Reading, at: datetime
) -> Deploy | None:
    if not reading.service:
        return None
    for deploy in await tx.deploys.between(reading.service, at - DEPLOY_WINDOW, at, channel.scope):
        places = {environment_class(name) or name for name in _environments(deploy, reading)}
        if len(places) <= 1:
            return deploy
    return None


def _environments(deploy: Deploy, reading: Reading) -> list[str]:
    return [name for name in (deploy.environment, reading.environment) if name]


def _deserves_triage(episode: Episode) -> bool:
    return episode.quiet in (None, Quiet.SHADOW) and episode.count > 0 and not episode.ending


async def _join(
    tx: Transaction, channel: Channel, episode: Episode, post: Post, reading: Reading, is_new: bool
) -> None:
    state, text = episode.state, episode.reading.text
    fires = reading.state is State.FIRING
    escalated = fires and reading.urgency > episode.peak
    hear(episode, post, reading, is_new)

    if fires and not episode.card_ts and (episode.quiet or not episode.recalled):
        await _reconsider_card(tx, channel, episode, post)
    elif fires and episode.reading.text != text and not episode.ending:
        await ask_triage(tx, episode, "the alert changed")
    repeated = fires and is_new and not post.thread
    if (repeated or escalated) and _needs_reminder(channel, episode, post, escalated):
        await _remind(tx, episode, post, escalated)
    changed = episode.state is not state
    await _spread(tx, channel, episode, changed)
    await save(tx, episode, routine=not changed and not escalated)


async def _reconsider_card(tx: Transaction, channel: Channel, episode: Episode, post: Post) -> None:
    if episode.quiet or episode.count == 1:  # no post can be under way, so the thread can move
        episode.ts = post.root
    episode.quiet = why_quiet(episode, channel, post.at)
    if _deserves_triage(episode):
        await ask_triage(tx, episode)


def _needs_reminder(channel: Channel, episode: Episode, post: Post, escalated: bool) -> bool:
    if not episode.card_ts or episode.ending:
        return False
    if why_quiet(episode, channel, post.at) or is_muted(episode, channel, post.at):
        return False
    if escalated:
        return True
    if channel.storm and post.at - channel.storm.last_at < REMINDER_GAP:
        return False
    return not episode.reminded_at or post.at - episode.reminded_at >= REMINDER_GAP


async def _remind(tx: Transaction, episode: Episode, post: Post, escalated: bool) -> None:
    episode.reminded_at = post.at
    remind = Remind(
        channel=post.channel,
        ts=post.root,
        episode=episode.id,
        risen_to=episode.peak if escalated else None,
    )
    await tx.jobs.add(remind, episode.peak if escalated else -1)


async def _spread(tx: Transaction, channel: Channel, episode: Episode, changed: bool) -> None:
    """Pass the sender's word on to twins, a storm's summary and the people who worked on it."""
    for twin in [await load(tx, id) for id in episode.twins]:
        twin.state, twin.seen_at = episode.state, episode.seen_at
        if changed:
            await _nudge(tx, await tx.channels.get(twin.channel), twin)
        await save(tx, twin, routine=not changed)
    if changed:
        await _nudge(tx, channel, episode)
        await update_storm_summary(tx, channel, episode)


async def _nudge(tx: Transaction, channel: Channel, episode: Episode) -> None:
    worked_on = episode.card_ts and episode.responders and not episode.ending
    recovered = episode.state is State.RESOLVED
    if recovered and worked_on and not is_muted(episode, channel, episode.seen_at):
        await tx.jobs.add(Nudge(channel=episode.channel, episode=episode.id))
