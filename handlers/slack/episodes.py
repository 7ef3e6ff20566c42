"""An episode in a line or two, for lists."""

from datetime import datetime

from handlers import phrases
from handlers.slack.api import Identity
from handlers.slack.markup import link, text
from handlers.slack.notices import gist
from memory.records.episode import Ending, Episode, Quiet
from memory.records.reading import State, Urgency

DOTS = {Urgency.CRITICAL: ":red_circle:", Urgency.HIGH: ":large_orange_circle:"}
STATES = {State.ACKNOWLEDGED: "acknowledged", State.RESOLVED: "recovered"}
ENDINGS = {
    Ending.TAUGHT: "resolved and taught",
    Ending.FALSE_ALARM: "a false alarm",
    Ending.SELF_CLEARED: "cleared by itself",
    Ending.RECOVERED: "recovered",
    Ending.EXPIRED: "expired",
    Ending.ELSEWHERE: "closed in its linked channel",
    Ending.UNWATCHED: "no longer watched",
}
NO_CARD = {
    Quiet.ON_REQUEST: "its channel is on request",
    Quiet.SHADOW: "its channel is in shadow mode",
    Quiet.MUTED: "it is muted",
    Quiet.STORM: "it came in a storm",
    Quiet.RECOVERED: "it recovered first",
    Quiet.DELETED: "its message was deleted",
    Quiet.EXTERNAL: "its channel is shared outside the workspace",
}


def episode_line(episode: Episode, me: Identity, now: datetime) -> str:
    """What it is, and the gist of its card or why it has none."""
    if episode.card_ts:
        note = gist(episode)
    else:
        note = f"_No card: {NO_CARD[episode.quiet]}._" if episode.quiet else "_No card yet._"
    return f"{episode_heading(episode, me, now)}\n{note}".strip()


def episode_heading(episode: Episode, me: Identity, now: datetime) -> str:
    title = link(me.permalink(episode.channel, episode.thread), episode.reading.title)
    facts = [
        text(episode.reading.severity or "", 20),
        f"{phrases.span(now - episode.opened_at)} ago in <#{episode.channel}>",
        f"fired {episode.count} times" if episode.count > 1 else "",
        ENDINGS[episode.ending] if episode.ending else STATES.get(episode.state, ""),
    ]
    return " · ".join(filter(None, [f"{_dot(episode)} *{title}*", *facts]))


def _dot(episode: Episode) -> str:
    if episode.ending:
        return ":white_circle:"
    if episode.state is State.RESOLVED:
        return ":large_green_circle:"
    return DOTS.get(episode.peak, ":large_yellow_circle:")
