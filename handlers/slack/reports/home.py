"""App Home: one person's view of all that they may see."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from slack_bolt.async_app import AsyncApp

from bot import channels
from bot.reports.narrating import mental_models
from bot.reports.overview import Overview, overview
from handlers.slack import notices
from handlers.slack.api import Rejected, call
from handlers.slack.asker import GUESTS, Asker, Payload
from handlers.slack.blocks import Block, actions, button, context, divider, header, section
from handlers.slack.episodes import episode_line
from handlers.slack.ids import Action
from handlers.slack.markup import clock, text
from handlers.slack.paging import Sheet, any_of, turned
from handlers.slack.reports import playbooks
from handlers.slack.reports.digest import untaught_block
from handlers.slack.reports.narrative import narrative_blocks
from handlers.slack.reports.scorecard import (
    SERVICES_A_SHEET,
    breakdown_blocks,
    score_blocks,
    scorecard_title,
)
from handlers.slack.workspace import Workspace
from memory.errors import Unavailable
from memory.records.audience import Scope
from memory.records.incident import Incident
from memory.records.summary import Summary
from memory.reflection import Playbook

# The places in Home. Each playbook is one too.
FRONT, OPEN, TO_TEACH, LESSONS, SCORECARD = "front", "open", "teach", "lessons", "scorecard"
HEADINGS = {OPEN: "Open episodes", TO_TEACH: "Waiting to be taught", LESSONS: "Recent lessons"}
NOTHING = {OPEN: "Nothing is open.", TO_TEACH: "Nothing is waiting.", LESSONS: "None yet."}
ON_THE_FRONT = 3
SHEET_SIZE = 20


def register(app: AsyncApp) -> None:
    app.event("app_home_opened")(opened)
    app.action(any_of(Action.HOME))(go)


async def opened(workspace: Workspace, event: Payload) -> None:
    if event.get("tab") == "home":
        await publish(workspace, event["user"])


async def go(asker: Asker, action: Payload) -> None:
    sheet, place = turned(action)
    await publish(asker.workspace, asker.user, place, sheet)


async def publish(
    workspace: Workspace, user: str, place: str = FRONT, sheet: int = 0, note: Block | None = None
) -> None:
    if scope := await _scope(workspace, user):
        home = Home(workspace, scope, await overview(workspace.bot, scope))
        blocks = await (home.front() if place == FRONT else home.inner(place, sheet, note))
    else:
        blocks = [section(GUESTS)]
    workspace.homes[user] = place, sheet
    view = {"type": "home", "blocks": blocks}
    await call(workspace.slack.client.views_publish(user_id=user, view=view))


async def redraw(asker: Asker) -> None:
    """After a change in a modal, which doesn't say whether it was opened over Home."""
    place, sheet = asker.workspace.homes.get(asker.user, (FRONT, 0))
    with suppress(Unavailable, Rejected):  # the change is made, so it must not look failed
        await publish(asker.workspace, asker.user, place, sheet)


async def _scope(workspace: Workspace, user: str) -> Scope:
    """With the lessons that are theirs alone. People who have none share one cached history."""
    scope = await workspace.scope_of(user)
    has_own = (await workspace.bot.ledger.library()).all(Incident, (user,))
    return (user, *scope) if scope and has_own else scope


