"""Following the conversation: who tried what, what they pasted, and what to object to."""

import asyncio
from dataclasses import dataclass

from bot.actions import Proposal, proposed_actions
from bot.actions.evidence import evidence_in
from bot.asking import settled_objection
from bot.bot import Bot
from bot.episodes.advising import recall_for
from bot.episodes.post import IsInsider, Post
from bot.episodes.store import ask_triage, changing, load
from bot.jobs import Settle, Warn
from bot.proposals import doubtful, objections
from memory.ledger.ledger import Transaction
from memory.records.advice import Item
from memory.records.channel import Channel
from memory.records.episode import Episode, Message, Quiet, Tried
from memory.records.reading import Urgency
from memory.records.record import Rule

WARNING_PRIORITY = Urgency.CRITICAL + 2  # someone is about to act
MOST_PASTES = 10  # the newest are kept as symptoms
MOST_TRIED = 100


@dataclass(frozen=True)
class Said:
    proposals: dict[Proposal, Item | None]  # each with what history has against it
    evidence: str | None
    doubtful: bool


async def take_reply(bot: Bot, channel: Channel, post: Post, is_insider: IsInsider) -> None:
    """A guest's words could steer what is recalled, so they are not followed."""
    episode = await episode_at(bot, channel, post.thread)
    if not episode or not post.person or not channel.scope or not await is_insider(post.person):
        return
    message = post.kept_in(episode)
    said = await _read(bot, channel, episode, message)
    async with bot.ledger.write() as tx:
        known = await tx.messages.get(post.channel, post.ts)
        if known and (known.text == message.text or known.changed_at > message.changed_at):
            return
        await tx.messages.put(message)
        episode = await load(tx, episode.id)
        if episode.ending:
            return
        _note(episode, post, post.person)
        for proposal, against in said.proposals.items():
            tried = _tried(episode, post.ts, post.person, proposal)
            if against:
                await _object(tx, episode, tried, against, post)
        if bot.llm and said.doubtful:
            settle = Settle(
                channel=post.channel, ts=post.ts, thread=post.thread, episode=episode.id
            )
            await tx.jobs.add(settle, WARNING_PRIORITY)
        await _take_evidence(tx, episode, post.ts, said.evidence)
        await tx.episodes.put(episode)


async def _read(bot: Bot, channel: Channel, episode: Episode, message: Message) -> Said:
    """A proposal is judged by the evidence that comes with it, too."""
    text, advice = message.text, episode.heeded_advice
    evidence = await asyncio.to_thread(evidence_in, text)
    if evidence:
        episode.pasted[message.ts] = evidence
    if evidence or not advice:
        advice = await recall_for(bot, episode, channel.scope)
    rules = (await bot.ledger.library()).all(Rule, channel.scope)

    def judge() -> Said:
        proposals: dict[Proposal, Item | None] = dict.fromkeys(proposed_actions(text))
        against = {o.proposal: o.item for o in objections(text, advice, episode.symptoms, rules)}
        unsure = proposals and not against and doubtful(text, advice, episode.symptoms)
        return Said(proposals | against, evidence, bool(unsure))

    return await asyncio.to_thread(judge)


async def episode_at(bot: Bot, channel: Channel, thread: str | None) -> Episode | None:
    """The episode of a thread, or else the live one that the whole channel is about."""
    async with bot.ledger.read() as tx:
        episode = await tx.episodes.holding(channel.id, thread) if thread else None
        if not episode and channel.linked_episode:
            linked = await tx.episodes.get(channel.linked_episode)
            episode = linked if linked and not linked.ending else None
    return episode if episode and episode.audience == channel.audience else None


def _note(episode: Episode, post: Post, by: str) -> None:
    """An edit replaces what its message proposed, but a warning that was given stays on record."""
    if by not in episode.responders:
        episode.responders.append(by)
    episode.talked_at = max(post.at, episode.active_at)
    episode.tried = [tried for tried in episode.tried if tried.ts != post.ts or tried.objection]


def _tried(episode: Episode, ts: str, by: str, proposal: Proposal) -> Tried:
    for tried in episode.tried:
        if (tried.ts, tried.action) == (ts, proposal.text):
            return tried
    tried = Tried(ts=ts, by=by, action=proposal.text, command=proposal.command)
    episode.tried = [*episode.tried, tried][-MOST_TRIED:]
    return tried


async def _object(
    tx: Transaction, episode: Episode, tried: Tried, item: Item, place: Post | Settle
) -> None:
    if any(t.objection and _same_objection(t.objection, item) for t in episode.tried):
        return
    tried.objection = item
    if episode.quiet in (None, Quiet.STORM):
        warn = Warn(
            channel=place.channel,
            ts=place.ts,
            thread=place.thread,
            episode=episode.id,
            action=item.action,
        )
        await tx.jobs.add(warn, WARNING_PRIORITY)


def _same_objection(a: Item, b: Item) -> bool:
    shared = {proof.ref for proof in a.proofs} & {proof.ref for proof in b.proofs}
    return bool(shared) or (a.rule is not None and a.rule == b.rule)


async def _take_evidence(tx: Transaction, episode: Episode, ts: str, evidence: str | None) -> None:
    if episode.pasted.get(ts) == evidence:
        return
    pasted = sorted((episode.pasted | {ts: evidence}).items())
    episode.pasted = {key: text for key, text in pasted[-MOST_PASTES:] if text}
    episode.diagnosed = episode.diagnosed_at = None
    # A first triage that is under way has not seen it either.
    if episode.recalled or not (episode.quiet or episode.ending):
        await ask_triage(tx, episode, "new evidence in the thread")


async def settle_doubt(bot: Bot, job: Settle) -> None:
    async with bot.ledger.read() as tx:
        episode = await load(tx, job.episode)
        message = await tx.messages.get(job.channel, job.ts)
    if not message or not episode.advice:
        return
    if not (item := await settled_objection(bot, message.text, episode.advice, episode.symptoms)):
        return
    async with changing(bot, job.episode) as (tx, episode):
        if tried := next((t for t in episode.tried if t.ts == job.ts), None):
            await _object(tx, episode, tried, item, job)


async def dismiss(bot: Bot, id: str, ts: str, by: str) -> None:
    """Someone answered a warning with "Different this time"."""
    async with changing(bot, id) as (_, episode):
        for tried in episode.tried:
            if tried.ts == ts and tried.objection:
                tried.dismissed_by = by


async def take_deletion(bot: Bot, post: Post) -> None:
    async with bot.ledger.write() as tx:
        message, at = await tx.messages.get(post.channel, post.ts), post.at.timestamp()
        if not message:
            return
        episode = await load(tx, message.episode)
        await tx.messages.put(message.model_copy(update={"text": "", "changed_at": at}))
        episode.tried = [tried for tried in episode.tried if tried.ts != post.ts]
        await _take_evidence(tx, episode, post.ts, None)
        if post.ts == episode.card_ts:
            episode.card_ts, episode.quiet = None, Quiet.ON_REQUEST
        elif post.ts == episode.ts and not episode.card_ts:
            episode.quiet = Quiet.DELETED
        await tx.episodes.put(episode)
