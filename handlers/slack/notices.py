"""The short messages that are not cards."""

from collections import Counter
from collections.abc import Sequence

from handlers import phrases
from handlers.slack.advice import brief_warning, headline, objection
from handlers.slack.api import Identity
from handlers.slack.blocks import Block, Page, actions, button, context, section
from handlers.slack.ids import Action
from handlers.slack.markup import link, text
from memory.records.advice import Item
from memory.records.audience import WORKSPACE
from memory.records.channel import Channel
from memory.records.episode import Episode
from memory.records.reading import State

SHOWN_IN_STORM = 10
NAMED_IN_STORM = 3
SHOWN_LOSSES = 10

NOT_OPTED_IN = "This channel is shared outside the workspace, so I use no memory here."
WAS_PRIVATE = ":lock: This dates from when the channel was private, so its details stay hidden."


def line(markup: str, accessory: Block | None = None) -> Page:
    return Page(markup, [section(markup, accessory=accessory)])


def greeting(channel: Channel, command: str) -> Page:
    if not channel.scope:
        return line(
            "This channel is shared outside the workspace, so I stay silent and use no memory"
            " here. If someone opts it in, everyone here will read the team's lessons.",
            button("Opt in", Action.OPT_IN, channel.id, "danger"),
        )
    private = "" if channel.audience == WORKSPACE else " What you teach me here stays here."
    return line(
        ":wave: When an alert lands here, I reply in its thread with what backfired and what"
        f" worked last time. Afterwards, *Resolve &amp; teach* takes 30 seconds.{private}"
        f" `{command} help` has the rest."
    )


def gist(episode: Episode) -> str:
    if not episode.advice or episode.not_relevant_by:
        return ""
    if episode.advice.dont:
        return f":no_entry: {brief_warning(episode.advice.dont[0])}"
    return headline(episode.advice)


def reminder(episode: Episode, card_url: str, escalated: bool) -> Page:
    severity = text(episode.reading.severity or "more severe", 40)
    lead = f":arrow_up: Now *{severity}*" if escalated else "Same problem"
    return line(f"{lead}: {link(card_url, 'see its card')}.\n{gist(episode)}")


def introduction(episode: Episode, card_url: str) -> Page:
    title = link(card_url, episode.reading.title, 150)
    said = f":link: Following {title}. What is said here counts as its thread.\n{gist(episode)}"
    labels = {Action.BRIEF: "Brief", Action.TEACH: "Resolve & teach", Action.UNLINK: "Unlink"}
    buttons = [button(label, action, episode.id) for action, label in labels.items()]
    return Page(said, [section(said), actions(*buttons)])


def nudge(episode: Episode) -> Page:
    teach = button("Resolve & teach", Action.TEACH, episode.id, "primary")
    return line("It recovered. 30 seconds now will save the next person from guessing.", teach)


def thread_warning(episode: Episode, item: Item, ts: str) -> Page:
    dismiss = button("Different this time", Action.DIFFERENT, f"{episode.id} {ts}")
    blocks = [*objection("Before you do", item, episode.advice), actions(dismiss)]
    return Page(f":no_entry: {brief_warning(item)}", blocks)


def storm_summary(episodes: Sequence[Episode], me: Identity) -> Page:
    firing = [episode for episode in episodes if episode.state is not State.RESOLVED]
    title = f":cyclone: *Alert storm:* {len(episodes)} problems, {len(firing)} still firing."
    names = Counter(episode.reading.name for episode in firing).most_common(NAMED_IN_STORM)
    commonest = [f"• {count}× {text(name, 80)}" for name, count in names if name and count > 1]
    blocks = [section(title, *commonest)]
    for episode in firing[:SHOWN_IN_STORM]:
        alert = link(me.permalink(episode.channel, episode.thread), episode.reading.title)
        blocks.append(context(alert, text(episode.reading.severity or "", 20)))
    if (more := len(firing) - SHOWN_IN_STORM) > 0:
        blocks.append(context(f"and {phrases.count(more, 'other')}"))
    rule = "Only the critical ones and those with a known backfire get cards."
    return Page(title, [*blocks, section(f"{rule} For another, choose *Triage this* in its menu.")])


def losses(lost: Sequence[Channel]) -> list[Block]:
    if not lost:
        return []
    names = [f"#{text(channel.name or channel.id, 80)}" for channel in lost[:SHOWN_LOSSES]]
    more = f" and {len(lost) - SHOWN_LOSSES} more" if len(lost) > SHOWN_LOSSES else ""
    said = f":warning: I no longer see alerts in {', '.join(names)}{more}"
    return [context(f"{said}: I was removed, or the channel was archived.")]


def card_pointer(episode: Episode, me: Identity) -> Page:
    url = me.permalink(episode.channel, episode.card_ts)
    return line(f"That has {link(url, 'a card')} already.\n{gist(episode)}")
