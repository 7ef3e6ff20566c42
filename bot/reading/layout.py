"""Walks a Slack message's text, blocks, attachments and files, in the order a person sees them."""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from itertools import islice
from typing import Any, NamedTuple

from bot.reading.markup import escape, plain
from bot.text import well_formed

Json = Mapping[str, Any]

# Slack allows 100 attachments, 50 blocks and 40,000 characters of text; blocks nest four deep.
MAX_ITEMS = 500
MAX_PARTS = 2_000
MAX_DEPTH = 8
MAX_CHARACTERS = 200_000


class Role(Enum):
    TITLE = auto()
    BODY = auto()
    CODE = auto()
    FIELD = auto()
    ASIDE = auto()  # small print: context blocks, authors and footers
    PREVIEW = auto()  # shown only in notifications


class Part(NamedTuple):
    role: Role
    mrkdwn: str
    link: str = ""


def flatten(message: Json) -> str:
    """The plain text of any message: unescaped, code kept, buttons left out."""
    parts = parts_of(message)
    shown = [part for part in parts if part.role is not Role.PREVIEW] or parts
    return "\n".join(plain(part.mrkdwn) for part in shown).strip()


def parts_of(message: Json) -> list[Part]:
    parts = []
    room = MAX_CHARACTERS
    for part in islice(_message(message), MAX_PARTS):
        if room > 0 and part.mrkdwn.strip():
            parts.append(part._replace(mrkdwn=part.mrkdwn[:room]))
            room -= len(part.mrkdwn)
    return parts


def string(node: Json, key: str) -> str:
    """The text under a key, whether it is a string, a number or one of Slack's text objects."""
    value = node.get(key)
    if isinstance(value, Mapping):
        value = value.get("text")
    return well_formed(str(value)) if isinstance(value, str | int | float) else ""


def child(node: Json, key: str) -> Json:
    value = node.get(key)
    return value if isinstance(value, Mapping) else {}


def children(node: Json, key: str) -> list[Json]:
    return _objects(node.get(key))


def _objects(value: object) -> list[Json]:
    if not isinstance(value, list):
        return []
    return [item for item in value[:MAX_ITEMS] if isinstance(item, Mapping)]


def _message(message: Json) -> Iterator[Part]:
    blocks = children(message, "blocks")
    yield from _blocks(blocks)
    yield Part(Role.PREVIEW if blocks else Role.BODY, string(message, "text"))
    for attachment in children(message, "attachments"):
        yield from _attachment(attachment)
    for file in children(message, "files"):
        yield Part(Role.TITLE, escape(string(file, "subject")))
        yield Part(Role.BODY, escape(string(file, "plain_text") or string(file, "preview")))


def _attachment(attachment: Json) -> Iterator[Part]:
    yield Part(Role.BODY, string(attachment, "pretext"))
    yield Part(Role.ASIDE, string(attachment, "author_name"))
    yield Part(Role.TITLE, string(attachment, "title"), string(attachment, "title_link"))
    yield Part(Role.BODY, string(attachment, "text"))
    yield from _blocks(children(attachment, "blocks"))
    yield from map(_attachment_field, children(attachment, "fields"))
    yield Part(Role.ASIDE, string(attachment, "footer"))
    yield Part(Role.PREVIEW, string(attachment, "fallback").replace("[no preview available]", ""))


def _attachment_field(field: Json) -> Part:
    title, value = string(field, "title").rstrip(": "), string(field, "value")
    if title and value:
        return Part(Role.FIELD, f"{title}: {value}")
    return Part(Role.BODY, title or value)


def _blocks(blocks: list[Json], depth: int = 0) -> Iterator[Part]:
    if depth > MAX_DEPTH:
        return
    for block in blocks:
        match block.get("type"):
            case "actions" | "image" | "input":
                continue
            case "header":
                yield Part(Role.TITLE, string(block, "text"))
            case "context":
                for element in children(block, "elements"):
                    yield Part(Role.ASIDE, string(element, "text"))
            case "rich_text_section" | "rich_text_quote":
                yield Part(Role.BODY, _spans(block))
            case "rich_text_preformatted":
                yield Part(Role.BODY, f"```\n{_spans(block)}\n```")
            case "table":
                yield from _table(block, depth)
            case _:
                yield Part(Role.TITLE, string(block, "title"))
                yield Part(Role.BODY, string(block, "text") or string(block, "body"))
                yield from map(_section_field, children(block, "fields"))
                yield from _blocks(children(block, "elements"), depth + 1)


def _section_field(field: Json) -> Part:
    title, _, value = string(field, "text").partition("\n")
    if value and ": " not in title.strip():
        return Part(Role.FIELD, f"{title.strip('*: ')}: {value}")
    return Part(Role.FIELD, string(field, "text"))


def _table(table: Json, depth: int) -> Iterator[Part]:
    rows = table.get("rows")
    for row in rows[:MAX_ITEMS] if isinstance(rows, list) else []:
        cells = [part.mrkdwn for part in _blocks(_objects(row), depth + 1) if part.mrkdwn]
        yield Part(Role.FIELD, (": " if len(cells) == 2 else " | ").join(cells))


def _spans(section: Json) -> str:
    return "".join(map(_span, children(section, "elements")))


def _span(span: Json) -> str:
    text = escape(string(span, "text"))
    match span.get("type"):
        case "emoji":
            return f":{string(span, 'name')}:"
        case "link":
            return f"<{escape(string(span, 'url'))}|{text}>"
        case "user":
            return f"<@{string(span, 'user_id')}>"
        case "channel":
            return f"<#{string(span, 'channel_id')}>"
    return f"`{text}`" if child(span, "style").get("code") else text
