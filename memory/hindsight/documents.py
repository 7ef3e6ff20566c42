"""A passage as a Hindsight document, whose id is RECORD/PART/DIGEST."""

import hashlib
from dataclasses import dataclass
from urllib.parse import quote, unquote


@dataclass(frozen=True)
class Passage:
    key: str  # of its record
    part: str  # which piece of the record this is, with no slash in it
    text: str
    tags: tuple[str, ...] = ()

    @property
    def document_id(self) -> str:
        """Changes with the content, so a passage that Hindsight already holds isn't sent again."""
        key = quote(self.key, safe=":")  # Hindsight can't delete an id with a line break in it
        return f"{key}/{self.part}/{_digest(repr((self.text, self.tags)))}"


@dataclass(frozen=True)
class Hit:
    document_id: str
    text: str
    score: float  # cosine similarity, on the scale of the server's embedding model

    @property
    def key(self) -> str:
        return key_of_document(self.document_id)

    @property
    def part(self) -> str:
        return self.document_id.partition("/")[2].partition("/")[0]


def key_of_document(document_id: str) -> str:
    return unquote(document_id.partition("/")[0])


def record_tag(key: str) -> str:
    return f"record:{_digest(key)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
