"""What time alone brings about."""

from datetime import timedelta

from bot.bot import Bot
from bot.episodes.joining import over_at
from bot.episodes.muting import lift_mutes
from bot.episodes.store import changing, end
from memory.indexing import index_pending, notice_loss
from memory.records.episode import Ending
from memory.records.reading import State
from memory.reflection import keep_playbooks

FORM_LIFE = timedelta(days=7)
# Slack's last retry comes after five minutes, and catching up looks back less than this.
JOB_LIFE = timedelta(days=2)


async def sweep(bot: Bot, keep: timedelta) -> None:
    await end_stale_episodes(bot)
    now = bot.now()
    async with bot.ledger.write() as tx:
        await lift_mutes(tx, now)
        await tx.messages.expire(now - keep)
        await tx.deploys.expire(now - keep)
        await tx.episodes.strip(now - keep)
        await tx.forms.expire(now - min(keep, FORM_LIFE))
        await tx.jobs.expire(now - JOB_LIFE, set_aside_before=now - keep)


async def end_stale_episodes(bot: Bot) -> None:
    async with bot.ledger.read() as tx:
        live = await tx.episodes.live()
    for id in [episode.id for episode in live if over_at(episode) < bot.now()]:
        async with changing(bot, id) as (_, episode):
            if not episode.ending and over_at(episode) < bot.now():  # still, now that it is locked
                recovered = episode.state is State.RESOLVED
                end(episode, Ending.RECOVERED if recovered else Ending.EXPIRED, over_at(episode))


async def retain(bot: Bot) -> None:
    """Bring Hindsight up to the ledger, and refill one that is new or was emptied."""
    if hindsight := bot.memory.hindsight:
        await index_pending(bot.ledger, hindsight)
        if await notice_loss(bot.ledger, hindsight):
            await index_pending(bot.ledger, hindsight)
        async with bot.ledger.read() as tx:
            audiences = await tx.records.audiences()
        for audience in audiences:
            await keep_playbooks(hindsight, audience)
