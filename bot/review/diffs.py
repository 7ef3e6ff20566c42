"""The moves in a hunk of a diff, whatever its language."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.actions.amounts import read_amounts
from bot.actions.vocabulary import Vocabulary
from bot.actions.words import EQUALS, Word, words
from bot.review.hunks import Hunk
from bot.review.moves import Move, Way, duration_moves, moves, way_between, with_amounts
from bot.review.prose import prose_moves

# A removed line and an added one are one line, edited, when they share this much of their words.
EDITED = 0.5

_COMMENT = re.compile(r"(?:^|\s)(?:#|//|--(?= )|<!--|/\*|;;|::(?= )|REM )(.*)")
_KEY = re.compile(
    r"\s*(?:- |<|export |[sS][eE][tT] )?"  # in a list, an XML tag, a shell or SQL
    r"""["']?([\w.$/\[\]-]+)["']?"""
    r"\s*(?::(?!=)|=|[\s>](?=\d))"
)
_OFF = frozenset(["false", "off", "no", "none", "null", "disabled", "disable", "never", "nil"])
_ON = frozenset(["true", "on", "yes", "enabled", "enable", "always"])
_NEGATING = frozenset(["disable", "disabled", "skip", "no", "ignore", "insecure", "without"])
_UNDOING = frozenset(["drop", "revoke", "unset", "no"])  # DROP INDEX, no ip routing
_UNBOUNDED = frozenset(["unlimited", "unbounded", "infinite", "infinity", "inf", "forever"])


@dataclass(frozen=True)
class Line:
    text: str
    row: tuple[Word, ...]
    key: tuple[Word, ...]  # of a setting: the words before its value
    section: tuple[Word, ...]  # the key that it is indented under

    @property
    def is_plain_setting(self) -> bool:
        """A key, with at most an equals sign and one word after it."""
        return bool(self.key) and len(self.row) - len(self.key) <= 2

    @property
    def stems(self) -> set[str]:
        return {word.stem for word in self.row if word.amount is None and word.text.isalnum()}


def diff_moves(hunk: Hunk, known: Vocabulary) -> list[Move]:
    found = moves(words(hunk.file or ""), Way.UNTOUCHED, hunk.file or "", known)
    removed: list[Line] = []
    added: list[Line] = []
    present: set[tuple[Word, ...]] = set()
    for mark, line, comment in _lines(hunk, known):
        if mark in ("+", "-"):
            (added if mark == "+" else removed).append(line)
        elif mark == " ":
            present.add(line.row)
            found += moves(line.row, Way.UNTOUCHED, line.text, known)
        # A comment tells what the code is about, but only the code says which way it goes.
        told = prose_moves(comment, known)
        explains = mark == "+" and all(word.amount is None for word in line.row)
        found += told if mark == "" else [_as_remark(move, explains) for move in told]
    for line in added:
        old = max(removed, key=lambda old: _sameness(old, line), default=None)
        if old and _sameness(old, line) >= EDITED:
            removed.remove(old)
            found += _edit(old, line, known)
        elif line.row not in present:  # one more copy of a line brings nothing new
            found += _whole(line, Way.ADDED, known)
    return found + [move for line in removed for move in _whole(line, Way.REMOVED, known)]


def _as_remark(move: Move, explains: bool) -> Move:
    """A comment on new logic says what that brings in, but it counts for less than the code."""
    if explains and move.way in (Way.INVOLVED, Way.ADDED):
        return replace(move, way=Way.INVOLVED, weight=move.weight / 2)
    return replace(move, way=Way.UNTOUCHED)


