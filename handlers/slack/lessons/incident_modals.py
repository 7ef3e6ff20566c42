"""An incident with the buttons that correct it, and the confirmations that they lead to."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from bot.incidents.correcting import as_public, has_substance
from bot.incidents.duplicates import Pair
from bot.incidents.merging import combined
from handlers import phrases
from handlers.slack.blocks import Block, actions, button, context, divider, modal, section
from handlers.slack.ids import Action, Modal
from handlers.slack.lessons.incident import attempt_block, incident_blocks
from handlers.slack.markup import clock, link, person, readers, text
from handlers.slack.paging import Sheet
from memory.records.audience import WORKSPACE
from memory.records.incident import Attempt, Incident

ATTEMPTS_SHOWN = 20  # at three blocks each, of a modal's 100
EDITS_SHOWN = 5
DUPLICATES_SHOWN = 3


def named(incident: Incident) -> str:
    return f"*{link(incident.link, incident.id, 60)}: {text(incident.title, 150)}*"


def incident_modal(
    incident: Incident, duplicates: Sequence[Pair] = (), sheet: int = 0, notice: str = ""
) -> Block:
    attempts = Sheet(incident.attempts, sheet, ATTEMPTS_SHOWN)
    rows = [block for attempt in attempts.items for block in _attempt(incident, attempt)]
    rows += attempts.controls(Action.SHOW_INCIDENT, incident.id)
    blocks = [context(f":white_check_mark: {notice}")] if notice else []
    if incident.draft:
        blocks.append(context(":memo: *Draft* from Slack history. No card uses it yet."))
    blocks += incident_blocks(incident, rows)
    blocks += [divider(), _buttons(incident)]
    blocks += [_offer(incident, pair) for pair in duplicates[:DUPLICATES_SHOWN]]
    return modal(incident.id, [*blocks, context("\n".join(_provenance(incident)))])


def _attempt(incident: Incident, attempt: Attempt) -> Iterator[Block]:
    ref = incident.ref(attempt)
    if attempt.outdated:
        mark = button("Use again", Action.RESTORE_ATTEMPT, ref)
    else:
        mark = button("Mark outdated", Action.OUTDATE_ATTEMPT, ref)
    if incident.draft:
        yield attempt_block(attempt)
    elif attempt.quote and not attempt.recorded_by:
        yield attempt_block(attempt)
        yield actions(button("Confirm", Action.CONFIRM_ATTEMPT, ref), mark)
    else:
        yield attempt_block(attempt) | {"accessory": mark}
    people = {"tried by": attempt.tried_by, "recorded by": attempt.recorded_by}
    if credits := [f"{deed} {person(who)}" for deed, who in people.items() if who]:
        yield context(text(ref), *credits)


def _buttons(incident: Incident) -> Block:
    if incident.draft:
        return actions(*draft_buttons(incident, 0, confirmable=True))
    is_private = incident.audience != WORKSPACE
    return actions(
        button("Edit", Action.EDIT_INCIDENT, incident.id),
        button("Publish…", Action.PUBLISH_INCIDENT, incident.id) if is_private else None,
        button("Forget…", Action.FORGET_INCIDENT, incident.id, "danger"),
    )


def draft_buttons(draft: Incident, sheet: int, confirmable: bool) -> Iterator[Block]:
    place = f"{sheet} {draft.id}"
    if confirmable and has_substance(draft):
        yield button("Confirm", Action.CONFIRM_DRAFT, place, "primary")
    yield button("Review", Action.EDIT_INCIDENT, draft.id)
    yield button("Discard", Action.DISCARD_DRAFT, place, "danger")


def _offer(incident: Incident, pair: Pair) -> Block:
    twin = pair.other if pair.kept.id == incident.id else pair.kept
    return section(
        f"Recorded twice? {named(twin)} has {pair.reason}.", accessory=compare_button(pair)
    )


def compare_button(pair: Pair) -> Block:
    return button("Compare", Action.PREVIEW_MERGE, _ids(pair.kept, pair.other))


def _ids(kept: Incident, other: Incident) -> str:
    return f"{kept.id}\n{other.id}"


def _provenance(incident: Incident) -> Iterator[str]:
    if incident.audience == WORKSPACE:
        yield ":eyes: Everyone in this workspace sees it."
    else:
        yield f":lock: Only {readers(incident.audience)} can see it."
    if incident.source:
        yield f"Imported from {text(PurePath(incident.source).name, 120)}"
    edits = phrases.history(incident)
    if len(edits) > EDITS_SHOWN:
        yield f"{phrases.count(len(edits) - EDITS_SHOWN, 'earlier change')}, then:"
    for edit, deed in edits[-EDITS_SHOWN:]:
        yield f"{clock(edit.at)} {person(edit.by)} {text(deed, 200)}"


def publish_modal(incident: Incident) -> Block:
    whole = ", with the whole document that it was read from" if incident.text else ""
    lead = section(
        f"It is saved, and private. *Publish* shows everyone in the workspace this{whole}:"
    )
    blocks = [lead, divider(), *incident_blocks(as_public(incident))]
    previewed = f"{len(incident.edits)} {incident.id}"
    return modal("Publish lesson", blocks, submit="Publish", id=Modal.PUBLISH, metadata=previewed)


def forget_modal(incident: Incident) -> Block:
    attempts = phrases.count(len(incident.attempts), "attempt")
    blocks = [
        section(named(incident)),
        section(
            f"This erases the incident and its {attempts}, and takes it off every card."
            " No import or backfill brings it back, and *it can't be undone*."
        ),
        context("To retire a fix and keep the incident, mark that attempt outdated instead."),
    ]
    return modal("Forget incident", blocks, submit="Forget", id=Modal.FORGET, metadata=incident.id)


def merge_modal(kept: Incident, other: Incident) -> Block:
    merged, ids = combined(kept, other), _ids(kept, other)
    blocks = [
        section("Are these one outage?", *(f"• {_dated(each)}" for each in (kept, other))),
        actions(button("No, keep both", Action.KEEP_APART, ids)),
        context("*Merge* leaves one incident, with all that both say. It can't be undone."),
        divider(),
        *incident_blocks(merged),
    ]
    return modal("Merge incidents", blocks, submit="Merge", id=Modal.MERGE, metadata=ids)


def _dated(incident: Incident) -> str:
    when = f" · {clock(incident.started_at)}" if incident.started_at else ""
    return named(incident) + when + (" · draft" if incident.draft else "")
