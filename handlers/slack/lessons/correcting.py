"""The listeners that correct, confirm, merge and forget incidents."""

from slack_bolt.async_app import AsyncAck, AsyncApp

from bot.bot import Bot
from bot.incidents import correcting, forgetting
from bot.incidents.duplicates import keep_apart
from bot.incidents.merging import merge_incidents
from handlers.slack.asker import Asker, Payload
from handlers.slack.blocks import Page, context, modal, section
from handlers.slack.commands.dispatch import request_for
from handlers.slack.commands.drafts import DRAFTS, list_drafts
from handlers.slack.commands.incidents import ask_to_forget, require_say, show_incident
from handlers.slack.ids import Action, Modal
from handlers.slack.lessons.incident_modals import (
    ATTEMPTS_SHOWN,
    incident_modal,
    merge_modal,
    publish_modal,
)
from handlers.slack.markup import text
from handlers.slack.paging import any_of, turned
from handlers.slack.reports import home
from memory.records.incident import Incident


def register(app: AsyncApp) -> None:
    app.action(any_of(Action.SHOW_INCIDENT))(show)
    for action in (Action.CONFIRM_ATTEMPT, Action.OUTDATE_ATTEMPT, Action.RESTORE_ATTEMPT):
        app.action(action)(mark_attempt)
    for action in (Action.CONFIRM_DRAFT, Action.DISCARD_DRAFT):
        app.action(action)(settle_draft)
    app.action(Action.PUBLISH_INCIDENT)(preview_publishing)
    app.action(Action.FORGET_INCIDENT)(preview_forgetting)
    app.action(Action.PREVIEW_MERGE)(preview_merge)
    app.action(Action.KEEP_APART)(keep_both)
    app.view(Modal.PUBLISH)(publish)
    app.view(Modal.FORGET)(forget)
    app.view(Modal.MERGE)(merge)


async def show(asker: Asker, action: Payload) -> None:
    asker.expect_modal()
    sheet, id = turned(action)
    await show_incident(asker, await asker.incident(id), sheet)


async def mark_attempt(bot: Bot, asker: Asker, action: Payload) -> None:
    id, _, digits = action["value"].rpartition("#")
    id, number = (await asker.incident(id)).id, int(digits)
    if action["action_id"] == Action.CONFIRM_ATTEMPT:
        incident = await correcting.confirm_attempt(bot, id, number, asker.user)
    else:
        outdated = action["action_id"] == Action.OUTDATE_ATTEMPT
        incident = await correcting.set_outdated(bot, id, number, outdated, asker.user)
    place = [attempt.number for attempt in incident.attempts].index(number)
    await show_incident(asker, incident, place // ATTEMPTS_SHOWN)


async def settle_draft(bot: Bot, asker: Asker, action: Payload) -> None:
    sheet, id = turned(action)
    id = (await asker.incident(id)).id
    if action["action_id"] == Action.CONFIRM_DRAFT:
        await correcting.confirm_draft(bot, id, asker.user)
        done = f"Confirmed {text(id)}. The next alert like it gets this lesson."
    else:
        await forgetting.discard_draft(bot, id, asker.user)
        done = f"Discarded {text(id)}. No backfill brings it back."
    if asker.in_modal:
        await asker.show(modal(id, [section(done)]))
        await home.redraw(asker)
        return
    rest = await list_drafts(await request_for(asker, DRAFTS.name, sheet=sheet), "")
    await asker.respond(Page(done, [context(done), *rest.blocks]), replace_original=True)


async def preview_publishing(asker: Asker, action: Payload) -> None:
    await asker.show(publish_modal(await asker.incident(action["value"])))


async def publish(bot: Bot, asker: Asker, view: Payload, ack: AsyncAck) -> None:
    edits, id = view["private_metadata"].split(maxsplit=1)
    public = await correcting.publish(bot, (await asker.incident(id)).id, int(edits), asker.user)
    await ack(response_action="update", view=incident_modal(public, notice="Published."))
    await home.redraw(asker)


async def preview_forgetting(asker: Asker, action: Payload) -> None:
    await ask_to_forget(asker, await asker.incident(action["value"]))


async def forget(bot: Bot, asker: Asker, view: Payload, ack: AsyncAck) -> None:
    incident = await asker.incident(view["private_metadata"])
    require_say(asker, incident, "forget")
    await forgetting.forget(bot, incident.id, asker.user)
    done = modal("Forget incident", [section(f"{text(incident.id)} is forgotten.")])
    await ack(response_action="update", view=done)
    await home.redraw(asker)


async def _pair(asker: Asker, ids: str) -> tuple[Incident, Incident]:
    kept, _, other = ids.partition("\n")
    return await asker.incident(kept), await asker.incident(other)


async def preview_merge(asker: Asker, action: Payload) -> None:
    asker.expect_modal()
    await asker.show(merge_modal(*await _pair(asker, action["value"])))


async def keep_both(bot: Bot, asker: Asker, action: Payload) -> None:
    await keep_apart(bot, *await _pair(asker, action["value"]), asker.user)
    await asker.show(modal("Merge incidents", [section("Both stay, and I won't ask again.")]))


async def merge(bot: Bot, asker: Asker, view: Payload, ack: AsyncAck) -> None:
    kept, other = await _pair(asker, view["private_metadata"])
    require_say(asker, other, "merge away")
    merged = await merge_incidents(bot, kept.id, other.id, asker.user)
    notice = f"{text(other.id)} is now part of this incident."
    await ack(response_action="update", view=incident_modal(merged, notice=notice))
    await home.redraw(asker)
