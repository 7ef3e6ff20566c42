"""The listeners of Resolve & teach."""

from slack_bolt.async_app import AsyncAck, AsyncApp

from bot.bot import Bot
from bot.episodes import verdicts
from bot.teaching import teach
from bot.teaching.form import MOST_STEPS, open_form
from handlers.slack.asker import Asker, Payload
from handlers.slack.blocks import modal, section, typed
from handlers.slack.card import CLOSED
from handlers.slack.ids import Action, Modal
from handlers.slack.lessons.incident_modals import incident_modal, publish_modal
from handlers.slack.lessons.teach_form import Layout, first_layout, read_lesson, teach_modal
from handlers.slack.reports import home
from memory.errors import Refused
from memory.records.episode import Ending
from memory.records.form import Form


def register(app: AsyncApp) -> None:
    app.action(Action.TEACH)(teach_episode)
    app.action(Action.EDIT_INCIDENT)(edit_incident)
    for action in (Action.ADD_STEP, Action.MORE_FIELDS, Action.MARK_STEP):
        app.action(action)(reshape)
    for action in (Action.FALSE_ALARM, Action.SELF_CLEARED):
        app.action(action)(close)
    app.view(Modal.TEACH)(submit)


async def show_form(asker: Asker, form: Form) -> None:
    await asker.show(teach_modal(form, form.shown, first_layout(form)))


async def teach_episode(bot: Bot, asker: Asker, action: Payload) -> None:
    asker.expect_modal()
    episode = await asker.episode(action["value"])
    form = await open_form(bot, asker.user, episode.audience, episode=episode)
    if form.incident:  # its lesson can have a narrower audience
        await asker.incident(form.incident)
    await show_form(asker, form)


async def edit_incident(bot: Bot, asker: Asker, action: Payload) -> None:
    asker.expect_modal()
    incident = await asker.incident(action["value"])
    await show_form(asker, await open_form(bot, asker.user, incident.audience, incident=incident))


async def _form(bot: Bot, asker: Asker, view: Payload) -> tuple[Form, Layout]:
    layout = Layout.model_validate_json(view["private_metadata"])
    async with bot.ledger.read() as tx:
        form = await tx.forms.get(layout.form)
    if not form or form.by != asker.user:
        raise Refused("This form has expired. Copy what you typed, and open it again.")
    return form, layout


async def reshape(bot: Bot, asker: Asker, action: Payload, body: Payload) -> None:
    form, layout = await _form(bot, asker, body["view"])
    layout = Layout(
        form=form.id,
        rows=min(MOST_STEPS, layout.rows + (action["action_id"] == Action.ADD_STEP)),
        expanded=layout.expanded or action["action_id"] == Action.MORE_FIELDS,
    )
    lesson = bot.ledger.masker.model(read_lesson(form, body["view"]))
    await asker.show(teach_modal(form, lesson, layout))


async def close(bot: Bot, asker: Asker, action: Payload) -> None:
    ending = Ending(action["action_id"])
    await verdicts.dismiss_alert(bot, (await asker.episode(action["value"])).id, ending, asker.user)
    await asker.show(modal(CLOSED[ending], [section("Noted, and counted against this alert.")]))
    await home.redraw(asker)


async def submit(bot: Bot, asker: Asker, view: Payload, ack: AsyncAck) -> None:
    form, _ = await _form(bot, asker, view)
    lesson, values = read_lesson(form, view), typed(view)
    if faults := teach.faults(form, lesson):
        inline = {id if id in values else "root_cause": fault for id, fault in faults.items()}
        await ack(response_action="errors", errors=inline)
        return
    link = None
    if form.episode:
        episode = await asker.episode(form.episode)
        link = asker.workspace.slack.me.permalink(episode.channel, episode.thread)
    elif form.incident:
        await asker.incident(form.incident)
    incident = await teach.teach(bot, form, lesson, link)
    if values.get("publish"):
        await ack(response_action="update", view=publish_modal(await asker.incident(incident.id)))
    elif form.episode:  # its card shows the result
        await ack()
    else:
        await ack(response_action="update", view=incident_modal(incident, notice="Saved."))
    await home.redraw(asker)
