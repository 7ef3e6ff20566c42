"""The card's button, the shortcut and the form that lead to a command."""

import json

from slack_bolt.async_app import AsyncAck, AsyncApp

from bot.reading import flatten
from handlers.slack.asker import Asker, Payload
from handlers.slack.blocks import typed
from handlers.slack.commands.brief import BRIEF, show_brief
from handlers.slack.commands.command import Request
from handlers.slack.commands.dispatch import answer, request_for
from handlers.slack.commands.review import PARTS, REVIEW
from handlers.slack.errors import explaining
from handlers.slack.ids import Action, Modal, Shortcut
from memory.errors import Refused


def register(app: AsyncApp) -> None:
    app.action(Action.BRIEF)(brief)
    app.shortcut(Shortcut.REVIEW_MESSAGE)(review_message)
    app.view(Modal.REVIEW)(review_form)


async def brief(asker: Asker, action: Payload) -> None:
    if not asker.channel:
        asker.expect_modal()
    episode = await asker.episode(action["value"])
    line = f"{BRIEF.name} {episode.id}"
    if asker.channel:
        await answer(await request_for(asker, line, asker.thread))
    else:  # from Home, with nowhere to share it
        request = Request(asker, await asker.workspace.channel(episode.channel), line)
        await asker.tell(await show_brief(request, episode.id))


async def review_message(asker: Asker, body: Payload) -> None:
    message = body["message"]
    if not (change := flatten(message)):
        raise Refused("That message has no text, and I can't read files. Paste the change instead.")
    thread = message.get("thread_ts") or message["ts"]
    await answer(await request_for(asker, f"{REVIEW.name} {change}", thread))


async def review_form(asker: Asker, view: Payload, ack: AsyncAck) -> None:
    """The answer goes to where the form was opened: a review can outlast Slack's three seconds."""
    values = typed(view)
    change = "\n".join(values[f"part:{number}"] for number in range(PARTS)).strip()
    if not change:
        await ack(response_action="errors", errors={"part:0": "Paste a diff, or describe it."})
        return
    await ack()
    id, thread, url = json.loads(view["private_metadata"])
    watching = (await asker.workspace.channel(id)).watching
    place = {"message": {"thread_ts": thread}} if watching else {"response_url": url}
    there = Asker(asker.workspace, asker.user, id, place)
    async with explaining(there):
        await answer(await request_for(there, f"{REVIEW.name} {change}", thread))
