"""How the bot behaves in a channel."""

from bot import channels
from bot.episodes import muting
from handlers import phrases
from handlers.slack.advice import headline
from handlers.slack.blocks import Block, Page, actions, context, section
from handlers.slack.commands.choosing import episodes_meant, paged_episodes
from handlers.slack.commands.command import Command, Request
from handlers.slack.episodes import episode_heading
from handlers.slack.markup import clock, text
from handlers.slack.notices import gist, line
from memory.errors import Refused
from memory.records.audience import WORKSPACE
from memory.records.channel import Channel, Mode
from memory.records.episode import Episode

MODES = {
    Mode.AUTOMATIC: ("Automatic", "Every new problem gets a card."),
    Mode.ON_REQUEST: ("On request", "An alert gets a card when you mention me or use Triage this."),
    Mode.SHADOW: ("Shadow", "I post nothing unasked, and record what I would have said."),
}
MODE_BY_NAME = {name.lower(): mode for mode, (name, _) in MODES.items()}
OPTINGS = {"opt in": True, "opt out": False}
LONGEST_LOG = 400  # episodes


async def configure(request: Request, words: str) -> Page:
    bot, asker, channel = request.bot, request.asker, request.channel
    if not channel.watching:
        raise Refused("I'm not in this channel. Invite me, and I will answer its alerts.")
    setting = " ".join(words.lower().replace("-", " ").replace("_", " ").split())
    if setting in MODE_BY_NAME:
        asker.require_keeper("change a channel's mode")
        await channels.set_mode(bot, channel.id, MODE_BY_NAME[setting], asker.user)
    elif setting in OPTINGS:
        asker.require_keeper("opt a shared channel in or out")
        if not channel.external:
            raise Refused("This channel isn't shared outside the workspace, so it needs no opt-in.")
        await channels.set_opted_in(bot, channel.id, OPTINGS[setting], asker.user)
    elif setting:
        raise Refused(f"A channel can be set to: {', '.join([*MODE_BY_NAME, *OPTINGS])}.")
    return _settings(request, await asker.workspace.channel(channel.id))


def _settings(request: Request, channel: Channel) -> Page:
    name, meaning = MODES[channel.mode]
    title = f"*Mode in <#{channel.id}>: {name}.*"
    others = [label for label, _ in MODES.values() if label != name]
    buttons = [request.button(label, f"channel {label.lower()}") for label in others]
    if channel.scope:
        muted = sum(mute.until > request.bot.now() for mute in channel.mutes.values())
        buttons.append(request.button(f"Mutes ({muted})", MUTES.name))
        buttons.append(request.button("Log", LOG.name))
    return Page(
        title, [section(f"{title} {meaning}"), _privacy(request, channel), actions(*buttons)]
    )


def _privacy(request: Request, channel: Channel) -> Block:
    if channel.audience == WORKSPACE:
        return context("What is taught here is for the whole workspace.")
    if not channel.external:
        return context(":lock: What is taught here stays here.")
    if channel.opted_in:
        said = "It is opted in, so people from outside read the team's lessons on its cards."
        change = request.button("Opt out", "channel opt out")
    else:
        said = "I use no memory here. Once it is opted in, everyone here reads the team's lessons."
        change = request.button("Opt in", "channel opt in", "danger")
    return section(
        f":warning: This channel is shared outside the workspace. {said}", accessory=change
    )


async def mutes(request: Request, _: str) -> Page:
    now = request.bot.now()
    until = {id: mute.until for id, mute in request.channel.mutes.items() if mute.until > now}
    if not until:
        return line("No alert is muted here. A card's *Mute* button mutes one.")

    def show(first: Episode) -> Block:
        unmute = request.button("Unmute", f"{UNMUTE.name} {first.id}")
        title = text(first.reading.title, 150)
        return section(f":mute: *{title}* · until {clock(until[first.id])}", accessory=unmute)

    title = f"*{phrases.count(len(until), 'muted alert')}*"
    return Page(title, [section(title), *await paged_episodes(request, list(until), show)])


async def unmute(request: Request, words: str) -> Page:
    bot, channel = request.bot, request.channel
    muted = [e for e in await episodes_meant(request, words) if e.problem in channel.mutes]
    if len(muted) != 1:
        raise Refused(f"That doesn't name one muted alert. See `{request.spell(MUTES.name)}`.")
    episode = muted[0]
    await muting.mute(bot, episode.id, None, request.asker.user)
    return line(f"Unmuted *{text(episode.reading.title, 150)}*.")


async def log(request: Request, _: str) -> Page:
    async with request.bot.ledger.read() as tx:
        ids = await tx.episodes.latest_ids(request.scope, request.channel.id, LONGEST_LOG)
    if not ids:
        return line("I have seen no alert in this channel yet.")
    me, now = request.asker.workspace.slack.me, request.bot.now()

    def show(episode: Episode) -> Block:
        brief = request.button("Brief", f"brief {episode.id}")
        return section(episode_heading(episode, me, now), _said(episode), accessory=brief)

    title = "*What I said here, or would have said*"
    return Page(title, [section(title), *await paged_episodes(request, ids, show)])


def _said(episode: Episode) -> str:
    if not episode.advice:
        return "_Not triaged._"
    lead = "Said" if episode.card_ts else "Would have said"
    lines = [f"{lead}: {headline(episode.advice)}", gist(episode) if episode.advice.dont else ""]
    if objections := sum(tried.objection is not None for tried in episode.tried):
        lines.append(f":warning: {phrases.count(objections, 'objection')} to what was proposed")
    return "\n".join(filter(None, lines))


SETTINGS = Command(
    "channel",
    "[automatic|on request|shadow|opt in|opt out]",
    "See or set how I behave here.",
    configure,
    needs_memory=False,
)
LOG = Command("channel log", "", "What I said here, or in shadow would have.", log, shareable=True)
MUTES = Command("channel mutes", "", "The alerts that are muted here.", mutes, shareable=True)
UNMUTE = Command("channel unmute", "ALERT", "End a mute.", unmute)
CHANNEL = (SETTINGS, LOG, MUTES, UNMUTE)
