"""Deciding which stored record, if any, an entry of a file is."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bot.importing.contents import Entry
from bot.importing.files import TABLES
from bot.importing.revising import revise
from bot.importing.summary import Result, Status
from bot.text import overlap
from memory.library import Library
from memory.records.audience import WORKSPACE
from memory.records.incident import Incident
from memory.records.record import Forgotten, Record, Runbook, key_of, record_key

# Share of words that an incident keeps when its heading is edited.
SAME_TEXT = 0.85
# More entries than this vanish from a file when it is replaced, not when headings are edited.
MOST_RENAMED = 20
ROW_SOURCE = re.compile(rf"(?:{'|'.join(map(re.escape, TABLES))})#(.+)", re.I)


class Catalogue:
    """The ledger's records and this import's, by every name that an entry may know one by."""

    def __init__(self) -> None:
        self._revision = 0
        self._records: dict[str, Record] = {}
        self._ids: dict[str, str] = {}  # by each of `_names`
        self._namesakes: Counter[str] = Counter()

    def follow(self, library: Library) -> None:
        for change in library.since(self._revision):
            if change.record:
                self._add(change.record)
            else:
                self._records.pop(change.key, None)
        self._revision = library.revision

    def stands(self, result: Result) -> bool:
        """Whether an earlier import's result is still true."""
        stored = self._records.get(f"{result.type}:{result.id}")
        if result.status is Status.SKIPPED:
            return record_key(Forgotten, result.id) in self._records
        return stored is not None and stored.audience == result.audience

    def renamed(self, entry: Entry, vacated: list[str]) -> str | None:
        """Takes from `vacated`, the ids that the file no longer names, the one this entry was."""
        text = getattr(entry.record, "text", "")
        for id in vacated[:MOST_RENAMED] if text else []:
            if overlap(getattr(self._holder(entry.record, id), "text", ""), text) >= SAME_TEXT:
                vacated.remove(id)
                return id
        return None

    def place(self, entry: Entry, known_as: str | None) -> tuple[Result, Record | None]:
        """What becomes of an entry, and the record to write for it.

        `known_as` is the id that the last import of the same file gave it.
        """
        read = entry.record
        stored = self._stored_self(entry, known_as)
        if isinstance(read, Forgotten) and isinstance(stored, Incident):
            return _result(read, Status.SKIPPED, "It is remembered here, and stays."), None
        if isinstance(stored, Forgotten) and isinstance(read, Incident):
            fate = f"merged into {stored.merged_into}" if stored.merged_into else "forgotten"
            return _result(read, Status.SKIPPED, f"It was {fate}.", id=stored.id), None
        if stored is None:
            record = read.model_copy(update={"id": self._free_id(read)})
            self._add(record)
            note = f"Renamed, as another record is {read.id}." if record.id != read.id else None
            return _result(record, Status.ADDED, note), record
        if _is_copy(stored, read):
            return _result(stored, Status.SKIPPED, "It is already here, from another file."), None
        record = _updated(stored, entry)
        if record == stored:
            return _result(record, Status.UNCHANGED), None
        self._add(record)
        return _result(record, Status.UPDATED), record

    def _stored_self(self, entry: Entry, known_as: str | None) -> Record | None:
        read = entry.record
        stored = self._holder(read, known_as) if known_as else None
        if stored and not _is_copy(stored, read):  # a copy that is edited becomes its own incident
            return stored
        namesake = self._holder(read, read.id)
        if namesake and _is_same(namesake, entry):
            return namesake
        if entry.exported:
            return None
        ids = (self._ids[name] for name in _names(read) if name in self._ids)
        holders = (self._holder(read, id) for id in ids)
        return next((one for one in holders if one and set(_names(one)) & set(_names(read))), None)

    def _holder(self, like: Record, id: str) -> Record | None:
        """A forgotten incident still holds its id."""
        kinds = (Incident, Forgotten) if isinstance(like, Incident | Forgotten) else (type(like),)
        keys = (record_key(kind, id) for kind in kinds)
        return next((self._records[key] for key in keys if key in self._records), None)

    def _free_id(self, record: Record) -> str:
        id = record.id
        while self._holder(record, id):
            self._namesakes[record.id] += 1
            id = f"{record.id}-{self._namesakes[record.id] + 1}"
        return id

    def _add(self, record: Record) -> None:
        self._records[key_of(record)] = record
        self._ids.update(dict.fromkeys(_names(record), record.id))


def _names(record: Record) -> Iterator[str]:
    if isinstance(record, Incident | Forgotten | Runbook) and record.source:
        yield f"source:{record.source}"
    if isinstance(record, Incident | Forgotten) and record.digest:
        yield f"digest:{record.digest}"
    if isinstance(record, Incident) and (row := _row_id(record)):
        yield f"row:{row} titled {record.title}"
        if record.started_at:
            yield f"row:{row} started {record.started_at.timestamp()}"


def _row_id(record: Record) -> str | None:
    """The id that a tracker gave it, which is the same in every export."""
    row = ROW_SOURCE.search(_source(record))
    return row[1] if row and record.id.startswith(row[1]) else None


def _is_same_row(stored: Record, read: Record) -> bool:
    return _row_id(read) is not None and _row_id(read) == _row_id(stored)


def _is_same(stored: Record, entry: Entry) -> bool:
    """Whether a record with the entry's id is that entry, and not another source's namesake."""
    read = entry.record
    if _file_moved(stored, read) or set(_names(stored)) & set(_names(read)):
        return True
    if isinstance(stored, Forgotten) or isinstance(read, Forgotten):
        return _is_same_row(stored, read) or not (_source(stored) and _source(read))
    if isinstance(stored, Incident) and isinstance(read, Incident):
        was_taught = entry.exported and not stored.digest and not read.digest
        return was_taught and (stored.started_at, stored.link) == (read.started_at, read.link)
    return stored == read.model_copy(update={"audience": stored.audience})


def _source(record: Record) -> str:
    return getattr(record, "source", None) or ""


def _file_of(source: str) -> Path | None:
    """A source is a path, or a path and a heading; either may hold a # of its own."""
    ends = [index for index, character in enumerate(source) if character == "#"] + [len(source)]
    paths = (source[:end] for end in ends)
    return next(map(Path, filter(os.path.isfile, paths)), None)  # Path.is_file can raise


def _file_moved(stored: Record, read: Record) -> bool:
    old, new = _source(stored), _source(read)
    return bool(old) and Path(old).name == Path(new).name and not _file_of(old)


def _is_copy(stored: Record, read: Record) -> bool:
    """Whether another file is the record's home. A changed row belongs to the later export."""
    old, new = _file_of(_source(stored)), _file_of(_source(read))
    if not old or old == new:
        return False
    has_changed = getattr(stored, "digest", None) != getattr(read, "digest", None)
    if new and has_changed and _is_same_row(stored, read):
        return new.stat().st_mtime < old.stat().st_mtime
    return True


def _updated(stored: Record, entry: Entry) -> Record:
    read = entry.record
    # Leaving out --audience on a later run must not publish a private record.
    audience = stored.audience if read.audience == WORKSPACE else read.audience
    if isinstance(stored, Incident) and isinstance(read, Incident):
        read = revise(stored, read, numbered=entry.exported)
    elif isinstance(stored, Runbook) and isinstance(read, Runbook):
        read = read.model_copy(update={"link": read.link or stored.link})
    return read.model_copy(update={"id": stored.id, "audience": audience})


def _result(
    record: Record, status: Status, note: str | None = None, id: str | None = None
) -> Result:
    return Result(
        type=record.type, id=id or record.id, audience=record.audience, status=status, note=note
    )
