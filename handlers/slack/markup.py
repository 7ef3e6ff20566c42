"""Slack's mrkdwn. Whatever a person, a sender or a model wrote goes through `text`."""

import re
from datetime import datetime
from html import escape

from handlers.phrases import cut, day
from memory.records.advice import Citation

ZERO_WIDTH = "\u200b"  # mrkdwn has no escape for its own marks; this keeps one from opening
OPENING_MARK = re.compile(r"(?<![^\W_])([*_~])(?=\S)")
SAFE_URL = re.compile(r"https?://[^\s<>|]{1,500}")
USER_ID = re.compile(r"[UW][A-Z0-9]{2,20}")


def text(plain: str, limit: int = 300) -> str:
    """One line that can't ping, link or format."""
    line = cut(" ".join(plain[: 4 * limit].split()), limit)
    return OPENING_MARK.sub(rf"{ZERO_WIDTH}\1", _escape(line))


def code(plain: str, limit: int = 1500) -> str:
    """A backtick at either end is kept apart from the fence."""
    inner = re.sub(r"^(?=`)|(?<=`)$", "\n", _escape(cut(plain.strip(), limit)))
    return f"```{inner or ' '}```"


def _escape(plain: str) -> str:
    return escape(plain, quote=False).replace("``", f"`{ZERO_WIDTH}`{ZERO_WIDTH}")


def link(url: str | None, label: str, limit: int = 100) -> str:
    shown = text(label, limit)
    return f"<{escape(url, quote=False)}|{shown}>" if url and SAFE_URL.fullmatch(url) else shown


def cite(incident: Citation, dated: bool = False) -> str:
    when = f" ({day(incident.at)})" if dated and incident.at else ""
    return link(incident.link, incident.id, 60) + when


def titled(incident: Citation, limit: int = 120) -> str:
    return f"{cite(incident, dated=True)}: {text(incident.title, limit)}"


def person(id: str) -> str:
    """Only for modals, Home and private answers: in a message, a mention pings."""
    return f"<@{id}>" if USER_ID.fullmatch(id) else text(id, 60)


def readers(audience: str) -> str:
    """Of a private record, said to one of them."""
    return "you" if USER_ID.fullmatch(audience) else f"the members of <#{audience}>"


def clock(at: datetime) -> str:
    """In the reader's own time zone."""
    return f"<!date^{int(at.timestamp())}^{{date_short_pretty}} {{time}}|{at:%d %b %H:%M} UTC>"


def trim(markup: str, limit: int) -> str:
    """Cut finished mrkdwn without splitting an entity, a link or a code block."""
    if len(markup) <= limit:
        return markup
    kept = re.sub(r"&\w*$|<[^<>]*$", "", markup[: limit - 4]).rstrip("`")
    return kept + ("…```" if kept.count("```") % 2 else "…")
