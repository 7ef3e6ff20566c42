"""digest, digest set and digest off."""

import asyncio
import calendar
import re
from datetime import time
from difflib import get_close_matches
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from bot.reports import scheduling
from bot.reports.digest import digest
from bot.reports.history import last_days
from handlers.slack.blocks import Page, context, section
from handlers.slack.commands.arguments import days_in, with_services
from handlers.slack.commands.command import Command, Request
from handlers.slack.markup import clock, text
from handlers.slack.notices import line
from handlers.slack.reports.digest import digest_page
from memory.errors import Refused
from memory.records.reading import Urgency
from memory.records.schedule import Cadence, Schedule

EXAMPLE = "digest set weekly monday 09:00 Europe/Berlin"
CADENCES = {cadence.value: cadence for cadence in Cadence}
WEEKDAYS = {
    spelling.lower(): number
    for names in (calendar.day_name, calendar.day_abbr)
    for number, spelling in enumerate(names)
}
TIME = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])")
FILLERS = ("on", "at", "in")


async def preview(request: Request, words: str) -> Page:
    bot, schedule = request.bot, request.channel.digest or scheduling.DEFAULT_SCHEDULE
    said, services = await with_services(request, words)
    if days := days_in(said):
        period = last_days(bot.now(), days)
    elif cadence := CADENCES.get(" ".join(said).lower() or schedule.cadence):
        period = scheduling.preview_period(cadence, bot.now())
    else:
        raise Refused(
            f"To preview, type `{request.spell('digest 30')}`."
            f" To schedule, `{request.spell(EXAMPLE)}`."
        )
    report = await digest(bot, request.scope, period, services or schedule.services, Urgency.LOW)
    page = digest_page(report, "Digest", ZoneInfo(schedule.zone), request.asker.workspace.slack.me)
    if request.channel.digest:
        standing = f"This channel gets one {_described(request, schedule)}"
    else:
        standing = f"This channel gets none yet: {request.quote(EXAMPLE)}"
    return Page(page.text, [*page.blocks, context(f"A preview. {standing}")])


async def set_digest(request: Request, words: str) -> Page:
    asker = request.asker
    asker.require_keeper("set a digest")
    said, services = await with_services(request, words)
    zones = await asyncio.to_thread(_zones)
    settings = dict(_setting(word.lower(), zones) for word in said if word.lower() not in FILLERS)
    cadence = settings.get("cadence")
    if not cadence or ("weekday" in settings and cadence is not Cadence.WEEKLY):
        raise Refused(
            "Say daily, weekly or monthly. Only a weekly digest takes a day."
            f" For example: `{request.spell(EXAMPLE)}`."
        )
    if "zone" not in settings:
        settings["zone"] = zones.get((await asker.workspace.zone_of(asker.user)).lower(), "UTC")
    wanted = Schedule.model_validate(settings | {"services": services})
    schedule = await scheduling.set_schedule(request.bot, request.channel.id, wanted, asker.user)
    done = f":calendar: This channel gets a digest {_described(request, schedule)}"
    notes = ["An empty period is skipped", f"{request.quote('digest')} previews it"]
    on_record = await request.bot.memory.services(request.scope)
    if unknown := [name for name in services if name not in on_record]:
        notes.insert(0, f":warning: No incident names {text(', '.join(unknown))} yet")
    return Page(done, [section(done), context(*notes)])


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _setting(word: str, zones: dict[str, str]) -> tuple[str, object]:
    if word in CADENCES:
        return "cadence", CADENCES[word]
    if word in WEEKDAYS:
        return "weekday", WEEKDAYS[word]
    if found := TIME.fullmatch(word):
        return "at", time(int(found[1]), int(found[2]))
    if word in zones:
        return "zone", zones[word]
    word = word[:40]
    near = [name for name in zones if name.endswith(f"/{word}")] or get_close_matches(word, zones)
    hint = (
        f"Did you mean {zones[near[0]]}?"
        if near
        else "Write a time as 09:00, and services after “for”."
    )
    raise Refused(f"“{word}” is no day, time or time zone that I know. {hint}")


def _described(request: Request, schedule: Schedule) -> str:
    days = {
        Cadence.DAILY: "every day",
        Cadence.WEEKLY: f"every {calendar.day_name[schedule.weekday]}",
        Cadence.MONTHLY: "on the first of each month",
    }
    services = f", for {text(', '.join(schedule.services))}" if schedule.services else ""
    when = f"{days[schedule.cadence]} at {schedule.at:%H:%M} {text(schedule.zone)}{services}"
    return f"{when}. The next is due {clock(scheduling.next_due(schedule, request.bot.now()))}."


async def turn_off(request: Request, _: str) -> Page:
    request.asker.require_keeper("turn a digest off")
    await scheduling.clear_schedule(request.bot, request.channel.id, request.asker.user)
    return line("This channel gets no more digests.")


DIGEST = (
    Command(
        "digest", "[DAYS] [for SERVICE]", "Preview a digest.", preview, shareable=True, costly=True
    ),
    Command(
        "digest set",
        "daily|weekly|monthly [DAY] [HH:MM] [ZONE] [for SERVICE]",
        "Send one here regularly.",
        set_digest,
    ),
    Command("digest off", "", "Stop that.", turn_off, needs_memory=False),
)
