import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from bot.reading import Json, flatten, message_of, string
from memory.records.episode import Episode, Message

# People's messages carry one of these. The rest are Slack's own notices: joins, topics, pins.
SPOKEN = (None, "thread_broadcast", "file_share", "me_message")
TIMESTAMP = re.compile(r"[0-9]{1,10}(?:\.[0-9]+)?")

IsInsider = Callable[[str], Awaitable[bool]]  # neither a guest nor from another organisation


@dataclass(frozen=True)
class Post:
    """Where a message event sits, and who wrote it. An edit stands for the message it changed."""

    channel: str
    ts: str
    thread: str | None  # set for a reply
    at: datetime
    person: str | None
    edited: bool
    deleted: bool
    message: Json

    @classmethod
    def of(cls, event: Json) -> Self:
        message = message_of(event)
        ts = string(event, "deleted_ts") or string(message, "ts")
        thread = string(message, "thread_ts")
        spoken = not message.get("bot_id") and message.get("subtype") in SPOKEN
        return cls(
            channel=string(event, "channel"),
            ts=ts,
            thread=thread if thread not in ("", ts) else None,
            at=time_of(string(event, "ts")),
            person=message.get("user") if spoken else None,
            edited=message is not event,
            # A deleted message that has replies stays, as a tombstone.
            deleted=message.get("subtype") in ("message_deleted", "tombstone"),
            message=message,
        )

    @property
    def root(self) -> str:
        """The message whose thread it is in, or would start."""
        return self.thread or self.ts

    def kept_in(self, episode: Episode) -> Message:
        """Only a person's words are kept with it: the episode has the alert's."""
        words = {key: self.message.get(key) for key in ("text", "blocks")}
        return Message(
            channel=self.channel,
            ts=self.ts,
            episode=episode.id,
            audience=episode.audience,
            by=self.person,
            text=flatten(words) if self.person else "",
            changed_at=self.at.timestamp(),
        )


def time_of(ts: str) -> datetime:
    """An event that was written for `hotstove read` may have no time."""
    return datetime.fromtimestamp(float(ts) if TIMESTAMP.fullmatch(ts) else 0, UTC)