def _lines(hunk: Hunk, known: Vocabulary) -> Iterator[tuple[str, Line, str]]:
    """Each line's mark, code and comment. A line with no mark is a remark of the author's."""
    sections: list[tuple[int, tuple[Word, ...]]] = []
    for text in hunk.lines:
        if text[0] not in "+- \t":
            yield "", Line(text, (), (), ()), text
            continue
        comment = _COMMENT.search(text[1:])
        code = text[1 : comment.start() + 1] if comment else text[1:]
        indent = len(code) - len(code.lstrip())
        sections = [(depth, name) for depth, name in sections if depth < indent]
        key = tuple(known.spell_out(words(found[1]))) if (found := _KEY.match(code)) else ()
        row = tuple(known.spell_out(words(code)))
        section = sections[-1][1] if sections else ()
        line = Line(f"{text[0]} {code.strip()}".strip(), row, key, section)
        sections.append((indent, key or row[:3]))
        yield text[0].replace("\t", " "), line, comment[1] if comment else ""


def _sameness(old: Line, new: Line) -> float:
    if old.key and old.key == new.key:
        return 1 + (old.section == new.section)
    if old.is_plain_setting and new.is_plain_setting:
        return 0  # two keys are two settings, however alike they read
    return len(old.stems & new.stems) / max(len(old.stems), len(new.stems), 1)


def _whole(line: Line, way: Way, known: Vocabulary) -> list[Move]:
    if not line.row:
        return []
    is_off = _switch(line) is False or line.row[0].text in _UNDOING
    if is_off:
        way = Way.REMOVED if way is Way.ADDED else Way.ADDED
    return moves(line.row, way, line.text, known)


def _switch(line: Line) -> bool | None:
    """Whether a line turns its subject on. `verify: false` and `skip_verify: true` are off."""
    row = [word for word in line.row if word.text not in "(),"]
    is_setting = line.key and len(row) <= len(line.key) + 3
    if len(row) < 2 or not (is_setting or row[-2].stem == EQUALS):
        return None
    value = row[-1]
    is_off = value.text in _OFF or value.text in _UNBOUNDED or value.amount == 0
    if not is_off and value.text not in _ON:
        return None
    return is_off == any(word.text in _NEGATING for word in line.key or row[-4:-1])


def _edit(old: Line, new: Line, known: Vocabulary) -> Iterator[Move]:
    passage = f"{old.text[2:]} → {new.text[2:]}"
    subject = [*new.section, *new.key]
    was, now = _switch(old), _switch(new)
    is_turned_off = now is False and was is not False
    is_turned_on = now is True and was is False
    if is_turned_off or is_turned_on:
        switched = moves(subject, Way.REMOVED if is_turned_off else Way.ADDED, passage, known)
        yield from with_amounts(switched, read_amounts(old.row)[1], read_amounts(new.row)[1])
        return
    gone, come = _only_in(old, new), _only_in(new, old)
    yield from moves(gone, Way.REMOVED, passage, known)
    yield from moves(come, Way.ADDED, passage, known)
    amounts = list(_moved_amounts(old.row, new.row))
    for before, at, way in amounts:
        nearest = new.row[max(len(new.key), at - 4) : at]
        is_named = any((word.stem,) in known.kinds for word in new.key) or len(new.key) > 2
        moved = moves([*(new.key if is_named else subject), *nearest], way, passage, known)
        yield from with_amounts(moved, before, new.row[at])
        yield from duration_moves(new.row, way, passage)
    is_changed = bool(gone and come) and not amounts
    yield from moves(new.key, Way.CHANGED if is_changed else Way.UNTOUCHED, passage, known)
    yield from moves([word for word in new.row if word not in come], Way.UNTOUCHED, passage, known)


def _only_in(line: Line, other: Line) -> list[Word]:
    others = {word.name or word.stem for word in other.row}
    return [w for w in line.row if (w.name or w.stem) not in others and w.amount is None]


def _moved_amounts(old: Sequence[Word], new: Sequence[Word]) -> Iterator[tuple[Word, int, Way]]:
    before = [word for word in old if word.amount is not None]
    after = [at for at, word in enumerate(new) if word.amount is not None]
    for word, at in zip(before, after, strict=False):
        if way := way_between(word, new[at]):
            yield word, at, way
