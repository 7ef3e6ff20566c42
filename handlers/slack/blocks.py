"""Block Kit, kept within Slack's limits: one bad block loses the whole post."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from handlers.phrases import cut
from handlers.slack.markup import trim

Block = dict[str, Any]

SECTION_CHARS = 3000
MESSAGE_BLOCKS = 50
MESSAGE_CHARS = 12_000  # Slack has refused a message near 13,000
VIEW_BLOCKS = 100
SUMMARY_CHARS = 600


@dataclass(frozen=True)
class Page:
    """A message's content. `text` is mrkdwn, for notifications and screen readers."""

    text: str
    blocks: Sequence[Block]

    def content(self) -> dict[str, Any]:
        return {"text": trim(self.text, SUMMARY_CHARS), "blocks": fit(self.blocks)}


def plain(text: str, limit: int) -> Block:
    return {"type": "plain_text", "text": cut(text.strip(), limit) or "–", "emoji": False}


def mrkdwn(markup: str) -> Block:
    return {"type": "mrkdwn", "text": trim(markup.strip(), SECTION_CHARS) or "–", "verbatim": True}


def section(*lines: str | None, accessory: Block | None = None) -> Block:
    block = {"type": "section", "text": mrkdwn("\n".join(line for line in lines if line))}
    return block | {"accessory": accessory} if accessory else block


def context(*parts: str | None) -> Block:
    return {"type": "context", "elements": [mrkdwn(" · ".join(part for part in parts if part))]}


def header(text: str) -> Block:
    return {"type": "header", "text": plain(text, 150)}


def divider() -> Block:
    return {"type": "divider"}


def button(label: str, action: str, value: str = "-", style: str | None = None) -> Block:
    element = {"type": "button", "text": plain(label, 75), "action_id": action, "value": value}
    return element | {"style": style} if style else element


def actions(*elements: Block | None) -> Block:
    return {"type": "actions", "elements": [element for element in elements if element]}


def field(id: str, label: str, element: Block, *, optional: bool = True, hint: str = "") -> Block:
    block = {"type": "input", "block_id": id, "label": plain(label, 2000), "optional": optional}
    block["element"] = {"action_id": "value"} | element
    return block | {"hint": plain(hint, 2000)} if hint else block


def text_box(value: str = "", placeholder: str = "", multiline: bool = False) -> Block:
    element: Block = {"type": "plain_text_input", "multiline": multiline or "\n" in value}
    if value:
        element["initial_value"] = value[:SECTION_CHARS]
    return element | {"placeholder": plain(placeholder, 150)} if placeholder else element


def choice(kind: str, labels: Mapping[Any, str], chosen: str | None = None) -> Block:
    """Radio buttons, a select or checkboxes, from labels by value."""
    options = {key: {"text": plain(label, 75), "value": str(key)} for key, label in labels.items()}
    element = {"type": kind, "options": list(options.values())}
    if chosen not in options:
        return element
    if kind == "checkboxes":
        return element | {"initial_options": [options[chosen]]}
    return element | {"initial_option": options[chosen]}


def modal(
    title: str,
    blocks: Iterable[Block],
    *,
    submit: str | None = None,
    id: str = "",
    metadata: str = "",
) -> Block:
    view = {
        "type": "modal",
        "title": plain(title, 24),
        "close": plain("Cancel" if submit else "Close", 24),
        "blocks": list(blocks)[:VIEW_BLOCKS],
    }
    if submit:
        view |= {"submit": plain(submit, 24), "callback_id": id, "private_metadata": metadata}
    return view


def typed(view: Mapping[str, Any]) -> dict[str, str]:
    """What a modal's inputs hold, by block id."""
    values = {}
    for id, elements in view["state"]["values"].items():
        for element in elements.values():
            picked = element.get("selected_options") or [element.get("selected_option") or element]
            values[id] = (picked[0].get("value") or element.get("selected_time") or "").strip()
    return values


def fit(blocks: Sequence[Block]) -> list[Block]:
    """Cards put what matters most first, so one too long loses its end, but not its buttons."""
    if _fits(blocks):
        return list(blocks)
    kept = list(blocks[:MESSAGE_BLOCKS])
    end = [context("The rest is too long for Slack.")]
    if blocks[-1]["type"] == "actions":
        end.append(blocks[-1])
    while not _fits(kept + end):
        kept.pop()
    return kept + end


def _fits(blocks: Sequence[Block]) -> bool:
    return len(blocks) <= MESSAGE_BLOCKS and len(to_json(blocks)) <= MESSAGE_CHARS