@dataclass(frozen=True)
class Home:
    workspace: Workspace
    scope: Scope
    held: Overview

    async def front(self) -> list[Block]:
        bot, held = self.workspace.bot, self.held
        blocks = notices.losses(await channels.recently_lost(bot, self.scope))
        if not held.lessons:
            blocks += self._first_steps()
        for place, heading in HEADINGS.items():
            sheet = Sheet(self._listed(place), size=ON_THE_FRONT)
            if sheet.total or held.lessons:
                blocks += [header(heading), *await self._rows(place, sheet)]
            if sheet.last:
                blocks.append(actions(_go(f"See all {sheet.total:,}", place)))
        if held.lessons:
            books = [_go(playbooks.label(held.playbooks, book), book) for book in Playbook]
            blocks += [header("Playbooks"), actions(*books)]
        if held.lessons or held.scorecard.episodes:
            title = section(scorecard_title(held.scorecard), accessory=_go("Details", SCORECARD))
            blocks += [divider(), title, *score_blocks(held.scorecard)]
        help = f"`{self.workspace.settings.command} help` lists what else I do"
        return [
            *blocks,
            divider(),
            context(f"As of {clock(bot.now())}", help),
            actions(_go("Refresh", FRONT)),
        ]

    def _first_steps(self) -> list[Block]:
        invited = ":white_check_mark:" if self.held.is_invited else "*1.*"
        steps = section(
            f"{invited} *Invite me* to the channel where your alerts land: `/invite` and my name.",
            "*2.* *Bring your history.* Where I run, `hotstove import` reads postmortems and"
            " runbooks. Or start with nothing.",
            "*3.* *Teach me one incident.* Press *Resolve &amp; teach* under an alert, and the"
            " next one like it gets that lesson.",
        )
        return [header("Get started"), steps]

    async def inner(self, place: str, number: int, note: Block | None) -> list[Block]:
        sheet: Sheet[Any]
        if place in HEADINGS:
            sheet = Sheet(self._listed(place), number, SHEET_SIZE)
            blocks = [header(HEADINGS[place]), *await self._rows(place, sheet)]
        elif place == SCORECARD:
            card = self.held.scorecard
            sheet = Sheet(list(card.by_service.items()), number, SERVICES_A_SHEET)
            blocks = [section(scorecard_title(card)), *score_blocks(card)]
            blocks += breakdown_blocks(card, sheet.items)
        else:
            playbook = Playbook(place)
            sheet = Sheet(self.held.playbooks.entries(playbook), number, SHEET_SIZE)
            blocks = await self._playbook(playbook, sheet)
        top = [actions(_go("← Home", FRONT)), *filter(None, [note])]
        return [*top, *blocks, *sheet.controls(Action.HOME, place)]

    async def _playbook(self, playbook: Playbook, sheet: Sheet[Any]) -> list[Block]:
        blocks = [header(playbooks.TITLES[playbook])]
        if not sheet.number:
            for model in await mental_models(self.workspace.bot, self.scope, playbook):
                blocks += narrative_blocks(model, playbooks.MODEL_CHARS)
        return blocks + playbooks.entry_blocks(playbook, sheet, playbook)

    def _listed(self, place: str) -> Sequence[Any]:
        held = self.held
        lists: dict[str, Sequence[Any]] = {
            OPEN: held.open,
            TO_TEACH: held.to_teach,
            LESSONS: held.lessons,
        }
        return lists[place]

    async def _rows(self, place: str, sheet: Sheet[Any]) -> list[Block]:
        if not sheet.total:
            return [context(NOTHING[place])]
        if place == OPEN:
            return await self._open(sheet.items)
        return list(map(self._to_teach if place == TO_TEACH else _lesson, sheet.items))

    async def _open(self, ids: Sequence[str]) -> list[Block]:
        bot, me = self.workspace.bot, self.workspace.slack.me
        async with bot.ledger.read() as tx:
            episodes = await tx.episodes.named(ids)
        return [
            section(
                episode_line(episode, me, bot.now()),
                accessory=button("Brief", Action.BRIEF, episode.id),
            )
            for episode in episodes
        ]

    def _to_teach(self, waiting: Summary | Incident) -> Block:
        if isinstance(waiting, Summary):
            return untaught_block(waiting, self.workspace.slack.me)
        review = button("Review", Action.EDIT_INCIDENT, waiting.id)
        return section(f"{playbooks.incident_line(waiting)} · a draft", accessory=review)


def _lesson(incident: Incident) -> Block:
    return section(
        playbooks.incident_line(incident, 120),
        f"> {text(told, 240)}" if (told := incident.lesson or incident.root_cause) else None,
        accessory=button("Show", f"{Action.SHOW_INCIDENT}:home", f"0 {incident.id}"),
    )


def _go(label: str, place: str) -> Block:
    return button(label, f"{Action.HOME}:{place}", f"0 {place}")
