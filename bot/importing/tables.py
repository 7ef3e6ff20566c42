"""CSV, JSON and JSON Lines: the native format, and what trackers and spreadsheets export."""

import csv
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from bot.importing.contents import Contents, Entry, Options, digest_of
from bot.importing.documents import LONGEST_TITLE, readable_id
from bot.importing.files import MAX_TEXT_MB, MEGABYTE, File, Skipped
from bot.importing.names import Role, field_of, fields_in, role_of
from bot.importing.native import is_native, native_entry, unknown_fields
from bot.importing.outline import Section, outline
from bot.importing.postmortem import PLACEHOLDER, narrative_fields
from bot.importing.service import service_in
from bot.narrative.dates import MOMENT, parse_date
from bot.text import shorten
from memory.errors import Refused
from memory.masking import Masker
from memory.records.incident import Incident

# Reports put a title and a few lines about the export above the header.
LINES_ABOVE_HEADER = 10
CSV = {".csv", ".tsv"}
LONGEST_ID = 120
# A column with an unknown name is read as a description if it has this many words.
WORDS_OF_PROSE = 8
DELIMITERS = ",;\t|"
# Where an API's nested object, such as a service, keeps its name.
NAME_KEYS = ("name", "summary", "display_value", "value", "text", "body")
# Jira's CSV puts a time and an account before each comment.
COMMENT_AUTHOR = re.compile(rf"^({MOMENT.pattern});[^;\n]{{1,128}};", re.I)

Rows = Iterator[tuple[str, Any]]  # where each is, and its value or the Refused that stands for it


def read_table(file: File, text: str, options: Options, masker: Masker) -> Contents:
    contents = Contents()
    ignored: set[str] = set()
    untitled: list[str] = []
    for place, row in _csv_rows(text) if file.suffix in CSV else _json_rows(text):
        try:
            entry = _read_row(row, file, options, masker)
        except Refused as refusal:
            contents.errors.append(f"{place}: {refusal}")
            continue
        if entry:
            contents.entries.append(entry)
            ignored |= unknown_fields(row) if _is_native(row, file) else set()
        else:
            untitled.append(place)
    if untitled:
        places = shorten(", ".join(untitled), LONGEST_TITLE)
        contents.notes.append(f"No title, description or cause, so no incident: {places}")
    if ignored:
        contents.notes.append(f"Fields that were not imported: {', '.join(sorted(ignored))}.")
    if contents == Contents():
        raise Skipped("It has no rows.")
    return contents


def _is_native(row: dict[str, Any], file: File) -> bool:
    return file.suffix not in CSV and is_native(row)


def _read_row(row: Any, file: File, options: Options, masker: Masker) -> Entry | None:
    if not isinstance(row, dict):
        raise row if isinstance(row, Refused) else Refused("It is not a JSON object.")
    data = json.dumps(row, ensure_ascii=False).encode(errors="replace")  # JSON allows half an emoji
    # An exported document is there twice over: whole, and in its fields.
    if len(data) > 2 * MAX_TEXT_MB * MEGABYTE:
        raise Refused(f"It is larger than {2 * MAX_TEXT_MB} MB. Shorten it.")
    row = json.loads(data)
    if _is_native(row, file):
        entry: Entry | None = native_entry(row)
    else:
        # Before, while a nested value still has its name; and after, once pieces are joined.
        entry = _entry(masker.data(_cells(masker.data(row))), file, options)
    if entry and not 0 < len(entry.record.id.strip()) <= LONGEST_ID:
        raise Refused(f"Give it an id of 1 to {LONGEST_ID} characters.")
    return entry


def _json_rows(text: str) -> Rows:
    whole = _json(text)
    lines = text.split("\n")
    if not isinstance(whole, Refused):
        yield from ((f"Item {n}", item) for n, item in enumerate(_items(whole), 1))
    elif text.lstrip().startswith(("[", "{\n")):
        raise whole
    else:
        yield from ((f"Line {n}", _json(line)) for n, line in enumerate(lines, 1) if line.strip())


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        return Refused(f"It is not valid JSON: {error}.")


def _items(whole: Any) -> list[Any]:
    """An API wraps its list in an object, as in {"incidents": [...], "total": 2}."""
    if isinstance(whole, list):
        return whole
    if isinstance(whole, dict) and not {"id", "title"} & set(map(field_of, whole)):
        lists = [value for value in whole.values() if isinstance(value, list)]
        return max(lists, key=len, default=[whole])
    return [whole]


