"""The jobs that post and edit. Each sends the state of its subject as it is now."""

import hashlib

from bot.episodes import quiet
from bot.episodes.advising import ask_diagnosis
from bot.episodes.muting import muted_until
from bot.episodes.requests import hold_thread
from bot.episodes.store import changing, load, save
from bot.jobs import (
    EditCard,
    EpisodeJob,
    Greet,
    Introduce,
    Nudge,
    PostCard,
    Remind,
    SumUpStorm,
    Warn,
)
from handlers.slack import notices
from handlers.slack.blocks import Page
from handlers.slack.card import card
from handlers.slack.workspace import Workspace
from memory.ledger.ledger import Transaction
from memory.records.episode import Episode, Quiet
from memory.records.incident import Incident


async def post_card(workspace: Workspace, job: PostCard) -> None:
    bot, slack = workspace.bot, workspace.slack
    async with bot.ledger.read() as tx:
        episode = await load(tx, job.episode)
        page = await _card(tx, episode)
    if episode.card_ts:
        return
    found = await slack.posted(job, episode.ts)
    if not found and not await quiet.card_is_due(bot, episode):
        return
    if not (ts := found or await slack.post(job, page, episode.ts)):
        async with changing(bot, job.episode) as (_, episode):
            episode.quiet = Quiet.DELETED  # its next repeat brings a thread to post in
        return
    workspace.metrics.count_card(episode, ts)
    async with bot.ledger.write() as tx:
        episode = await load(tx, job.episode)
        episode.card_ts, episode.quiet = ts, None
        episode.card_digest = None if found else _digest(page)
        await hold_thread(tx, episode, ts)
        await ask_diagnosis(bot, tx, episode)
        if episode.card_digest == _digest(await _card(tx, episode)):
            await tx.episodes.put(episode)
        else:
            await save(tx, episode)


async def edit_card(workspace: Workspace, job: EditCard) -> None:
    async with workspace.bot.ledger.read() as tx:
        episode = await load(tx, job.episode)
        page = await _card(tx, episode)
    if not episode.card_ts or (episode.card_digest == _digest(page) and not job.retried):
        return
    await workspace.slack.edit(episode.channel, episode.card_ts, page)
    async with workspace.bot.ledger.write() as tx:
        episode = await load(tx, job.episode)
        episode.card_digest = _digest(page)
        await tx.episodes.put(episode)


async def _card(tx: Transaction, episode: Episode) -> Page:
    channel = await tx.channels.get(episode.channel)
    if not channel.scope:
        return notices.line(notices.NOT_OPTED_IN)
    taught = await tx.records.get(Incident, episode.incident) if episode.incident else None
    if any(each and each.audience not in channel.scope for each in (episode, taught)):
        return notices.line(notices.WAS_PRIVATE)
    return card(episode, taught, muted_until(episode, channel))


def _digest(page: Page) -> str:
    return hashlib.blake2s(repr(page).encode(), digest_size=8).hexdigest()


async def _episode(workspace: Workspace, job: EpisodeJob) -> tuple[Episode, str]:
    """A job's episode, and the link to its card's thread."""
    async with workspace.bot.ledger.read() as tx:
        episode = await load(tx, job.episode)
    return episode, workspace.slack.me.permalink(episode.channel, episode.thread)


async def greet(workspace: Workspace, job: Greet) -> None:
    channel = await workspace.channel(job.channel)
    await workspace.slack.say(job, notices.greeting(channel, workspace.settings.command))


async def remind(workspace: Workspace, job: Remind) -> None:
    episode, url = await _episode(workspace, job)
    page = notices.reminder(episode, url, escalated=job.risen_to is not None)
    await workspace.slack.say(job, page, job.ts)


async def nudge(workspace: Workspace, job: Nudge) -> None:
    episode, _ = await _episode(workspace, job)
    if not episode.ending:
        await workspace.slack.say(job, notices.nudge(episode), episode.thread)


async def introduce(workspace: Workspace, job: Introduce) -> None:
    await workspace.slack.say(job, notices.introduction(*await _episode(workspace, job)))


async def warn(workspace: Workspace, job: Warn) -> None:
    episode, _ = await _episode(workspace, job)
    for tried in episode.tried:
        if tried.ts == job.ts and tried.objection and tried.objection.action == job.action:
            page = notices.thread_warning(episode, tried.objection, job.ts)
            await workspace.slack.say(job, page, job.thread)


async def sum_up_storm(workspace: Workspace, job: SumUpStorm) -> None:
    channel, slack = await workspace.channel(job.channel), workspace.slack
    if not channel.storm:
        return
    episodes = await quiet.storm_episodes(workspace.bot, channel, channel.storm)
    page = notices.storm_summary(episodes, slack.me)
    if channel.storm.summary_ts:
        await slack.edit(channel.id, channel.storm.summary_ts, page)
        return
    ts = await slack.say(job, page)
    async with workspace.bot.ledger.write() as tx:
        channel = await tx.channels.get(channel.id)
        if channel.storm:
            channel.storm.summary_ts = ts
        await tx.channels.put(channel)
