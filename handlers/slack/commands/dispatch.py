"""From a typed line, or a button that carries one, to its answer."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from slack_bolt.async_app import AsyncApp

from bot.reading.markup import unescape
from handlers.slack.asker import Asker, NeedsClick, Payload
from handlers.slack.blocks import Block, Page, actions, button, context
from handlers.slack.commands import table
from handlers.slack.commands.command import LONGEST_LINE, NO_THREAD, Command, Query, Request
from handlers.slack.commands.sharing import for_everyone
from handlers.slack.ids import Action
from handlers.slack.notices import NOT_OPTED_IN, line
from handlers.slack.paging import any_of, turned
from memory.errors import Refused
from memory.records.channel import Channel

QUICK_SECONDS = 1.5  # an answer that takes longer is announced first
ON_ITS_WAY = ":hourglass_flowing_sand: Working on it. This can take a minute."


def register(app: AsyncApp) -> None:
    app.command(re.compile(""))(typed)  # Slack sends an app its own command, by whatever name
    app.action(any_of(Action.RUN))(clicked)
    app.action(any_of(Action.TURN))(turn)
    app.action(Action.SHARE)(share)


async def typed(asker: Asker, command: Payload) -> None:
    await answer(await request_for(asker, unescape(command.get("text", ""))))


async def clicked(asker: Asker, action: Payload) -> None:
    await answer(await carried(asker, action["value"]))


async def turn(asker: Asker, action: Payload) -> None:
    sheet, value = turned(action)
    if page := await private_answer(await carried(asker, value, sheet)):
        await asker.respond(page, replace_original=True)


async def request_for(
    asker: Asker, line: str, thread: str | None = None, sheet: int = 0
) -> Request:
    """With no channel, as in Home, it is answered as in a direct message."""
    workspace = asker.workspace
    nowhere = Channel(id=asker.user, watching=False)
    channel = await workspace.channel(asker.channel) if asker.channel else nowhere
    return Request(asker, channel, workspace.bot.ledger.masker.text(line).strip(), thread, sheet)


async def carried(asker: Asker, value: str, sheet: int = 0) -> Request:
    thread, _, line = value.partition(" ")
    return await request_for(asker, line, None if thread == NO_THREAD else thread, sheet)


async def answer(request: Request) -> None:
    if page := await private_answer(request):
        await request.asker.tell(page)


async def private_answer(request: Request) -> Page | None:
    if not (found := table.find(request.line)):
        return table.unknown(request)
    command, words = found
    try:
        page = await _run(command, request, words)
    except NeedsClick:
        return line("That needs a form.", request.button("Open it", request.line, "primary"))
    if not page or isinstance(page, Query) or not _may_share(command, request):
        return page
    if command.costly:
        request.asker.workspace.answers[await _fingerprint(request)] = page
    value = f"{request.sheet} {request.value(request.line)}"
    return _with_button(page, button("Share", Action.SHARE, value))


async def _run(command: Command, request: Request, words: str) -> Page | None:
    if command.needs_memory and not request.scope:
        raise Refused(f"{NOT_OPTED_IN} `{request.spell('channel')}` can opt it in.")
    if not words and command.usage and not command.usage.startswith("["):
        raise Refused(f"Type `{request.spell(command.synopsis)}`. {command.help}")
    async with _announcing(request.asker) if command.costly else nullcontext():
        return await command.run(request, words)


@asynccontextmanager
async def _announcing(asker: Asker) -> AsyncIterator[None]:
    """A model can take a minute, and silence would look like a failure."""

    async def announce() -> None:
        await asyncio.sleep(QUICK_SECONDS)
        await asker.tell(line(ON_ITS_WAY))

    announcement = asyncio.create_task(announce())
    try:
        yield
    finally:
        announcement.cancel()
        await asyncio.gather(announcement, return_exceptions=True)


def _may_share(command: Command, request: Request) -> bool:
    """Where Slack won't describe a conversation, people from outside may be reading it."""
    known = request.channel.checked_at is not None
    return command.shareable and known and len(request.line) <= LONGEST_LINE


def _with_button(page: Page, element: Block) -> Page:
    *body, last = page.blocks
    if last["type"] == "actions":
        return Page(page.text, [*body, actions(*last["elements"], element)])
    return Page(page.text, [*page.blocks, actions(element)])


async def _fingerprint(request: Request) -> tuple[object, ...]:
    revision = (await request.bot.ledger.library()).revision
    where = request.channel.id, request.thread, request.scope
    return request.asker.user, where, request.line, request.sheet, revision


async def share(asker: Asker, action: Payload, body: Payload) -> None:
    """The answer is made again, for the channel as it is now."""
    workspace, (sheet, value) = asker.workspace, turned(action)
    channel = await workspace.refresh(body["channel"]["id"])
    request = await carried(asker, value, sheet)
    found = table.find(request.line)
    if not found or not _may_share(found[0], request):
        raise Refused("That answer can't be shared here.")
    command, words = found
    page = workspace.answers.get(await _fingerprint(request)) or await _run(command, request, words)
    if not page or isinstance(page, Query):
        raise Refused("That answer is out of date. Ask again.")
    credit = context(f"Shared by <@{asker.user}>", request.quote(request.line))
    public = await for_everyone(workspace, Page(page.text, [credit, *page.blocks]))
    click = channel.id, body["container"]["message_ts"]
    if workspace.shared.setdefault(click, action["action_ts"]) != action["action_ts"]:
        return  # a double click
    try:
        await asker.respond(public, response_type="in_channel", thread_ts=request.thread)
    except Exception:
        del workspace.shared[click]
        raise
    await asker.respond(None, delete_original=True)
