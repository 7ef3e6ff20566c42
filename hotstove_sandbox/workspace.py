"""Users, channels and messages, and the events that changing them sends to the app."""

import copy
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from hotstove_sandbox.changes import Changes
from hotstove_sandbox.delivery import Delivery
from hotstove_sandbox.errors import NotPossible
from hotstove_sandbox.faults import Faults
from hotstove_sandbox.manifest import BOT_ID, BOT_USER_ID, OTHER_TEAM_ID, TEAM_ID, App
from hotstove_sandbox.text import Json

Role = Literal["member", "guest", "outsider", "bot"]
THREAD_KEYS = ("thread_ts", "reply_count", "reply_users", "reply_users_count", "latest_reply")
# What a deleted message becomes while its thread has replies.
TOMBSTONE = {"subtype": "tombstone", "user": "USLACKBOT", "text": "This message was deleted."}


@dataclass(eq=False)
class User:
    id: str
    name: str
    role: Role

    @property
    def team_id(self) -> str:
        return OTHER_TEAM_ID if self.role == "outsider" else TEAM_ID


@dataclass(eq=False)
class Channel:
    """Messages are the dicts Slack sends, plus `channel`. An edit changes them in place."""

    id: str
    name: str
    private: bool
    shared: bool
    members: set[str]
    archived: bool = False
    messages: dict[str, Json] = field(default_factory=dict, repr=False)
    ephemerals: list[Json] = field(default_factory=list, repr=False)

    @property
    def kind(self) -> str:
        """The word that event names and scopes use for it."""
        return "group" if self.private else "channel"

    def admits(self, user: User) -> bool:
        is_open = not self.private and user.role not in ("guest", "outsider")
        return is_open or user.id in self.members

    def history(self) -> list[Json]:
        """What stands in the channel itself, oldest first."""
        return [m for ts, m in self.messages.items() if m.get("thread_ts", ts) == ts]

    def replies(self, root_ts: str) -> list[Json]:
        return [m for m in self.messages.values() if m.get("thread_ts") == root_ts != m["ts"]]


def on_wire(message: Json) -> Json:
    return copy.deepcopy({key: value for key, value in message.items() if key != "channel"})


