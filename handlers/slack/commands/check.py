"""The thread guard, on request."""

import re
from collections.abc import Iterator

from bot.actions import proposed_actions, shares_action
from bot.asking import objection_to, recall_text
from bot.brief import services_in
from bot.episodes.advising import recall_for
from bot.proposals import forbidding
from handlers import phrases
from handlers.slack.advice import best_step, listed, objection, step, undecided, warning
from handlers.slack.blocks import Block, Page, context, section
from handlers.slack.commands.choosing import episodes_meant, which
from handlers.slack.commands.command import Command, Query, Request
from handlers.slack.markup import text
from memory.errors import Refused
from memory.records.advice import Advice, Basis, Item
from memory.records.reading import Reading
from memory.records.record import Rule

NAMES_ALERT = re.compile(r"(?:^|\s)alert:\s*", re.IGNORECASE)
LONGEST_PROPOSAL = 1500  # a button that names an alert has to carry it
EXAMPLE = "check restart the pods alert: PoolExhausted"


async def check(request: Request, words: str) -> Page:
    proposal, name = [*NAMES_ALERT.split(words, maxsplit=1), ""][:2]
    if not proposal:
        raise Refused(f"Put the action first, as in `{request.spell(EXAMPLE)}`.")
    if len(proposal) > LONGEST_PROPOSAL:
        raise Refused(f"Give just the action, in at most {LONGEST_PROPOSAL:,} characters.")
    bot, scope = request.bot, request.scope
    episodes = await episodes_meant(request, name)
    if len(episodes) == 1:
        reading = episodes[0].symptoms
        advice = episodes[0].heeded_advice or await recall_for(bot, episodes[0], scope)
    elif name and not episodes:
        reading, advice = await recall_text(bot, name, scope)
    else:
        how = (
            "What is safe depends on it. Mention me in its thread, or add words of its title or"
            f" its whole text, as in {request.quote(EXAMPLE)}."
        )
        page = which(request, episodes, f"check {proposal} alert:", how)
        rule = forbidding(proposal, (await bot.ledger.library()).all(Rule, scope))
        ban = [section(f":no_entry: *Against an on-call rule:* {text(rule.text)}")] if rule else []
        return Query(page.text, [*ban, *page.blocks])
    against = await objection_to(bot, proposal, advice, reading, scope)
    if against:
        blocks = objection("Don't", against, advice)
    else:
        blocks = list(_no_objection(proposal, advice, reading))
    searched = f":warning: {phrases.KEYWORDS_ONLY}" if advice.memory == "keywords" else None
    about = context(f"“{text(proposal, 120)}” under *{text(reading.title, 120)}*", searched)
    return Page(f"Checked: {text(proposal, 120)}", [*blocks, about])


def _no_objection(proposal: str, advice: Advice, reading: Reading) -> Iterator[Block]:
    services = services_in(reading, advice)
    proposed = proposed_actions(proposal)

    def matching(items: tuple[Item, ...]) -> Item | None:
        proven = (item for item in items if item.proofs)
        same = (i for i in proven if any(shares_action(p, i.action, services) for p in proposed))
        return next(same, None)

    if item := matching(advice.depends):
        yield section(":scales: *It depends:* that has both worked and failed.", undecided(item))
    elif item := matching(advice.steps):
        yield section(":white_check_mark: *That worked last time.*", f"• {step(item)}")
    elif proposed:
        yield section(f"*Nothing is on record against that.* {phrases.NOT_PROOF_OF_SAFETY}")
        if advice.basis is not Basis.PRECEDENT:
            yield context("This alert has no sure precedent, so only on-call rules could object.")
        yield from best_step("What worked last time", advice)
    else:
        yield section("*I find no action in that.* Put it as an order, such as “restart the pods”.")
        yield from listed(":no_entry: *Don't do this*", [warning(item) for item in advice.dont])


CHECK = Command(
    "check",
    "ACTION [alert: ALERT]",
    "Whether an action backfired under an alert like this one.",
    check,
    shareable=True,
)
