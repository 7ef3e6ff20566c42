"""What a person can do in Slack's client. Tests and the page both act through this."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field

from hotstove_sandbox.api import Api
from hotstove_sandbox.chat import Chat
from hotstove_sandbox.errors import NotPossible
from hotstove_sandbox.forms import Answer, find_control, form_errors, starting_values, value_of
from hotstove_sandbox.manifest import APP_ID, BOT_ID, TEAM_ID
from hotstove_sandbox.text import Json, escape, rich_text
from hotstove_sandbox.views import Views
from hotstove_sandbox.workspace import Channel, User, Workspace, on_wire


@dataclass(eq=False)
class Person(User):
    """Methods that wait for the app's ack are coroutines, and return it."""

    _workspace: Workspace = field(repr=False)
    _chat: Chat = field(repr=False)
    _views: Views = field(repr=False)
    _api: Api = field(repr=False)

    @property
    def modal(self) -> Json | None:
        stack = self._views.stacks[self.id]
        return stack[-1] if stack else None

    @property
    def home(self) -> Json | None:
        return self._views.homes.get(self.id)

    @property
    def ephemerals(self) -> list[Json]:
        """What this person alone was shown, in any channel, oldest first."""
        everyones = [m for channel in self._workspace.channels.values() for m in channel.ephemerals]
        return sorted((m for m in everyones if m["visible_to"] == self.id), key=lambda m: m["ts"])

    def post(self, channel: Channel, text: str, **fields: object) -> Json:
        self._enter(channel.id)
        author = {"user": self.id, "team": self.team_id, "client_msg_id": str(uuid.uuid4())}
        return self._workspace.post(channel, author | _typed(text) | fields)

    def reply(self, root: Json, text: str, **fields: object) -> Json:
        return self.post(self._enter(root["channel"]), text, thread_ts=root["ts"], **fields)

    def edit(self, message: Json, text: str) -> None:
        if message.get("user") != self.id:
            raise NotPossible(f"{self.name} did not write this message")
        self._workspace.edit(message, **_typed(text))

    def share(self, message: Json, channel: Channel, comment: str = "") -> Json:
        """Forward a message, which arrives as an attachment."""
        self._enter(message["channel"])
        source = {
            "is_share": True,
            "color": "D0D0D0",
            "from_url": self._workspace.permalink(message),
            "channel_id": message["channel"],
            "ts": message["ts"],
        }
        own = [{"text": message["text"]}] if message["text"] else []
        parts = own + message.get("attachments", []) or [{}]
        attachments = [part | source | {"id": n} for n, part in enumerate(parts, 1)]
        return self.post(channel, comment, attachments=attachments)

    def open_home(self) -> None:
        self._require_own_team()
        if self._workspace.app.hears("app_home_opened"):
            event = {"type": "app_home_opened", "user": self.id, "tab": "home"}
            event |= {"channel": f"D{self.id[1:]}", "event_ts": self._workspace.next_ts()}
            self._workspace.delivery.emit(event | ({"view": self.home} if self.home else {}))

    async def command(self, channel: Channel, line: str) -> Json:
        """Run "/name words". An ack with content is also shown, as Slack shows it."""
        self._require_own_team()
        name, text = (*line.split(maxsplit=1), "", "")[:2]
        app = self._workspace.app
        if name not in app.commands or "commands" not in app.scopes:
            raise NotPossible(f"{name} is not a valid command")
        origin = self._chat.origin(self._enter(channel.id), self.id)
        payload = {
            "command": name,
            "text": escape(text) if app.commands[name].get("should_escape") else text,
            "team_id": TEAM_ID,
            "api_app_id": APP_ID,
            "channel_id": channel.id,
            "channel_name": channel.name,
            "user_id": self.id,
            "user_name": self.name,
            "trigger_id": self._views.trigger(self.id),
            "response_url": self._chat.response_url(origin),
        }
        ack = await self._workspace.delivery.ask("slash_commands", payload)
        if any(ack.get(key) for key in ("text", "blocks", "attachments")):
            with self._api.recorded("ack", ack):
                self._chat.respond(origin, ack)
        return ack

    async def shortcut(self, message: Json, name: str) -> Json:
        """Run a message shortcut, by its name or callback id."""
        self._require_own_team()
        for shortcut in self._workspace.app.shortcuts:
            if name in (shortcut["name"], shortcut["callback_id"]):
                return await self._interact(
                    "message_action",
                    callback_id=shortcut["callback_id"],
                    action_ts=self._workspace.next_ts(),
                    message_ts=message["ts"],
                    message=on_wire(message),
                    **self._place(message, clicked=None),
                )
        raise NotPossible(f"There is no message shortcut {name!r}")

    async def click(self, shown: Json, name: str, *, block_id: str | None = None) -> Json:
        """Press a button of a message, modal or Home, by its action id or label."""
        block, button = find_control(shown, name, block_id)
        if button["type"] != "button":
            raise NotPossible(f"{name!r} is a {button['type']}: use choose")
        pressed = {key: button[key] for key in button.keys() & {"type", "text", "value", "style"}}
        return await self._act(shown, block, button, pressed)

    async def choose(
        self, shown: Json, name: str, answer: Answer, *, block_id: str | None = None
    ) -> Json:
        """Pick in a select, overflow, radio group or checkboxes, by value or label."""
        block, element = find_control(shown, name, block_id)
        value = value_of(element, answer)
        if "state" in shown and element["type"] != "overflow":
            shown["state"]["values"][block["block_id"]][element["action_id"]] = value
        if block["type"] == "input" and not block.get("dispatch_action"):
            return {}
        return await self._act(shown, block, element, value)

    def fill(self, answers: Mapping[str, Answer]) -> None:
        """Type or pick in the open modal's inputs, by block id."""
        view = self._open_modal()
        for block_id, answer in answers.items():
            _, element = find_control(view, block_id, block_id)
            view["state"]["values"][block_id][element["action_id"]] = value_of(element, answer)

    async def submit(self, answers: Mapping[str, Answer] | None = None) -> Json:
        self.fill(answers or {})
        view = self._open_modal()
        if "submit" not in view:
            raise NotPossible("This modal has no submit button")
        if errors := form_errors(view):
            raise NotPossible(f"The form can't be sent: {errors}", errors)
        ack = await self._interact("view_submission", view=view, response_urls=[])
        with self._api.recorded("ack", ack):
            self._views.follow(self.id, view, ack)
        return ack

    async def close_modal(self) -> None:
        self._views.stacks[self.id].remove(self._open_modal())
        self._workspace.changes.announce()

    async def _act(self, shown: Json, block: Json, element: Json, value: Json) -> Json:
        ids = {"block_id": block["block_id"], "action_id": element["action_id"]}
        action = value | ids | {"action_ts": self._workspace.next_ts()}
        if "channel" in shown:
            context = self._message_context(shown)
            typed = {block["block_id"]: {element["action_id"]: value}}
            context["state"] = {"values": starting_values(shown, typed)}
        elif shown is self.modal or shown is self.home:
            context = {"container": {"type": "view", "view_id": shown["id"]}, "view": shown}
        else:
            raise NotPossible(f"{self.name} isn't looking at this view")
        return await self._interact("block_actions", actions=[action], **context)

    def _message_context(self, message: Json) -> Json:
        if message.get("bot_id") != BOT_ID:
            raise NotPossible("This control belongs to another app")
        if message.get("visible_to", self.id) != self.id:
            raise NotPossible(f"{self.name} can't see this message")
        container = {
            "type": "message",
            "message_ts": message["ts"],
            "channel_id": message["channel"],
            "is_ephemeral": "visible_to" in message,
        }
        if "thread_ts" in message:
            container["thread_ts"] = message["thread_ts"]
        context = self._place(message, clicked=message) | {"container": container}
        # Slack keeps no ephemeral message, so a click on one arrives without it.
        return context if "visible_to" in message else context | {"message": on_wire(message)}

    def _place(self, message: Json, clicked: Json | None) -> Json:
        channel = self._enter(message["channel"])
        return {
            "channel": {"id": channel.id, "name": channel.name},
            "response_url": self._chat.response_url(self._chat.origin(channel, self.id, clicked)),
        }

    async def _interact(self, kind: str, **fields: object) -> Json:
        if not self._workspace.app.is_interactive:
            raise NotPossible("The manifest does not enable interactivity")
        payload = {
            "type": kind,
            "api_app_id": APP_ID,
            "team": {"id": TEAM_ID, "domain": "sandbox"},
            "user": {"id": self.id, "username": self.name, "team_id": self.team_id},
            "trigger_id": self._views.trigger(self.id),
            "is_enterprise_install": False,
        }
        return await self._workspace.delivery.ask("interactive", payload | fields)

    def _enter(self, channel_id: str) -> Channel:
        """Acting in a public channel joins it, without an event."""
        channel = self._workspace.channels.get(channel_id)
        if channel is None or not channel.admits(self):
            raise NotPossible(f"{self.name} is not in this channel")
        channel.members.add(self.id)
        return channel

    def _open_modal(self) -> Json:
        if self.modal is None:
            raise NotPossible(f"{self.name} has no modal open")
        return self.modal

    def _require_own_team(self) -> None:
        if self.role == "outsider":
            raise NotPossible("Commands, shortcuts and Home are for the app's own organisation")


def _typed(text: str) -> Json:
    return {"text": escape(text), "blocks": [rich_text(text)] if text else []}
