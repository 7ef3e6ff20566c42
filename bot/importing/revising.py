"""Bringing a stored incident up to date with its file, and keeping what people did to it."""

from collections.abc import Sequence

from bot.actions import same_action, shares_action
from bot.narrative.prose import plain
from bot.text import overlap
from memory.records.incident import ActionItem, Attempt, Incident

# Share of words that a reworded attempt has in common with its earlier self. It is high, as a
# number given to another action would falsify old citations, and a new number costs nothing.
SAME_ATTEMPT = 0.7
# Characters from the start of a quote within which a document says how the step ended.
AFTERMATH = 1_000


def revise(stored: Incident, read: Incident, numbered: bool) -> Incident:
    unseen = tuple(edit for edit in stored.edits if edit not in read.edits)
    corrected = {name for edit in unseen for name in edit.fields} & set(Incident.model_fields)
    kept = {name: getattr(stored, name) for name in corrected}
    if read.digest == stored.digest and not numbered:  # only the place or the options changed
        given = {
            name: getattr(read, name) for name in ("source", "link", "started_at", "resolved_at")
        }
        return stored.model_copy(update={name: one for name, one in given.items() if one} | kept)
    attempts = _attempts(stored, read, numbered)
    items = _action_items(stored.action_items, read.action_items)
    # A list that a person changed stays theirs, and gains only what the document didn't say before.
    said = plain(stored.text) if kept else ""
    if "attempts" in kept:
        unheard = (one for one in attempts if one.number >= stored.free_number)
        kept["attempts"] += tuple(one for one in unheard if _is_new(one.quote, said))
    if "action_items" in kept:
        unlisted = (one for one in items if one not in stored.action_items)
        kept["action_items"] += tuple(one for one in unlisted if _is_new(one.text, said))
    changes = {
        "attempts": attempts,
        "action_items": items,
        "edits": read.edits + unseen,
        "link": read.link or stored.link,
        "generalisation": read.generalisation or stored.generalisation,
    }
    revised = read.model_copy(update=changes | kept)
    last_is_gone = revised.free_number < stored.free_number
    floor = stored.free_number if last_is_gone else max(stored.next_attempt, read.next_attempt)
    return revised.model_copy(update={"next_attempt": floor})


def _is_new(passage: str | None, said: str) -> bool:
    return bool(passage and said and plain(passage) not in said)


def _attempts(stored: Incident, read: Incident, numbered: bool) -> tuple[Attempt, ...]:
    earlier = _earlier_selves(stored.attempts, read.attempts)
    attempts = {
        old.number: old
        for old in stored.attempts
        if old.recorded_by or (not numbered and _is_untouched(old, stored.text, read.text))
    }
    taken = {old.number for old in stored.attempts}
    free = max(stored.free_number, read.free_number if numbered else 0)
    for index, new in enumerate(read.attempts):
        if old := earlier.get(index):
            if old.number not in attempts or (
                old.recorded_by and old.recorded_by == new.recorded_by
            ):
                kept = {"number": old.number, "outdated": old.outdated or new.outdated}
                attempts[old.number] = new.model_copy(update=kept)
        elif numbered and new.number not in taken:
            attempts[new.number] = new
        elif numbered or not any(
            tells_the_same(new, old) for old in attempts.values() if old.quote
        ):
            attempts[free] = new.model_copy(update={"number": free})
            free += 1
    return tuple(attempts[number] for number in sorted(attempts))


def tells_the_same(one: Attempt, other: Attempt) -> bool:
    """Whether two readings of a document are of one try."""
    shorter, longer = sorted((one.quote or "", other.quote or ""), key=len)
    if shorter and shorter in longer:
        return shares_action(one.action, other.action) or overlap(one.action, other.action) > 0.5
    return one.outcome is other.outcome and same_action(one.action, other.action)


def _is_untouched(attempt: Attempt, before: str, after: str) -> bool:
    """An edit elsewhere in the document leaves an attempt as it is, whoever read it."""
    if not attempt.quote or attempt.quote not in before or attempt.quote not in after:
        return False
    was, now = (text[text.index(attempt.quote) :][:AFTERMATH] for text in (before, after))
    return was == now


def _earlier_selves(stored: Sequence[Attempt], read: Sequence[Attempt]) -> dict[int, Attempt]:
    """The stored attempt for each position in `read` that has one. The likest pair up first."""
    pairs = [
        (likeness, old_index, new_index)
        for old_index, old in enumerate(stored)
        for new_index, new in enumerate(read)
        if max(likeness := _likeness(old, new)) >= SAME_ATTEMPT
    ]
    unpaired = dict(enumerate(stored))
    earlier: dict[int, Attempt] = {}
    for _, old_index, new_index in sorted(pairs, key=lambda pair: -sum(pair[0])):
        if new_index not in earlier and old_index in unpaired:
            earlier[new_index] = unpaired.pop(old_index)
    return earlier


def _likeness(old: Attempt, new: Attempt) -> tuple[float, float]:
    return overlap(old.action, new.action), overlap(old.quote or "", new.quote or "")


def _action_items(
    stored: Sequence[ActionItem], read: Sequence[ActionItem]
) -> tuple[ActionItem, ...]:
    ticked = {item.text for item in stored if item.done}
    return tuple(ActionItem(text=item.text, done=item.done or item.text in ticked) for item in read)
