"""Changing an episode, so that its card always follows."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime

from bot.bot import Bot
from bot.jobs import EditCard, Triage
from memory.errors import Refused
from memory.ledger.ledger import Transaction
from memory.records.episode import Ending, Episode
from memory.records.reading import Urgency

# Edits that only count repeats wait this long, so that a burst makes one.
MERGE_SECONDS = 3


async def load(tx: Transaction, id: str) -> Episode:
    episode = await tx.episodes.get(id)
    if not episode:
        raise Refused("That episode is no longer on record.")
    return episode


async def save(tx: Transaction, episode: Episode, *, routine: bool = False) -> None:
    await tx.episodes.put(episode)
    if episode.card_ts:
        edit = EditCard(channel=episode.channel, episode=episode.id)
        if routine:
            await tx.jobs.add(edit, Urgency.LOW - 1, delay=MERGE_SECONDS)
        else:
            await tx.jobs.add(edit, episode.peak)


@asynccontextmanager
async def changing(bot: Bot, id: str) -> AsyncIterator[tuple[Transaction, Episode]]:
    async with bot.ledger.write() as tx:
        episode = await load(tx, id)
        yield tx, episode
        await save(tx, episode)


async def ask_triage(tx: Transaction, episode: Episode, cause: str | None = None) -> None:
    """A first card goes before every redone one."""
    if cause != episode.stirred_by:  # kept here, as a job that is asked for again doesn't change
        episode.stirred_by = cause
        await tx.episodes.put(episode)
    job = Triage(channel=episode.channel, episode=episode.id)
    await tx.jobs.add(job, episode.peak - (len(Urgency) if episode.recalled else 0))


def end(episode: Episode, ending: Ending, at: datetime) -> None:
    episode.ending, episode.ended_at = ending, at


async def close(tx: Transaction, episode: Episode, ending: Ending, at: datetime) -> None:
    """A person ended it. Its twins learn that much, and nothing of what was said."""
    end(episode, ending, at)
    for twin in [await load(tx, id) for id in episode.twins]:
        if not twin.ending:
            await tx.episodes.put(episode)
            await close(tx, twin, Ending.ELSEWHERE, at)
            await save(tx, twin)
