"""The buttons of a card and of its notices, and the shortcut that asks for a card."""

from datetime import timedelta

from slack_bolt.async_app import AsyncAck, AsyncApp

from bot import channels
from bot.bot import Bot
from bot.episodes import linking, muting, thread, verdicts
from bot.episodes.requests import request_card
from handlers.slack import notices
from handlers.slack.asker import Asker, Payload
from handlers.slack.blocks import choice, context, field, modal, section, typed
from handlers.slack.ids import Action, Modal, Shortcut
from handlers.slack.why import why_modal
from memory.errors import Refused
from memory.records.incident import Incident

MUTE_HOURS = {"1": "1 hour", "8": "8 hours", "24": "1 day", "168": "1 week"}
MOST_OPTIONS = 100


def register(app: AsyncApp) -> None:
    app.action(Action.WHY)(why)
    app.action(Action.NOT_RELEVANT)(not_relevant)
    app.action(Action.UNDO_NOT_RELEVANT)(undo_not_relevant)
    app.action(Action.RELAPSE)(relapse)
    app.action(Action.DIFFERENT)(different_this_time)
    app.action(Action.MUTE)(ask_how_long)
    app.view(Modal.MUTE)(mute)
    app.action(Action.UNMUTE)(unmute)
    app.action(Action.LINK)(ask_which_channel)
    app.view(Modal.LINK)(link)
    app.action(Action.UNLINK)(unlink)
    app.action(Action.OPT_IN)(opt_in)
    app.shortcut(Shortcut.TRIAGE_MESSAGE)(triage_message)


async def why(bot: Bot, asker: Asker, action: Payload) -> None:
    asker.expect_modal()
    episode = await asker.episode(action["value"])
    scope = (await asker.workspace.channel(episode.channel)).scope
    library, advice = await bot.ledger.library(), episode.advice
    nearest = (*advice.precedents, *advice.shortlist) if advice else ()
    found = [library.get(Incident, precedent.id, scope) for precedent in nearest]
    await asker.show(why_modal(episode, {incident.id: incident for incident in found if incident}))


async def not_relevant(bot: Bot, asker: Asker, action: Payload) -> None:
    await verdicts.mark_not_relevant(bot, (await asker.episode(action["value"])).id, asker.user)


async def undo_not_relevant(bot: Bot, asker: Asker, action: Payload) -> None:
    await verdicts.undo_not_relevant(bot, (await asker.episode(action["value"])).id)


async def relapse(bot: Bot, asker: Asker, action: Payload) -> None:
    await verdicts.mark_relapse(bot, (await asker.episode(action["value"])).id, asker.user)


async def different_this_time(bot: Bot, asker: Asker, action: Payload, body: Payload) -> None:
    id, ts = action["value"].split()
    await thread.dismiss(bot, (await asker.episode(id)).id, ts, asker.user)
    noted = notices.line("Noted: this time is different.")
    await asker.workspace.slack.edit(body["channel"]["id"], body["message"]["ts"], noted)


async def ask_how_long(asker: Asker, action: Payload) -> None:
    blocks = [
        field("hours", "For how long?", choice("radio_buttons", MUTE_HOURS, "1"), optional=False),
        context("No cards or replies for this alert in this channel, unless its severity rises."),
    ]
    metadata = action["value"]
    await asker.show(
        modal("Mute this alert", blocks, submit="Mute", id=Modal.MUTE, metadata=metadata)
    )


async def mute(bot: Bot, asker: Asker, view: Payload, ack: AsyncAck) -> None:
    episode = await asker.episode(view["private_metadata"])
    await muting.mute(bot, episode.id, timedelta(hours=int(typed(view)["hours"])), asker.user)
    await ack()


async def unmute(bot: Bot, asker: Asker, action: Payload) -> None:
    await muting.mute(bot, (await asker.episode(action["value"])).id, None, asker.user)


async def ask_which_channel(bot: Bot, asker: Asker, action: Payload) -> None:
    asker.expect_modal()
    episode = await asker.episode(action["value"])
    async with bot.ledger.read() as tx:
        watched = {c.id for c in await tx.channels.all() if c.watching and c.id != episode.channel}
    shared = [c for c in await asker.workspace.channels_of(asker.user) if c["id"] in watched]
    newest = sorted(shared, key=lambda info: -info.get("created", 0))[:MOST_OPTIONS]
    if not newest:
        await asker.show(modal("Link a channel", [section("Invite me to that channel first.")]))
        return
    names = choice("static_select", {info["id"]: f"#{info['name']}" for info in newest})
    hint = "Its members will see this alert, and what they say will count as its thread."
    blocks = [field("channel", "Where has the work moved?", names, optional=False, hint=hint)]
    await asker.show(
        modal("Link a channel", blocks, submit="Link", id=Modal.LINK, metadata=episode.id)
    )


async def link(bot: Bot, asker: Asker, view: Payload, ack: AsyncAck) -> None:
    episode = await asker.episode(view["private_metadata"])
    channel = await asker.workspace.channel(typed(view)["channel"])
    if not await asker.may_see(channel.audience):
        raise Refused("You aren't in that channel.")
    await linking.link(bot, episode.id, channel.id, asker.user)
    await ack()


async def unlink(bot: Bot, asker: Asker, action: Payload, body: Payload) -> None:
    channel = body["channel"]["id"]
    await linking.unlink(bot, (await asker.episode(action["value"])).id, channel)
    done = notices.line("This channel no longer counts as that alert's thread.")
    await asker.workspace.slack.edit(channel, body["message"]["ts"], done)


async def opt_in(bot: Bot, asker: Asker, body: Payload) -> None:
    asker.require_keeper("opt a shared channel in")
    channel = body["channel"]["id"]
    await channels.set_opted_in(bot, channel, True, asker.user)
    done = notices.line("Opted in: I answer alerts here from the team's history.")
    await asker.workspace.slack.edit(channel, body["message"]["ts"], done)


async def triage_message(bot: Bot, asker: Asker, body: Payload) -> None:
    channel = await asker.workspace.channel(body["channel"]["id"])
    message = bot.ledger.masker.data(body["message"])
    episode = await request_card(bot, channel, message, asker.user)
    if episode.card_ts:
        await asker.tell(notices.card_pointer(episode, asker.workspace.slack.me))
