"""The playbooks, for `playbook` and Home."""

from collections.abc import Callable
from typing import Any

from bot.reports.playbooks import Backfire, OpenItem, Playbooks, mark_of
from bot.reports.recurrence import name_of
from bot.triage import cite as citation
from handlers import phrases
from handlers.phrases import times
from handlers.slack.advice import MARKS
from handlers.slack.blocks import Block, button, section
from handlers.slack.ids import Action
from handlers.slack.markup import person, text, titled
from handlers.slack.paging import Sheet
from memory.records.audience import WORKSPACE
from memory.records.incident import ActionItem, Incident
from memory.records.record import Rule
from memory.reflection import Playbook

TITLES = {
    Playbook.RECURRING: "Recurring failures",
    Playbook.BACKFIRED: "Fixes that backfired",
    Playbook.ACTION_ITEMS: "Open action items",
    Playbook.RULES: "On-call rules",
}
SHOWN_OF_A_FAMILY = 3
MODEL_CHARS = 1000


def label(books: Playbooks, playbook: Playbook) -> str:
    return f"{TITLES[playbook]} ({len(books.entries(playbook)):,})"


def entry_blocks(playbook: Playbook, sheet: Sheet[Any], place: str) -> list[Block]:
    """`place` comes back when an item is ticked off, so that the same list can be drawn again."""
    show: dict[Playbook, Callable[[Any], Block]] = {
        Playbook.RECURRING: _family,
        Playbook.BACKFIRED: _backfire,
        Playbook.ACTION_ITEMS: lambda entry: _open_item(entry, f"{sheet.number} {place}"),
        Playbook.RULES: rule_block,
    }
    return list(map(show[playbook], sheet.items)) or [section("_Nothing is on record._")]


def incident_line(incident: Incident, limit: int = 80) -> str:
    private = "" if incident.audience == WORKSPACE else " :lock:"
    return titled(citation(incident), limit) + private


def _family(family: list[Incident]) -> Block:
    services = ", ".join(dict.fromkeys(each.service for each in family if each.service))
    facts = [f":repeat: *{text(name_of(family), 80)}*", text(services, 80), times(len(family))]
    heading = " · ".join(filter(None, facts))
    newest = family[: -SHOWN_OF_A_FAMILY - 1 : -1]
    earlier = len(family) - len(newest)
    rest = f"_and {earlier:,} earlier_" if earlier else None
    return section(heading, *(f"• {incident_line(incident)}" for incident in newest), rest)


def _backfire(backfire: Backfire) -> Block:
    incident, attempt = backfire
    why = f": {text(attempt.why, 160)}" if attempt.why else ""
    return section(
        f"{MARKS[attempt.outcome]} *{text(attempt.action, 160)}*",
        f"{phrases.OUTCOMES[attempt.outcome]}{why}",
        incident_line(incident),
    )


def _open_item(entry: OpenItem, place: str) -> Block:
    incident, item, recurrences = entry
    return section(
        f"*{text(item.text, 250)}*",
        incident_line(incident),
        f"_Its alert or its cause has come back {times(recurrences)}._" if recurrences else None,
        accessory=_tick_button("Done", incident.id, item, place),
    )


def _tick_button(label: str, id: str, item: ActionItem, place: str) -> Block:
    action = Action.UNTICK if item.done else Action.TICK
    return button(label, action, f"{place}\n{mark_of(item)}\n{id}")


def ticked_block(id: str, item: ActionItem, place: str) -> Block:
    said = ":white_check_mark: Ticked off" if item.done else "Open again"
    undo = _tick_button("Undo", id, item, place) if item.done else None
    return section(f"{said}: {text(item.text, 150)}", accessory=undo)


def rule_block(rule: Rule) -> Block:
    facts = [
        person(rule.by) if rule.by else None,
        phrases.day(rule.at) if rule.at else None,
        None if rule.audience == WORKSPACE else ":lock: here only",
    ]
    return section(" · ".join(filter(None, [rule_words(rule), *facts])))


def rule_words(rule: Rule) -> str:
    return f"*{text(rule.id, 60)}* {text(rule.text)}"
