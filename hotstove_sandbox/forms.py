"""The controls of a message or view, and the values that the client keeps for them."""

import copy
import secrets
from collections.abc import Iterator

from hotstove_sandbox.errors import NotPossible
from hotstove_sandbox.text import Json

Answer = str | list[str] | None

# For each kind of control: where its value goes in `state.values`, and where it starts from.
VALUE_KEYS = {
    "plain_text_input": ("value", "initial_value"),
    "static_select": ("selected_option", "initial_option"),
    "radio_buttons": ("selected_option", "initial_option"),
    "checkboxes": ("selected_options", "initial_options"),
}


def controls(shown: Json) -> Iterator[tuple[Json, Json]]:
    """Each control, with the block that holds it."""
    for block in shown.get("blocks", []):
        if block["type"] == "actions":
            yield from ((block, element) for element in block["elements"])
        elif (element := block.get("element") or block.get("accessory")) and (
            element["type"] != "image"
        ):
            yield block, element
    for attachment in shown.get("attachments", []):
        yield from controls(attachment)


def with_ids(blocks: list[Json]) -> list[Json]:
    """Slack makes up the block and action ids that an app leaves out."""
    blocks = copy.deepcopy(blocks)
    for block in blocks:
        block.setdefault("block_id", secrets.token_hex(3))
    for _, element in controls({"blocks": blocks}):
        element.setdefault("action_id", secrets.token_hex(3))
    return blocks


def find_control(shown: Json, name: str, block_id: str | None) -> tuple[Json, Json]:
    """The first control with this action id or label, or else in the block of this id."""
    for block, element in controls(shown):
        label = element.get("text") or element.get("placeholder") or {}
        is_named = name in (element.get("action_id"), label.get("text"), block.get("block_id"))
        if is_named and block_id in (None, block.get("block_id")):
            return block, element
    names = [
        (block.get("block_id"), element.get("action_id")) for block, element in controls(shown)
    ]
    raise NotPossible(f"There is no control {name!r}, only {names}")


def starting_values(shown: Json, typed: Json) -> Json:
    """`state.values`: what was `typed` where the ids are unchanged, else the initial values."""
    values: Json = {}
    for block, element in controls(shown):
        if element["type"] not in VALUE_KEYS:
            continue
        key, initial = VALUE_KEYS[element["type"]]
        value = typed.get(block["block_id"], {}).get(element["action_id"], {})
        if value.get("type") != element["type"]:
            nothing: Answer = [] if key == "selected_options" else None
            value = {"type": element["type"], key: element.get(initial) or nothing}
        values.setdefault(block["block_id"], {})[element["action_id"]] = value
    return values


def value_of(element: Json, answer: Answer) -> Json:
    """A control's state once a person gives this answer. Options go by value or label."""
    key, _ = VALUE_KEYS.get(element["type"], ("selected_option", ""))
    value: object = answer or None
    if key == "selected_options":
        names = [answer] if isinstance(answer, str) else answer or []
        value = [_option(element, name) for name in names]
    elif key == "selected_option" and answer:
        value = _option(element, str(answer))
    return {"type": element["type"], key: value}


def _option(element: Json, name: str) -> Json:
    options: list[Json] = element["options"]
    for option in options:
        if name in (option["value"], option["text"]["text"]):
            return option
    raise NotPossible(f"There is no option {name!r}, only {[o['value'] for o in options]}")


def form_errors(view: Json) -> dict[str, str]:
    """What the client objects to before it sends a form, by block id."""
    errors = {}
    for block, element in controls(view):
        if block["type"] != "input":
            continue
        state = view["state"]["values"][block["block_id"]][element["action_id"]]
        value = state[VALUE_KEYS[element["type"]][0]]
        least, most = element.get("min_length", 0), element.get("max_length", 3000)
        if not value and not block.get("optional"):
            errors[block["block_id"]] = "Please complete this required field."
        elif value and isinstance(value, str) and not least <= len(value) <= most:
            errors[block["block_id"]] = f"Please enter {least} to {most} characters."
    return errors
