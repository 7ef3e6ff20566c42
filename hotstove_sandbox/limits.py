"""Block Kit's rules. Each check raises `Refusal`, naming the place and the rule."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from hotstove_sandbox.errors import Refusal
from hotstove_sandbox.text import Json

MESSAGE_BLOCKS = 50
VIEW_BLOCKS = 100
# Undocumented, and reported by one user. Counting the JSON is the stricter reading.
MESSAGE_CHARACTERS = 13_000
MOST_OPTIONS = {"static_select": 100, "radio_buttons": 10, "checkboxes": 10, "overflow": 5}
CONTROLS = {"button", *MOST_OPTIONS}
INPUTS = (CONTROLS - {"button", "overflow"}) | {"plain_text_input"}


def check_blocks(blocks: object) -> None:
    """Refuse the blocks of a message if Slack would."""
    with _refused_as("invalid_blocks"):
        _blocks(blocks, MESSAGE_BLOCKS)
    size = len(json.dumps(blocks, ensure_ascii=False, separators=(",", ":")))
    if size > MESSAGE_CHARACTERS:
        raise Refusal("msg_blocks_too_long", f"{size} characters, over {MESSAGE_CHARACTERS}")


def check_view(view: Any) -> None:
    """Refuse a modal or a Home view if Slack would."""
    with _refused_as("invalid_arguments"):
        _require(isinstance(view, dict), "view", "must be an object")
        _require(view.get("type") in ("modal", "home"), "view/type", "must be modal or home")
        _blocks(view.get("blocks"), VIEW_BLOCKS)
        for key, most in (("private_metadata", 3000), ("callback_id", 255)):
            _string(view.get(key, ""), f"view/{key}", most, least=0)
        if view["type"] == "modal":
            _text(view.get("title"), "view/title", 24)
            _optional_texts(view, "view", submit=24, close=24)
            has_input = any(block["type"] == "input" for block in view["blocks"])
            _require("submit" in view or not has_input, "view/submit", "is needed by input blocks")


def check_attachments(attachments: object) -> None:
    with _refused_as("invalid_attachments"):
        for at, attachment in _objects(attachments, "attachments", 100, least=0):
            _objects(attachment.get("fields") or [], f"{at}/fields", 1000, least=0)
            _blocks(attachment.get("blocks") or [], MESSAGE_BLOCKS)


@contextmanager
def _refused_as(code: str) -> Iterator[None]:
    try:
        yield
    except ValueError as fault:
        raise Refusal(code, str(fault)) from None


def _require(holds: object, at: str, rule: str) -> None:
    if not holds:
        raise ValueError(f"{at} {rule}")


def _string(value: Any, at: str, most: int, least: int = 1) -> None:
    _require(isinstance(value, str), at, "must be a string")
    rule = f"must have {least} to {most} characters, not {len(value)}"
    _require(least <= len(value) <= most, at, rule)


def _objects(items: Any, at: str, most: int, least: int = 1) -> list[tuple[str, Json]]:
    _require(isinstance(items, list), at, "must be a list")
    _require(least <= len(items) <= most, at, f"must have {least} to {most} items")
    _require(all(isinstance(item, dict) for item in items), at, "must hold objects")
    return [(f"{at}/{n}", item) for n, item in enumerate(items)]


def _unique(items: Iterable[Json], key: str, at: str) -> None:
    for value, count in Counter(item[key] for item in items if key in item).items():
        _require(count == 1, at, f"repeats the {key} {value!r}")


def _text(text: Any, at: str, most: int, mrkdwn: bool = False) -> None:
    _require(isinstance(text, dict), at, "must be a text object")
    kinds = ("plain_text", "mrkdwn") if mrkdwn else ("plain_text",)
    _require(text.get("type") in kinds, at, f"must be {' or '.join(kinds)}")
    foreign = "emoji" if text["type"] == "mrkdwn" else "verbatim"
    _require(foreign not in text, at, f"can't have {foreign}")
    _string(text.get("text"), f"{at}/text", most)


def _optional_texts(parent: Json, at: str, **most: int) -> None:
    for key in most.keys() & parent.keys():
        _text(parent[key], f"{at}/{key}", most[key])


def _blocks(blocks: Any, most: int) -> None:
    for at, block in _objects(blocks, "blocks", most, least=0):
        _string(block.get("block_id", "-"), f"{at}/block_id", 255)
        _block(block, at)
    _unique(blocks, "block_id", "blocks")


def _block(block: Json, at: str) -> None:
    match block.get("type"):
        case "divider":
            pass
        case "header":
            _text(block.get("text"), f"{at}/text", 150)
        case "section":
            _section(block, at)
        case "context":
            for place, element in _objects(block.get("elements"), f"{at}/elements", 10):
                if element.get("type") == "image":
                    _image(element, place)
                else:
                    _text(element, place, 3000, mrkdwn=True)
        case "actions":
            for place, element in _objects(block.get("elements"), f"{at}/elements", 25):
                _element(element, place, CONTROLS)
            _unique(block["elements"], "action_id", at)
        case "input":
            _text(block.get("label"), f"{at}/label", 2000)
            _optional_texts(block, at, hint=2000)
            _element(block.get("element"), f"{at}/element", INPUTS)
        case "image":
            _image(block, at)
        case "rich_text":
            _rich_text(block, at)
        case other:
            raise ValueError(f"{at} has a type that the sandbox doesn't know: {other!r}")


def _section(block: Json, at: str) -> None:
    if "text" in block or "fields" not in block:
        _text(block.get("text"), f"{at}/text", 3000, mrkdwn=True)
    if "fields" in block:
        for place, field in _objects(block["fields"], f"{at}/fields", 10):
            _text(field, place, 2000, mrkdwn=True)
    if "accessory" in block:
        _element(block["accessory"], f"{at}/accessory", CONTROLS | {"image"})


def _image(image: Json, at: str) -> None:
    _string(image.get("image_url"), f"{at}/image_url", 3000)
    _string(image.get("alt_text"), f"{at}/alt_text", 2000)


def _rich_text(node: Json, at: str) -> None:
    for place, child in _objects(node.get("elements"), f"{at}/elements", 1000):
        if str(child.get("type")).startswith("rich_text"):
            _rich_text(child, place)
        elif child.get("type") == "text":
            _string(child.get("text"), f"{place}/text", MESSAGE_CHARACTERS)


def _element(element: Any, at: str, allowed: set[str]) -> None:
    _require(isinstance(element, dict), at, "must be an object")
    kind = str(element.get("type"))
    _require(kind in allowed, at, f"must be one of {', '.join(sorted(allowed))}")
    _string(element.get("action_id", "-"), f"{at}/action_id", 255)
    _optional_texts(element, at, placeholder=150)
    if "confirm" in element:
        _confirm(element["confirm"], f"{at}/confirm")
    if kind == "button":
        _button(element, at)
    elif kind == "image":
        _image(element, at)
    elif kind == "plain_text_input":
        _text_input(element, at)
    elif kind in MOST_OPTIONS:
        _choice(element, at)


def _button(button: Json, at: str) -> None:
    _text(button.get("text"), f"{at}/text", 75)
    _string(button.get("value", "-"), f"{at}/value", 2000)
    _string(button.get("url", "-"), f"{at}/url", 3000)
    style = button.get("style", "primary")
    _require(style in ("primary", "danger"), f"{at}/style", "must be primary or danger")


def _confirm(confirm: Any, at: str) -> None:
    _require(isinstance(confirm, dict), at, "must be an object")
    _text(confirm.get("text"), f"{at}/text", 300, mrkdwn=True)
    for key, most in (("title", 100), ("confirm", 30), ("deny", 30)):
        _text(confirm.get(key), f"{at}/{key}", most)


def _text_input(element: Json, at: str) -> None:
    most = element.get("max_length", 3000)
    _require(most in range(1, 3001), f"{at}/max_length", "must be 1 to 3000")
    _require(element.get("min_length", 0) in range(3001), f"{at}/min_length", "must be 0 to 3000")
    _string(element.get("initial_value", ""), f"{at}/initial_value", most, least=0)


def _choice(element: Json, at: str) -> None:
    most = MOST_OPTIONS[element["type"]]
    mrkdwn = element["type"] in ("radio_buttons", "checkboxes")
    for place, option in _objects(element.get("options"), f"{at}/options", most):
        _text(option.get("text"), f"{place}/text", 75, mrkdwn)
        _string(option.get("value"), f"{place}/value", 75)
        if "description" in option:
            _text(option["description"], f"{place}/description", 75, mrkdwn)
    options = element["options"]
    _unique(options, "value", f"{at}/options")
    if "initial_option" in element:
        _require(element["initial_option"] in options, f"{at}/initial_option", "is not an option")
    if "initial_options" in element:
        for place, option in _objects(element["initial_options"], f"{at}/initial_options", most):
            _require(option in options, place, "is not an option")