def _csv_rows(text: str) -> Rows:
    csv.field_size_limit(MAX_TEXT_MB * MEGABYTE)
    lines = io.StringIO(text).readlines()
    start, delimiter = _find_header(lines[:LINES_ABOVE_HEADER])
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        header = [name.strip() for name in next(reader)]
        for cells in reader:
            place = f"Line {start + reader.line_num}"
            if any(cell.strip() for cell in cells[len(header) :]):
                yield place, Refused(f"It has more cells than the header. Quote any {delimiter!r}.")
            elif any(map(str.strip, cells)) and [cell.strip() for cell in cells] != header:
                row: dict[str, list[str]] = {}
                for name, cell in zip(header, cells, strict=False):
                    row.setdefault(name, []).append(cell)  # Jira repeats a column for each value
                yield place, row
    except csv.Error as error:
        yield f"Line {start + reader.line_num}", Refused(f"Its quotes don't pair up: {error}.")


def _find_header(lines: list[str]) -> tuple[int, str]:
    """The line and the delimiter that give the most names of an incident's parts."""
    known = {
        (index, delimiter): sum(
            bool(field_of(name) or role_of(name, exactly=True)) for name in line.split(delimiter)
        )
        for index, line in enumerate(lines)
        for delimiter in DELIMITERS
    }
    best = max(known, key=known.__getitem__)
    if known[best] < 2:
        raise Skipped("No header names an incident's columns, such as title and root cause.")
    return best


def _cells(row: dict[str, Any]) -> dict[str, str]:
    for wrapper in ("fields", "attributes"):  # Jira's, and JSON:API's
        if isinstance(row.get(wrapper), dict):
            row = {name: value for name, value in row.items() if name != wrapper} | row[wrapper]
    cells = {name: _text(value).strip() for name, value in row.items()}
    return {name: cell for name, cell in cells.items() if cell}


def _text(value: Any) -> str:
    if isinstance(value, list):
        items = [text for item in value if (text := _text(item).strip())]
        return "\n".join(f"- {item}" for item in items) if len(items) > 1 else "".join(items)
    if isinstance(value, dict):
        return _object_text(value)
    return "" if value is None else COMMENT_AUTHOR.sub(r"\1 ", str(value))


def _object_text(value: dict[str, Any]) -> str:
    if "type" in value and isinstance(value.get("content"), list):  # Atlassian's rich text
        joint = "" if value["type"] in ("paragraph", "heading") else "\n\n"
        return joint.join(map(_text, value["content"]))
    if value.get("type") == "hardBreak":
        return "\n"
    if name := next((value[key] for key in NAME_KEYS if value.get(key)), None):
        return _text(name)
    is_a_page = "total" in value and any(isinstance(one, list) for one in value.values())
    return _text(_items(value) if is_a_page else list(value.values()))


def _entry(cells: dict[str, str], file: File, options: Options) -> Entry | None:
    fields = fields_in({name: one for name, one in cells.items() if not PLACEHOLDER.fullmatch(one)})
    title = fields.get("title") or _gist(cells) or fields.get("alert")
    if not title:
        return None
    title = shorten(" ".join(title.split()), LONGEST_TITLE)
    started_at, resolved_at = (
        parse_date(fields[name], options.date_order) if name in fields else None
        for name in ("started_at", "resolved_at")
    )
    name = fields.get("id") or (f"{title} ({started_at.date()})" if started_at else title)
    text = "\n\n".join(f"## {column}\n\n{cell}" for column, cell in cells.items())
    narrative = narrative_fields(text, list(filter(_is_narrative, outline(text))))
    labelled = fields.get("service", "").removeprefix("- ").replace("\n- ", ", ")
    incident = Incident(
        id=fields.get("id") or readable_id(title, started_at),
        title=title,
        service=labelled or service_in(title, narrative["symptoms"], options.services),
        environment=fields.get("environment"),
        severity=fields.get("severity"),
        started_at=started_at,
        resolved_at=resolved_at,
        alert=fields.get("alert", ""),
        runbook=fields.get("runbook"),
        link=fields.get("link") or options.link_to(file),
        source=f"{file.shown}#{name}",
        digest=digest_of(text),
        text=text,
        **narrative,
    )
    return Entry(incident, name)


def _gist(cells: dict[str, str]) -> str | None:
    """The cell that makes the best title. Jira's short summary beats its long description."""
    for role in (Role.SUMMARY, Role.SYMPTOMS, Role.CAUSE):
        if told := [cell for name, cell in cells.items() if role_of(name) is role]:
            return min(told, key=len)
    return None


def _is_narrative(section: Section) -> bool:
    words = sum(len(passage.text.split()) for passage in section.passages)
    return section.role is not None or words >= WORDS_OF_PROSE
