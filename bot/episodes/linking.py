"""When work moves to an incident channel, that channel counts as the episode's thread."""

from bot.bot import Bot
from bot.episodes.post import IsInsider, Post
from bot.episodes.requests import open_requested
from bot.episodes.store import changing
from bot.incidents.threads import PERMALINK
from bot.jobs import Introduce
from memory.errors import Refused


async def link(bot: Bot, id: str, channel_id: str, by: str) -> None:
    """A channel with another audience gets a twin episode, so nothing said there comes back."""
    async with changing(bot, id) as (tx, episode):
        channel = await tx.channels.get(channel_id)
        if channel.id == episode.channel:
            raise Refused("Choose another channel than the alert's own.")
        if channel.linked_episode in (episode.id, *episode.twins):
            return
        if channel.watching and channel.audience == episode.audience:
            channel.linked_episode = id
            await tx.jobs.add(Introduce(channel=channel.id, episode=id), episode.peak)
        else:
            twin = await open_requested(bot, tx, channel, None, episode.reading, by)
            episode.twins.append(twin.id)
            twin.twins.append(episode.id)
            await tx.episodes.put(twin)
            channel.linked_episode = twin.id
        await tx.channels.put(channel)


async def unlink(bot: Bot, id: str, channel_id: str) -> None:
    async with bot.ledger.write() as tx:
        channel = await tx.channels.get(channel_id)
        if channel.linked_episode == id:
            channel.linked_episode = None
            await tx.channels.put(channel)


async def take_share(bot: Bot, post: Post, is_insider: IsInsider) -> None:
    """Sharing a live alert, or its card, into a channel that has no alerts links the two."""
    shares = [a.get("from_url", "") for a in post.message.get("attachments", ()) if "ts" in a]
    found = PERMALINK.search(" ".join(shares))
    if not found or not post.person or post.thread or found["channel"] == post.channel:
        return
    async with bot.ledger.read() as tx:
        episode = await tx.episodes.holding(
            found["channel"], f"{found['seconds']}.{found['fraction']}"
        )
        channel = await tx.channels.get(post.channel)
        busy = any(not other.requested_by for other in await tx.episodes.live(post.channel))
    if not episode or episode.ending or busy or episode.audience not in channel.scope:
        return
    if await is_insider(post.person):
        await link(bot, episode.id, post.channel, post.person)
