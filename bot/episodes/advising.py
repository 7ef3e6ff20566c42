"""Giving an episode its advice: from memory at once, then from the LLM."""

from datetime import timedelta

from bot.bot import Bot
from bot.diagnosis import diagnose
from bot.episodes.store import changing, load
from bot.jobs import AwaitHindsight, Diagnose, PostCard
from bot.triage import triage
from memory.errors import Unavailable
from memory.ledger.ledger import Transaction
from memory.records.advice import Advice, Basis
from memory.records.audience import Scope
from memory.records.episode import Episode
from memory.records.reading import State

DIAGNOSIS_GAP = timedelta(minutes=10)  # between two for one episode, unless a person adds evidence
DIAGNOSIS_PATIENCE = timedelta(minutes=15)  # after this, nobody is waiting for one
HINDSIGHT_RETRY_SECONDS = 2
# An alert that is read late may have its recovery right behind it in the queue.
LATE = timedelta(minutes=1)
LATE_CARD_WAIT_SECONDS = 2


async def advise(bot: Bot, id: str) -> None:
    episode, scope = await _with_scope(bot, id)
    await _give(bot, id, await recall_for(bot, episode, scope), scope, episode.stirred_by)


async def _give(bot: Bot, id: str, advice: Advice, scope: Scope, cause: str | None) -> None:
    async with changing(bot, id) as (tx, episode):
        await _require_same_scope(tx, episode, scope)
        if not (episode.ending and episode.recalled):
            await _adopt(bot, tx, episode, advice, cause)
        if not episode.card_ts and not episode.quiet:
            late = bot.now() - episode.seen_at > LATE and not episode.requested_by
            post = PostCard(channel=episode.channel, episode=id)
            await tx.jobs.add(post, episode.peak, delay=LATE_CARD_WAIT_SECONDS if late else 0)


async def recall_for(bot: Bot, episode: Episode, scope: Scope) -> Advice:
    own = [episode.incident] if episode.incident else []
    return await triage(bot.memory, episode.symptoms, scope, bot.now(), exclude=own)


async def _adopt(
    bot: Bot, tx: Transaction, episode: Episode, advice: Advice, cause: str | None
) -> None:
    before, episode.recalled = episode.recalled, advice
    if before and _gist(before) != _gist(advice):
        headlines = dict.fromkeys(map(_headline, (before, advice)))
        episode.news = f"{cause or 'memory changed'}: {' → '.join(headlines)}"
    if before and advice.basis is Basis.PRECEDENT and _headline(before) != _headline(advice):
        episode.not_relevant_by = None  # that was said of another precedent
    if before and _grounds(before) != _grounds(advice):
        episode.diagnosed = None
    if advice.memory == "keywords" and bot.memory.hindsight:
        redo = AwaitHindsight(channel=episode.channel, episode=episode.id)
        await tx.jobs.add(redo, episode.peak, delay=HINDSIGHT_RETRY_SECONDS)
    if episode.card_ts:
        await ask_diagnosis(bot, tx, episode)


def _gist(advice: Advice) -> tuple[Basis, str, list[set[str]]]:
    lists = (advice.dont, advice.steps, advice.depends)
    refs = [{proof.ref for item in items for proof in item.proofs} for items in lists]
    return advice.basis, _headline(advice), refs


def _grounds(advice: Advice) -> tuple[object, ...]:
    """When these change, a diagnosis that was made from them is out of date."""
    lists = advice.dont, advice.steps, advice.depends
    return _headline(advice), advice.likely_cause, lists, advice.memory, advice.rules


def _headline(advice: Advice) -> str:
    if advice.basis is Basis.NONE or not advice.precedents:
        return "no precedent"
    likeness = "like" if advice.basis is Basis.PRECEDENT else "possibly"
    return f"{likeness} {advice.precedents[0].id}"


async def advise_again(bot: Bot, id: str) -> None:
    """Redo a card that was made from keywords, once Hindsight answers."""
    episode, scope = await _with_scope(bot, id)
    if episode.ending or not episode.recalled or episode.recalled.memory == "hindsight":
        return
    advice = await recall_for(bot, episode, scope)
    if advice.memory == "keywords":
        raise Unavailable("Hindsight isn't answering.")
    await _give(bot, id, advice, scope, "semantic memory is back")


async def ask_diagnosis(bot: Bot, tx: Transaction, episode: Episode) -> None:
    if bot.llm and _wants_diagnosis(episode):
        due = episode.diagnosed_at + DIAGNOSIS_GAP if episode.diagnosed_at else bot.now()
        wait = max(0, (due - bot.now()).total_seconds())
        await tx.jobs.add(Diagnose(channel=episode.channel, episode=episode.id), episode.peak, wait)


def _wants_diagnosis(episode: Episode) -> bool:
    return not (episode.diagnosed or episode.ending or episode.state is State.RESOLVED)


async def add_diagnosis(bot: Bot, id: str) -> None:
    episode, scope = await _with_scope(bot, id)
    recalled, now = episode.recalled, bot.now()
    if not bot.llm or not scope or not recalled or not _wants_diagnosis(episode):
        return
    library = await bot.ledger.library()
    try:
        diagnosed = await diagnose(bot.llm, library, episode.symptoms, recalled, scope, now)
    except Unavailable:
        if now - episode.seen_at > DIAGNOSIS_PATIENCE:
            return
        raise
    async with changing(bot, id) as (tx, episode):
        await _require_same_scope(tx, episode, scope)
        episode.diagnosed_at = now
        current = episode.recalled and _grounds(episode.recalled) == _grounds(recalled)
        if current and not episode.ending:
            episode.diagnosed = diagnosed


async def _require_same_scope(tx: Transaction, episode: Episode, scope: Scope) -> None:
    if (await tx.channels.get(episode.channel)).scope != scope:
        raise Unavailable("The channel's audience changed meanwhile.", retry_after=0)


async def _with_scope(bot: Bot, id: str) -> tuple[Episode, Scope]:
    async with bot.ledger.read() as tx:
        episode = await load(tx, id)
        return episode, (await tx.channels.get(episode.channel)).scope
