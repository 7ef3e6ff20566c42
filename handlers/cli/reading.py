from typing import Annotated, Any

import typer
from pydantic import RootModel

from bot.episodes.replay import read_history
from bot.reading import read_text
from handlers import phrases
from handlers.cli.terminal import Batch, Json, given, parse, print_json, requests, say
from handlers.settings import load_settings
from handlers.wiring import open_plain_bot
from memory.records.audience import PUBLIC


class Event(RootModel[dict[str, Any]]):
    """A Slack message event, with or without its envelope."""

    @property
    def message(self) -> Any:
        return self.root.get("event", self.root)


async def read(
    message: Annotated[list[str] | None, typer.Argument(help="A message event, or text.")] = None,
    batch: Batch = None,
    as_json: Json = False,
) -> None:
    """Show how a Slack message is read. A batch is read as one channel's history."""
    async with open_plain_bot(load_settings()) as bot:
        services, masker = await bot.services(PUBLIC), bot.ledger.masker
    if batch:
        events = [masker.data(event.message) for event in requests(batch, Event)]
        readings = read_history(events, services)
    elif (text := given(message, "a message")).lstrip().startswith("{"):
        event = parse(text, Event, "The message")
        readings = read_history([masker.data(event.message)], services)
    else:
        readings = [(read_text(masker.text(text), services), None)]
    for reading, group in readings:
        if batch or as_json:
            print_json(reading.model_dump(mode="json") | {"group": group})
            continue
        for name, value in phrases.reading_facts(reading).items():
            say(f"{name:<12}{value}")
        say(f"\n{reading.text}", "dim")
