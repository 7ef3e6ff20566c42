"""stats and digest."""

from collections.abc import Iterable
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from bot.bot import Bot
from bot.llm import BACKGROUND, tokens_used
from bot.reports import digest as digests
from bot.reports.history import last_days
from bot.reports.scheduling import DEFAULT_SCHEDULE, preview_period
from bot.reports.scorecard import DAYS, MOST_DAYS, scorecard
from handlers import reporting
from handlers.cli.terminal import Json, print_json, say
from handlers.phrases import count
from handlers.settings import load_settings
from handlers.wiring import open_bot, open_plain_bot
from memory.errors import Refused
from memory.records.audience import Scope
from memory.records.channel import Channel

Services = Annotated[
    list[str] | None, typer.Option("--service", help="Only this service. It can be repeated.")
]
ChannelName = Annotated[
    str | None,
    typer.Option(help="As this channel sees it, by name or id. Otherwise only what is public."),
]


async def stats(
    days: Annotated[int, typer.Option(min=1, max=MOST_DAYS, help="How far back.")] = DAYS,
    services: Services = None,
    channel: ChannelName = None,
    as_json: Json = False,
) -> None:
    """Show how the bot's advice has fared."""
    async with open_plain_bot(load_settings()) as bot:
        scope = (await _channel(bot, channel)).scope
        card = await scorecard(bot, scope, days, await _spelt(bot, scope, services or ()))
        tokens = await tokens_used(bot.ledger, card.period.start, card.period.end)
    if as_json:
        print_json(card.model_dump(mode="json") | {"installation_tokens": tokens})
        return
    say(f"Scorecard, {reporting.dates(card.period)}: {count(card.episodes, 'episode')}", "bold")
    for label, measure in reporting.measures(card).items():
        say(f"{label}: {measure}")
    say(f"LLM tokens in all channels, without Hindsight's own: {tokens:,}")
    if card.advice.graded:
        say(f"\nRight, of those graded\n{reporting.chart(card)}")
    for heading, tallies in (("confidence", card.by_confidence), ("service", card.by_service)):
        if tallies:
            say(f"\nBy {heading}", "bold")
        for name, tally in tallies.items():
            say(f"  {name}: {reporting.record(tally)}")


async def digest(
    days: Annotated[
        int | None,
        typer.Option(min=1, max=MOST_DAYS, help="How far back. Otherwise one period, or a week."),
    ] = None,
    services: Services = None,
    channel: ChannelName = None,
    as_json: Json = False,
) -> None:
    """Preview a digest of the period that ends now. Nothing is sent."""
    settings = load_settings()
    can_reflect = settings.groq_api_key or settings.hindsight_url
    async with open_bot(settings) if can_reflect else open_plain_bot(settings) as bot:
        where = await _channel(bot, channel)
        schedule = where.digest or DEFAULT_SCHEDULE
        now = bot.now()
        period = last_days(now, days) if days else preview_period(schedule.cadence, now)
        services = await _spelt(bot, where.scope, services or schedule.services)
        report = await digests.digest(bot, where.scope, period, services, BACKGROUND)
    if as_json:
        print_json(report.model_dump(mode="json"))
        return
    say(f"Digest, {reporting.dates(period, ZoneInfo(schedule.zone))}", "bold")
    if report.is_empty:
        say(reporting.NOTHING_HAPPENED)
    else:
        _print_digest(report)


def _print_digest(report: digests.Digest) -> None:
    say(reporting.totals(report))
    for topic in reporting.topics(report):
        say(f"\n{topic.heading}", "bold")
        for entry in topic.entries:
            ids = ", ".join(incident.id for incident in entry.incidents)
            say("- " + " · ".join(filter(None, [" ".join(entry.subject.split()), entry.note, ids])))
        if topic.more:
            say(f"  and {topic.more} more", "dim")
    if report.untaught.total:
        say(f"\n{count(report.untaught.total, 'episode')} not taught yet", "bold")
        for episode in report.untaught.shown:
            say(f"- {episode.title}")
    say(f"\nMy record: {reporting.record_against_last(report)}")
    if report.pattern:
        say(f"\nThe pattern. {reporting.SOURCES[report.pattern.source]}.", "bold")
        say(report.pattern.text)
    elif report.no_pattern:
        say(f"{reporting.NO_PATTERN} {report.no_pattern}", "dim")


async def _spelt(bot: Bot, scope: Scope, services: Iterable[str]) -> list[str]:
    known = await bot.services(scope)
    return [known.known(name) or name for name in services]


async def _channel(bot: Bot, name: str | None) -> Channel:
    if not name:
        return Channel(id="", private=False)
    async with bot.ledger.read() as tx:
        for channel in await tx.channels.all():
            if name.removeprefix("#") in (channel.id, channel.name):
                return channel
    raise Refused(f"No channel {name} is on record. Give its name or its id.")
