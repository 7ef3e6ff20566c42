"""What one file holds, before it is compared with the ledger."""

import hashlib
from dataclasses import dataclass, field
from urllib.parse import quote

from bot.importing.files import File
from bot.narrative.dates import DateOrder
from bot.reading import NO_SERVICES, Services
from memory.records.record import Record


@dataclass(frozen=True)
class Options:
    audience: str
    base_url: str | None
    date_order: DateOrder | None
    # Left out of a file's fingerprint, or every new service would have all files parsed again.
    services: Services = field(default=NO_SERVICES, repr=False)

    def link_to(self, file: File) -> str | None:
        return self.base_url and f"{self.base_url.rstrip('/')}/{quote(bytes(file.relative))}"


@dataclass(frozen=True)
class Entry:
    record: Record
    name: str  # tells it from the file's other entries, and survives an edit
    exported: bool = False  # written by `export`, so its attempt numbers are final


@dataclass
class Contents:
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def digest_of(content: str | bytes) -> str:
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]
