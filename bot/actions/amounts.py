"""The amounts in a step, and the direction that they show."""

from collections.abc import Sequence

from bot.actions.vocabulary import LOWER, RAISE
from bot.actions.words import Word, text_at

KILO, MEGA = 1e3, 1e6
FEWEST_MILLICORES = 100  # beside a bare number, 500m is half a core, but 45m is minutes


def read_amounts(row: Sequence[Word]) -> tuple[Word | None, Word | None]:
    """The amount before the step, and after it."""
    before = after = None
    for at, word in enumerate(row):
        if word.amount is None:
            continue
        leading = [word.text for word in row[max(0, at - 2) : at]]
        is_present = bool(after) and text_at(row, at + 1) in ("today", "currently")
        is_former = "from" in leading or "instead" in leading or leading[-1:] == ["was"]
        if is_present or is_former or _leads_to_another(row, at):
            before = before or word
        elif "by" not in leading and (after is None or leading[-1:] == ["to"]):
            after = word
    return before, after


def _leads_to_another(row: Sequence[Word], at: int) -> bool:
    return at + 2 < len(row) and row[at + 1].text == "to" and row[at + 2].amount is not None


def direction_of(before: Word | None, after: Word | None) -> str | None:
    if before is None or after is None:
        return None
    old, new = _size(before, after), _size(after, before)
    return None if old == new else RAISE if new > old else LOWER


def _size(word: Word, other: Word) -> float:
    """A bare number has the other's unit, and what "m" means depends on the other too."""
    amount = word.amount or 0
    if word.text.endswith("k"):
        return amount * KILO
    if not word.text.endswith("m"):
        return amount * word.unit if word.unit and other.unit else amount
    if not other.unit:
        return amount / 1000 if amount >= FEWEST_MILLICORES else amount
    return amount * (MEGA if other.unit >= MEGA else word.unit or 1)
