"""On-call rules: what a team has decided never to do, whatever worked before."""

import re

from bot.bot import Bot
from bot.episodes.store import ask_triage
from bot.jobs import Retain
from memory.errors import Refused
from memory.ledger.ledger import Transaction
from memory.records.audience import WORKSPACE, Scope
from memory.records.channel import Channel
from memory.records.record import Rule

QUOTED = re.compile('^["“]([^"“”]*)["”]$')
LONGEST_RULE = 300  # it has to fit on a card
MOST_REDONE = 50  # open cards, the most severe first; the rest follow when their alert changes


async def add_rule(bot: Bot, channel: Channel, words: str, by: str) -> Rule:
    """A rule that the channel already has is returned as it is."""
    text = QUOTED.sub(r"\1", " ".join(words.split()))
    if not any(character.isalnum() for character in text):
        raise Refused("Give the rule in words, such as: never fail over orders-db at peak.")
    if len(text) > LONGEST_RULE:
        raise Refused(f"A rule can have {LONGEST_RULE} characters. Split this one into several.")
    for rule in (await bot.ledger.library()).all(Rule, channel.scope):
        if rule.text.casefold() == text.casefold():
            return rule
    service = (await bot.services(channel.scope)).find(text)
    async with bot.ledger.write() as tx:
        id, audience = await _free_id(tx), channel.audience
        rule = Rule(id=id, audience=audience, text=text, service=service, by=by, at=bot.now())
        await tx.records.put(rule)
        await tx.audit.add(by, f"added rule {id}", audience, bot.now())
        await _take_effect(tx, rule)
    return rule


async def remove_rule(bot: Bot, id: str, scope: Scope, by: str) -> Rule:
    async with bot.ledger.write() as tx:
        rule = await tx.records.get(Rule, id) or await tx.records.get(Rule, id.upper())
        if not rule or rule.audience not in scope:
            raise Refused(f"No rule {id[:40]} is on record for this channel.")
        await tx.records.remove(rule)
        await tx.audit.add(by, f"removed rule {rule.id}: {rule.text}", rule.audience, bot.now())
        await _take_effect(tx, rule)
    return rule


async def _free_id(tx: Transaction) -> str:
    while True:
        id = f"R-{await tx.counters.add('rules')}"
        if not await tx.records.get(Rule, id):  # an import may have brought that one
            return id


async def _take_effect(tx: Transaction, rule: Rule) -> None:
    await tx.jobs.add(Retain())
    audiences = {rule.audience}
    if rule.audience == WORKSPACE:
        audiences |= {channel.audience for channel in await tx.channels.all() if channel.watching}
    ids = await tx.episodes.open_ids(tuple(audiences))
    for episode in await tx.episodes.named(ids[:MOST_REDONE]):
        if episode.card_ts:
            await ask_triage(tx, episode, "the on-call rules changed")
