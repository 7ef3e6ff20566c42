"""An episode, for someone who joins late."""

from collections.abc import Iterator

from bot.brief import Brief, brief
from bot.teaching.conversation import Try
from bot.teaching.talk import Stage
from handlers import phrases
from handlers.slack.advice import (
    MARKS,
    cautions,
    degraded,
    headline,
    listed,
    step,
    undecided,
)
from handlers.slack.blocks import Block, Page, context, section
from handlers.slack.commands.choosing import episodes_meant, which
from handlers.slack.commands.command import Command, Request
from handlers.slack.episodes import episode_heading
from handlers.slack.markup import code, person, text
from memory.records.episode import Episode

STAGES = {Stage.SUGGESTED: "suggested", Stage.ANNOUNCED: "announced", Stage.TAKEN: "done"}
SHOWN_TRIES = 8  # the newest
SHOWN_ITEMS = 3
ALERT_CHARS = 400


async def show_brief(request: Request, words: str) -> Page:
    episodes = await episodes_meant(request, words)
    if len(episodes) != 1:
        how = f"Name it with {request.quote(BRIEF.name)} and words of its title."
        return which(request, episodes, BRIEF.name, f"{how} {request.quote('status')} lists all.")
    told = await brief(request.bot, episodes[0], request.scope)
    heading = episode_heading(told.episode, request.asker.workspace.slack.me, request.bot.now())
    blocks = [section(heading, code(told.episode.reading.text, ALERT_CHARS)), *_blocks(told)]
    return Page(f"Brief: {text(told.episode.reading.title)}", blocks)


def _blocks(told: Brief) -> Iterator[Block]:
    episode, advice = told.episode, told.advice
    if episode.incident:
        yield context(f"Taught as {text(episode.incident)}")
    if episode.not_relevant_by:
        yield section("Its precedents were marked not relevant, so I draw no advice from them.")
        yield from _so_far(told)
        return
    cause = f"*Likely cause:* {text(advice.likely_cause, 280)}" if advice.likely_cause else None
    yield section(headline(advice), cause)
    yield from degraded(advice)
    yield from _so_far(told)
    yield from cautions(advice, SHOWN_ITEMS)
    if not episode.ending:
        left = [f"• {step(item)}" for item in told.left] + list(map(undecided, advice.depends))
        nothing = ["Nothing more from the team's history."]
        yield from listed(":arrow_right: *Left to try*", left[:SHOWN_ITEMS] or nothing)


def _so_far(told: Brief) -> Iterator[Block]:
    episode, tries = told.episode, told.account.tries
    entries = list(map(_tried, tries[-SHOWN_TRIES:])) or ["Nobody has named an action yet."]
    yield section(":hammer_and_wrench: *So far*", *entries)
    if told.account.cause:
        yield section(f"*The thread blames:* {text(told.account.cause, 200)}")
    if warnings := list(_warnings(episode))[-SHOWN_ITEMS:]:
        yield section(*warnings)
    if people := ", ".join(map(person, episode.responders[:SHOWN_TRIES])):
        earlier = len(tries) - SHOWN_TRIES
        more = f"{phrases.count(earlier, 'earlier action')} in the thread" if earlier > 0 else None
        yield context(f"Responding: {people}", more)


def _tried(one: Try) -> str:
    line = f"• *{text(one.action, 120)}* · {STAGES[one.stage]} by {person(one.by or 'someone')}"
    if one.outcome:
        outcome = f"{MARKS[one.outcome]} {phrases.OUTCOMES[one.outcome]}"
        return f"{line}\n{outcome}: “{text(one.why, 120)}”"
    return line if one.stage is Stage.SUGGESTED else f"{line}, no outcome given"


def _warnings(episode: Episode) -> Iterator[str]:
    lead = "I warned" if episode.card_ts else "I would have warned"
    for tried in episode.tried:
        if tried.objection:
            who = tried.dismissed_by
            answer = f" {person(who)} said that this time is different." if who else ""
            yield f":warning: {lead} {person(tried.by)} about “{text(tried.action, 120)}”.{answer}"


BRIEF = Command(
    "brief",
    "[ALERT]",
    "For joining late: what fired, what was tried, what is left.",
    show_brief,
    shareable=True,
)
