"""Modals, Home, and the triggers that let an app open a modal."""

import secrets
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from hotstove_sandbox.errors import Refusal
from hotstove_sandbox.forms import controls, starting_values, with_ids
from hotstove_sandbox.limits import check_view
from hotstove_sandbox.manifest import APP_ID, BOT_ID, TEAM_ID
from hotstove_sandbox.text import Json
from hotstove_sandbox.workspace import Workspace

TRIGGER_SECONDS = 3
MOST_STACKED = 3
PLACE_KEYS = ("id", "root_view_id", "previous_view_id")


@dataclass
class Trigger:
    user_id: str
    issued: float
    used: bool = False


class Views:
    """Views are the dicts Slack sends. An update changes them in place."""

    def __init__(self, workspace: Workspace) -> None:
        self.stacks: dict[str, list[Json]] = defaultdict(list)
        self.homes: dict[str, Json] = {}
        self._workspace = workspace
        self._triggers: dict[str, Trigger] = {}

    def trigger(self, user_id: str) -> str:
        trigger_id = f"{self._workspace.next_ts()}.{secrets.token_hex(8)}"
        self._triggers[trigger_id] = Trigger(user_id, self._workspace.clock())
        return trigger_id

    def open(self, args: Json) -> Json:
        view = _checked(args.get("view"), "modal")
        stack = self.stacks[self._redeem(args)]
        stack.clear()
        return _stack_on(stack, view)

    def push(self, args: Json) -> Json:
        view = _checked(args.get("view"), "modal")
        stack = self.stacks[self._redeem(args)]
        if not stack:
            raise Refusal("not_found", "there is no open modal to push onto")
        return _stack_on(stack, view)

    def update(self, args: Json) -> Json:
        modals = [view for stack in self.stacks.values() for view in stack]
        for shown in (*modals, *self.homes.values()):
            if shown["id"] == args.get("view_id"):
                return _redraw(shown, _checked(args.get("view"), shown["type"]), args.get("hash"))
        raise Refusal("not_found")

    def publish(self, args: Json) -> Json:
        view = _checked(args.get("view"), "home")
        if not self._workspace.app.has_home:
            raise Refusal("not_enabled")
        if (user_id := str(args.get("user_id"))) not in self._workspace.users:
            raise Refusal("invalid_arguments", "user_id is not a user")
        if user_id in self.homes:
            return _redraw(self.homes[user_id], view, args.get("hash"))
        return self.homes.setdefault(user_id, _stack_on([], view))

    def follow(self, user_id: str, submitted: Json, ack: Json) -> None:
        """Do what the app's answer to a submission asks."""
        stack = self.stacks[user_id]
        match ack.get("response_action"):
            case None:
                stack[:] = [view for view in stack if view is not submitted]
            case "clear":
                stack.clear()
            case "update":
                _redraw(submitted, _checked(ack.get("view"), "modal"))
            case "push":
                _stack_on(stack, _checked(ack.get("view"), "modal"))
            case "errors":
                inputs = {b["block_id"] for b, _ in controls(submitted) if b["type"] == "input"}
                if not ack.get("errors") or not inputs.issuperset(ack["errors"]):
                    raise Refusal("invalid_arguments", "errors must name input blocks")
            case other:
                raise Refusal("invalid_arguments", f"unknown response_action {other!r}")

    def _redeem(self, args: Json) -> str:
        trigger = self._triggers.get(str(args.get("trigger_id")))
        if trigger is None:
            raise Refusal("invalid_trigger_id")
        if trigger.used:
            raise Refusal("exchanged_trigger_id")
        if self._workspace.clock() - trigger.issued > TRIGGER_SECONDS:
            raise Refusal("expired_trigger_id")
        trigger.used = True
        return trigger.user_id


def _checked(view: Any, kind: str) -> Json:
    check_view(view)
    if view["type"] != kind:
        raise Refusal("invalid_arguments", f"view/type must be {kind}")
    return dict(view)


def _stack_on(stack: list[Json], view: Json) -> Json:
    if len(stack) >= MOST_STACKED:
        raise Refusal("push_limit_reached")
    view_id = f"V{secrets.token_hex(5).upper()}"
    root, previous = (stack[0]["id"], stack[-1]["id"]) if stack else (view_id, None)
    shown: Json = dict(zip(PLACE_KEYS, (view_id, root, previous), strict=True))
    stack.append(_redraw(shown, view))
    return shown


def _redraw(shown: Json, view: Json, expected_hash: object = None) -> Json:
    if expected_hash and expected_hash != shown["hash"]:
        raise Refusal("hash_conflict")
    typed = shown.get("state", {}).get("values", {})
    place = {key: shown[key] for key in PLACE_KEYS}
    shown.clear()
    shown.update({"callback_id": "", "private_metadata": ""} | view | place)
    shown.update(team_id=TEAM_ID, app_id=APP_ID, bot_id=BOT_ID, hash=secrets.token_hex(8))
    shown["blocks"] = with_ids(view["blocks"])
    shown["state"] = {"values": starting_values(shown, typed)}
    return shown
