"""What a command is, and what it is given."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar
from zlib import crc32

from bot.bot import Bot
from handlers.slack.asker import Asker
from handlers.slack.blocks import Block, Page, button
from handlers.slack.ids import Action
from handlers.slack.markup import text
from handlers.slack.paging import SHEET_SIZE, Sheet
from memory.errors import Refused
from memory.records.audience import Scope
from memory.records.channel import Channel
from memory.records.incident import Incident
from memory.records.record import Forgotten

T = TypeVar("T")

LONGEST_LINE = 1900  # that a button can carry: its value holds 2,000 characters
NO_THREAD = "-"


class Query(Page):
    """A question back to the asker, which there is no point in sharing."""


@dataclass(frozen=True)
class Request:
    """A command line, typed or clicked. Its answer may hold only what is in `scope`."""

    asker: Asker
    channel: Channel
    line: str  # masked
    thread: str | None = None
    sheet: int = 0

    @property
    def bot(self) -> Bot:
        return self.asker.workspace.bot

    @property
    def scope(self) -> Scope:
        return self.channel.scope

    def spell(self, line: str) -> str:
        """A command as a person would type it, in plain text."""
        return f"{self.asker.workspace.settings.command} {line}".strip()

    def quote(self, line: str) -> str:
        """The same in mrkdwn."""
        return f"`{text(self.spell(line), 120).replace('`', '')}`"

    async def incident(self, id: str, scope: Scope | None = None) -> Incident:
        library, scope = await self.bot.ledger.library(), scope or self.scope
        for spelt in (id, id.upper()):
            if incident := library.get(Incident, spelt, scope):
                return incident
            if gone := library.get(Forgotten, spelt, scope):
                raise Refused(gone.fate)
        raise Refused(f"No incident {id[:60]} is on record for this channel.")

    def button(self, label: str, line: str, style: str | None = None) -> Block:
        """Runs a line as if whoever clicks had typed it here, so it grants nothing."""
        value = self.value(line[:LONGEST_LINE])
        return button(label, f"{Action.RUN}:{crc32(line.encode())}", value, style)

    def paged(
        self, items: Sequence[T], show: Callable[[T], Block], size: int = SHEET_SIZE
    ) -> list[Block]:
        sheet = Sheet(items, self.sheet, size)
        return [*map(show, sheet.items), *self.controls(sheet)]

    def controls(self, sheet: Sheet[T]) -> list[Block]:
        """Previous and Next run this line again, so it must change nothing."""
        return sheet.controls(Action.TURN, self.value(self.line[:LONGEST_LINE]))

    def value(self, line: str) -> str:
        return f"{self.thread or NO_THREAD} {line}"


@dataclass(frozen=True)
class Command:
    name: str  # one word or two: "status", "rule add"
    usage: str  # what follows the name; it is required unless it opens with a bracket
    help: str
    run: Callable[[Request, str], Awaitable[Page | None]]  # None: it opened a modal
    shareable: bool = False  # Share runs it again, so it must change nothing
    costly: bool = False  # it may ask an LLM, so Share reuses the answer while memory is the same
    needs_memory: bool = True  # and so is refused in a shared channel that isn't opted in

    @property
    def synopsis(self) -> str:
        return f"{self.name} {self.usage}".strip()
