"""From a file's bytes to the records that it holds, masked and addressed to their audience."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from bot.importing.contents import Contents, Entry, Options
from bot.importing.documents import read_document
from bot.importing.files import TABLES, File, Skipped, text_of
from bot.importing.tables import read_table
from memory.errors import Refused
from memory.masking import Masker
from memory.records.audience import WORKSPACE
from memory.records.incident import Incident
from memory.records.record import RECORD


def read_contents(file: File, data: bytes, options: Options, masker: Masker) -> Contents:
    try:
        return _read(file, data, options, masker)
    except Skipped as reason:
        return Contents(notes=[str(reason)])
    except Refused:
        raise
    except Exception as error:  # a parser raises whatever a damaged file leads it to
        raise Refused(f"It is damaged or locked: {type(error).__name__}: {error}") from error


def _read(file: File, data: bytes, options: Options, masker: Masker) -> Contents:
    text = text_of(file, data)
    if file.suffix in TABLES:
        contents = read_table(file, text, options, masker)
    else:
        # Masked first, as a secret may span passages and a quote must match the stored text.
        contents = read_document(file, masker.text(text), options)
    contents.entries = [_as_stored(one, options, masker) for one in _told_apart(contents.entries)]
    return contents


def _told_apart(entries: list[Entry]) -> Iterator[Entry]:
    """An entry that is repeated counts once, and namesakes are numbered."""
    seen: Counter[str] = Counter()
    for entry in dict.fromkeys(entries):
        seen[entry.name] += 1
        if seen[entry.name] == 1:
            yield entry
            continue
        suffix, record = f" ({seen[entry.name]})", entry.record
        if isinstance(record, Incident) and record.source:
            record = record.model_copy(update={"source": record.source + suffix})
        yield replace(entry, record=record, name=entry.name + suffix)


def _as_stored(entry: Entry, options: Options, masker: Masker) -> Entry:
    """The ledger masks what it is given, so only a masked record compares equal with its copy."""
    fields = masker.data(entry.record.model_dump(mode="json"))
    if fields["audience"] == WORKSPACE:
        fields["audience"] = options.audience
    return replace(entry, record=RECORD.validate_python(fields))