class Workspace:
    def __init__(self, manifest: Json, clock: Callable[[], float], rate_limits: bool) -> None:
        self.url = ""
        self.app = App(manifest)
        self.clock = clock
        self.changes = Changes()
        self.faults = Faults(clock, rate_limits)
        self.delivery = Delivery(self.app, self.faults, self.changes)
        self.users = {BOT_USER_ID: User(BOT_USER_ID, self.app.name, "bot")}
        self.channels: dict[str, Channel] = {}
        self._channels_made = 0
        self._last_microsecond = 0

    def add_channel(
        self,
        name: str,
        *,
        private: bool = False,
        shared: bool = False,
        members: Iterable[User] = (),
        bot: bool = True,
    ) -> Channel:
        """A channel that was always there: no event tells of it, or of the bot being in it."""
        self._channels_made += 1
        ids = {user.id for user in members} | ({BOT_USER_ID} if bot else set())
        channel = Channel(f"C{self._channels_made:09}", name, private, shared, ids)
        self.channels[channel.id] = channel
        self.changes.announce()
        return channel

    def invite(self, channel: Channel, user: User | None = None) -> None:
        """Add a user, or the bot."""
        user = user or self.users[BOT_USER_ID]
        channel.members.add(user.id)
        self._tell_membership(channel, "member_joined_channel", user)
        text = f"<@{user.id}> has joined the channel"
        self.post(channel, {"subtype": "channel_join", "user": user.id, "text": text})

    def remove(self, channel: Channel, user: User | None = None) -> None:
        """Remove a user, or the bot."""
        if user:
            self._tell_membership(channel, "member_left_channel", user)
        else:
            self._tell(channel, {"type": f"{channel.kind}_left"})
        channel.members.discard(user.id if user else BOT_USER_ID)

    def archive(self, channel: Channel, archived: bool = True) -> None:
        channel.archived = archived
        self._tell(channel, {"type": f"{channel.kind}_{'archive' if archived else 'unarchive'}"})

    def delete_channel(self, channel: Channel) -> None:
        del self.channels[channel.id]
        self._tell(channel, {"type": f"{channel.kind}_deleted"})

    def convert(self, channel: Channel, *, private: bool) -> None:
        channel.private = private
        word = "private" if private else "public"
        text = f"made this channel *{word}*"
        self.post(channel, {"subtype": f"channel_convert_to_{word}", "text": text})

    def connect(self, channel: Channel, shared: bool = True) -> None:
        """Share a channel with another organisation through Slack Connect, or stop."""
        channel.shared = shared
        event: Json = {"type": "channel_shared", "connected_team_id": OTHER_TEAM_ID}
        if not shared:
            event = {
                "type": "channel_unshared",
                "previously_connected_team_id": OTHER_TEAM_ID,
                "is_ext_shared": False,
            }
        self._tell(channel, event)

    def post_as_bot(
        self, channel: Channel, text: str = "", *, name: str = "Monitoring", **fields: object
    ) -> Json:
        """Post as another integration. The text and fields are stored exactly as given."""
        author = {"bot_id": f"B{zlib.crc32(name.encode()):09X}", "username": name}
        return self.post(channel, {"subtype": "bot_message", "text": text} | author | fields)

    def post(self, channel: Channel, raw: Json) -> Json:
        """Post any message, such as a recorded event. It gets a new `ts` and this channel."""
        if channel.archived:
            raise NotPossible(f"#{channel.name} is archived")
        message = {"type": "message", "text": ""} | copy.deepcopy(raw)
        for key in ("event_ts", "channel_type", "thread_ts"):
            message.pop(key, None)
        message |= {"ts": self.next_ts(), "channel": channel.id}
        if parent := channel.messages.get(raw.get("thread_ts", "")):
            message["thread_ts"] = parent.get("thread_ts", parent["ts"])
        channel.messages[message["ts"]] = message
        self._tell_message(channel, message)
        if f"<@{BOT_USER_ID}>" in message["text"]:
            self._tell(channel, message | {"type": "app_mention", "event_ts": message["ts"]})
        self._count_replies(channel, message)
        return message

    def edit(self, message: Json, **fields: object) -> None:
        """Change a message as its author would. A field set to None is removed."""
        edited = {"user": message.get("bot_id") or message.get("user"), "ts": self.next_ts()}
        self._change(message, fields | {"edited": edited})

    def delete(self, message: Json) -> None:
        channel = self.channels[message["channel"]]
        if channel.replies(message["ts"]):
            content = message.keys() - {"type", "ts", "channel", *THREAD_KEYS}
            self._change(message, dict.fromkeys(content) | TOMBSTONE)
            return
        del channel.messages[message["ts"]]
        self._tell_hidden(channel, "message_deleted", message, deleted_ts=message["ts"])
        self._count_replies(channel, message)

    def whisper(self, channel: Channel, user_id: str, content: Json) -> Json:
        """Show the app's message to one user."""
        place = {"ts": self.next_ts(), "channel": channel.id, "visible_to": user_id}
        channel.ephemerals.append(message := self.app.author | content | place)
        self.changes.announce()
        return message

    def replies(self, root: Json) -> list[Json]:
        return self.channels[root["channel"]].replies(root["ts"])

    def bot_replies(self, root: Json) -> list[Json]:
        return [reply for reply in self.replies(root) if reply.get("bot_id") == BOT_ID]

    def bot_posts(self, channel: Channel) -> list[Json]:
        """All that the app posted in a channel, in threads or not."""
        return [m for m in channel.messages.values() if m.get("bot_id") == BOT_ID]

    def permalink(self, message: Json) -> str:
        return f"{self.url}archives/{message['channel']}/p{message['ts'].replace('.', '')}"

    def next_ts(self) -> str:
        self._last_microsecond = max(self._last_microsecond + 1, int(self.clock() * 1e6))
        return "{}.{:06}".format(*divmod(self._last_microsecond, 10**6))

    def _count_replies(self, channel: Channel, reply: Json) -> None:
        root = channel.messages.get(reply.get("thread_ts", ""))
        if root is None:
            return
        replies = channel.replies(root["ts"])
        counts: Json = dict.fromkeys(THREAD_KEYS)
        if replies:
            users = list(dict.fromkeys(r.get("user") or r.get("bot_id") for r in replies))
            values = (root["ts"], len(replies), users, len(users), replies[-1]["ts"])
            counts = dict(zip(counts, values, strict=True))
        self._change(root, counts)

    def _change(self, message: Json, fields: Json) -> None:
        previous = on_wire(message)
        message.update(copy.deepcopy(fields))
        for key in [key for key, value in fields.items() if value is None]:
            del message[key]
        channel = self.channels[message["channel"]]
        self._tell_hidden(channel, "message_changed", previous, message=on_wire(message))

    def _tell_hidden(self, channel: Channel, subtype: str, previous: Json, **more: object) -> None:
        event = {"type": "message", "subtype": subtype, "hidden": True, "ts": self.next_ts()}
        self._tell_message(channel, event | {"previous_message": on_wire(previous)} | more)

    def _tell_message(self, channel: Channel, event: Json) -> None:
        event = event | {"channel_type": channel.kind, "event_ts": event["ts"]}
        self._tell(channel, event, subscription=f"message.{channel.kind}s")

    def _tell_membership(self, channel: Channel, name: str, user: User) -> None:
        event = {"type": name, "user": user.id, "team": user.team_id}
        self._tell(channel, event | {"channel_type": channel.kind[0].upper()})

    def _tell(self, channel: Channel, event: Json, subscription: str | None = None) -> None:
        if BOT_USER_ID in channel.members and self.app.hears(subscription or event["type"]):
            event = {"event_ts": self.next_ts()} | event | {"channel": channel.id}
            self.delivery.emit(event, channel.shared)
        self.changes.announce()
