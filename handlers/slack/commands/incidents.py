"""Teaching, finding and correcting incidents."""

from collections.abc import Sequence
from functools import partial

from bot.incidents import browsing
from bot.incidents.correcting import author_of
from bot.incidents.duplicates import Pair, duplicates_of, find_duplicates
from bot.teaching.form import open_form
from handlers import phrases
from handlers.slack.asker import Asker
from handlers.slack.blocks import Block, Page, section
from handlers.slack.commands.command import Command, Request
from handlers.slack.lessons.incident_modals import (
    compare_button,
    forget_modal,
    incident_modal,
    merge_modal,
    named,
)
from handlers.slack.lessons.teaching import show_form
from handlers.slack.markup import text
from handlers.slack.notices import line
from memory.errors import Refused
from memory.records.audience import WORKSPACE, Scope
from memory.records.incident import Incident


def _scope(request: Request) -> Scope:
    """With the lessons that are the asker's alone, which is why no answer here can be shared."""
    return tuple(dict.fromkeys((*request.scope, request.asker.user)))


async def _incident(request: Request, id: str) -> Incident:
    return await request.incident(id, _scope(request))


async def teach(request: Request, words: str) -> None:
    """Where the bot can't see who is reading, the lesson is its author's until they publish it."""
    request.asker.expect_modal()
    asker, channel = request.asker, request.channel
    audience = channel.audience if channel.watching else asker.user
    await show_form(asker, await open_form(request.bot, asker.user, audience, title=words))


async def list_incidents(request: Request, service: str) -> Page:
    incidents = await browsing.listed(request.bot, _scope(request), service)
    about = f" for {text(service, 80)}" if service else ""
    if not incidents:
        return line(f"No incident is on record{about}. {request.quote('teach')} records one.")
    return _list(request, f"*{phrases.count(len(incidents), 'incident')}*{about}", incidents)


async def search(request: Request, words: str) -> Page:
    if incidents := await browsing.search(request.bot, _scope(request), words):
        heading = f"*{phrases.count(len(incidents), 'incident')}* for “{text(words, 80)}”"
        return _list(request, heading, incidents)
    return line(f"Nothing on record matches “{text(words, 80)}”.")


def _list(request: Request, heading: str, incidents: Sequence[Incident]) -> Page:
    return Page(heading, [section(heading), *request.paged(incidents, partial(_row, request))])


def _row(request: Request, incident: Incident) -> Block:
    facts = [text(fact, 60) for fact in phrases.incident_facts(incident)]
    facts += [":lock: private"] if incident.audience != WORKSPACE else []
    show = request.button("Show", f"show {incident.id}")
    return section(named(incident), " · ".join(facts), accessory=show)


async def show(request: Request, id: str) -> None:
    request.asker.expect_modal()
    await show_incident(request.asker, await _incident(request, id))


async def show_incident(asker: Asker, incident: Incident, sheet: int = 0) -> None:
    duplicates = await duplicates_of(asker.workspace.bot, incident)
    await asker.show(incident_modal(incident, duplicates, sheet))


async def edit(request: Request, id: str) -> None:
    request.asker.expect_modal()
    incident, asker = await _incident(request, id), request.asker
    form = await open_form(request.bot, asker.user, incident.audience, incident=incident)
    await show_form(asker, form)


async def forget(request: Request, id: str) -> None:
    request.asker.expect_modal()
    await ask_to_forget(request.asker, await _incident(request, id))


async def ask_to_forget(asker: Asker, incident: Incident) -> None:
    require_say(asker, incident, "forget")
    await asker.show(forget_modal(incident))


def require_say(asker: Asker, incident: Incident, deed: str) -> None:
    if not incident.draft and author_of(incident) != asker.user:
        asker.require_keeper(f"{deed} a lesson that isn't their own")


async def duplicates(request: Request, _: str) -> Page:
    if not (pairs := await find_duplicates(request.bot, _scope(request))):
        return line("No outage looks recorded twice.")
    heading = f"*{phrases.count(len(pairs), 'outage')}* may be recorded twice"
    return Page(heading, [section(heading), *request.paged(pairs, _pair_row, size=8)])


def _pair_row(pair: Pair) -> Block:
    reason = f"They have {pair.reason}."
    return section(named(pair.kept), named(pair.other), reason, accessory=compare_button(pair))


async def merge(request: Request, words: str) -> None:
    request.asker.expect_modal()
    if len(ids := words.split()) != 2:
        raise Refused(f"Type `{request.spell(MERGE.synopsis)}`. {MERGE.help}")
    kept, other = [await _incident(request, id) for id in ids]
    await request.asker.show(merge_modal(kept, other))


MERGE = Command("merge", "ID ID", "Fold the second incident into the first.", merge)
INCIDENTS = (
    Command("teach", "[TITLE]", "Record an incident that had no alert.", teach),
    Command("list", "[SERVICE]", "Incidents on record, newest first.", list_incidents),
    Command("search", "WORDS", "Find incidents by word or by meaning.", search),
    Command("show", "ID", "One incident, with who recorded what.", show),
    Command("edit", "ID", "Correct an incident.", edit),
    Command("forget", "ID", "Erase an incident for good.", forget),
    Command("duplicates", "", "Outages that may be recorded twice.", duplicates),
    MERGE,
)
