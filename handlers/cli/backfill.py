"""The `backfill` command."""

from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Annotated, Any

import typer

from bot.backfill import LEAD_IN, Backfill, Fate
from bot.bot import Bot
from bot.incidents.duplicates import find_duplicates
from handlers import phrases
from handlers.cli.terminal import Json, err, print_json, progress, say
from handlers.settings import load_settings
from handlers.slack.app import open_slack
from handlers.slack.archive import Archive
from handlers.slack.workspace import facts_of
from handlers.wiring import open_plain_bot
from memory.errors import Refused
from memory.records.audience import WORKSPACE
from memory.records.channel import Channel

FATES = {
    Fate.DRAFTED: "drafted",
    Fate.KNOWN: "already taught or drafted",
    Fate.FORGOTTEN: "forgotten or discarded before",
    Fate.DISMISSED: "marked as a false alarm or a self-clear",
    Fate.LIVE: "still live",
    Fate.UNATTENDED: "with no sign that anyone worked on them",
    Fate.UNREAD: "with a thread that could not be read",
}
DRAFTS_SHOWN = 20


async def backfill(
    channel: Annotated[str, typer.Argument(help="The name or id of a channel that the bot is in.")],
    since: Annotated[str, typer.Option(help="A date, or days back: 2026-01-31, 90d.")] = "365d",
    as_json: Json = False,
) -> None:
    """Read a channel's past alerts and their threads into draft incidents. It posts nothing."""
    settings, start = load_settings(), _start(since)
    async with open_slack(settings) as slack, open_plain_bot(settings) as bot:
        archive = Archive(slack, lambda wait: err.print(f"Slack is busy: waiting {wait:g} s."))
        place = await _as_it_is_now(bot, await archive.channel(channel))
        with progress("Reading the channel") as advance:
            messages = await archive.messages(place.id, start - LEAD_IN, lambda n: advance(n, None))
        run = Backfill(bot, place, start, partial(archive.thread, place.id), slack.me.permalink)
        with progress("Reading its threads") as advance:
            await run.run(messages, advance)
        duplicates = len(await find_duplicates(bot, (place.audience,)))
    if as_json:
        print_json(
            {
                "channel": place.id,
                "audience": place.audience,
                "episodes": {fate: run.fates[fate] for fate in Fate},
                "drafts": [draft.id for draft in run.drafts],
                "threads_refused": archive.refusal,
                "duplicates": duplicates,
            }
        )
    else:
        _show(run, settings.command, archive.refusal, duplicates)
    if run.fates[Fate.UNREAD]:
        raise typer.Exit(1)


def _start(since: str) -> datetime:
    now = datetime.now(UTC)
    try:
        if since.endswith("d"):
            start = now - timedelta(days=int(since[:-1]))
        else:
            start = datetime.fromisoformat(since).astimezone(UTC)
    except (ValueError, OverflowError):
        raise Refused("--since takes a date such as 2026-01-31, or days such as 90d.") from None
    if start > now:
        raise Refused("--since must be in the past.")
    return max(start, datetime.fromtimestamp(0, UTC) + LEAD_IN)


async def _as_it_is_now(bot: Bot, info: dict[str, Any]) -> Channel:
    """It isn't stored: a channel that is new to the ledger would be greeted."""
    async with bot.ledger.read() as tx:
        channel = (await tx.channels.get(info["id"])).model_copy(update=facts_of(info))
    if not channel.scope:
        raise Refused(f"#{channel.name} is shared outside the workspace. Opt it in first.")
    return channel


def _show(run: Backfill, command: str, refusal: str | None, duplicates: int) -> None:
    name = f"#{run.channel.name}"
    for draft in run.drafts[:DRAFTS_SHOWN]:
        say(f"{draft.id}  {draft.title}  ({', '.join(phrases.incident_facts(draft))})")
    if len(run.drafts) > DRAFTS_SHOWN:
        say(f"… and {len(run.drafts) - DRAFTS_SHOWN} more.")
    say(
        f"{name} had {phrases.count(run.fates.total(), 'episode')} since {run.since:%Y-%m-%d}.",
        "bold",
    )
    for fate, words in FATES.items():
        if run.fates[fate]:
            say(f"{run.fates[fate]:>6} {words}")
    if refusal:
        say(
            f"Slack won't let this token read threads ({refusal}), so only those that the bot"
            " followed live were used. Check the app's history scopes, and run this again.",
            "yellow",
        )
    if run.drafts:
        public = run.channel.audience == WORKSPACE
        say(f"Visible to {'everyone in the workspace' if public else f'the members of {name}'}.")
        say(f"No card uses a draft until it is confirmed: type `{command} drafts` in {name}.")
    if duplicates:
        say(f"{phrases.count(duplicates, 'outage')} may be recorded twice: `hotstove duplicates`.")
