"""The episodes in a channel's history, each with what people said in its threads."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count

from bot.episodes.joining import over_at
from bot.episodes.post import Post, time_of
from bot.episodes.replay import Replay
from bot.reading import Json, Services, read_message
from memory.records.channel import Channel
from memory.records.episode import Episode, Message
from memory.records.reading import Reading, State


@dataclass
class Past:
    episode: Episode
    threads: dict[str, list[Message]] = field(default_factory=dict)  # people's, by alert message
    unread: bool = False  # Slack withheld a thread of it

    @property
    def messages(self) -> list[Message]:
        said = (message for thread in self.threads.values() for message in thread)
        return sorted(said, key=lambda message: float(message.ts))


class Timeline:
    """History gives an alert together with its last edit and its replies. They wait their turn."""

    def __init__(self, channel: Channel, services: Services) -> None:
        self.live: dict[str, Past] = {}
        self._channel = channel
        self._services = services
        self._replay = Replay(channel)
        self._later: list[tuple[datetime, int, Post, Reading]] = []
        self._order = count()

    def over_by(self, at: datetime) -> Iterator[Past]:
        """Move on in time, and give up the episodes that have ended."""
        while self._later and self._later[0][0] <= at:
            _, _, post, reading = heapq.heappop(self._later)
            self._replay.take(post, reading)
        for id in [id for id, past in self.live.items() if at >= over_at(past.episode)]:
            yield self.live.pop(id)

    def take(self, message: Json) -> Past | None:
        """The episode that an alert opens or joins. None for any other message."""
        post, reading = self._read(message)
        if post.thread or reading.heartbeat:
            return None
        # All that is left of an edited alert is often its recovery.
        if (edit := message.get("edited")) and reading.state not in (None, State.FIRING):
            self._put_off(replace(post, edited=True, at=time_of(edit["ts"])), reading)
            reading = reading.model_copy(update={"state": State.FIRING})
        _, episode = self._replay.take(post, reading)
        if not episode:
            return None
        past = self.live.setdefault(episode.id, Past(episode))
        past.threads[post.ts] = []
        return past

    def take_reply(self, past: Past, message: Json) -> None:
        post, reading = self._read(message)
        if post.thread and post.person:
            past.threads[post.thread].append(post.kept_in(past.episode))
        elif post.thread:
            self._put_off(post, reading)

    def _read(self, message: Json) -> tuple[Post, Reading]:
        event = {**message, "channel": self._channel.id}
        return Post.of(event), read_message(event, self._services)

    def _put_off(self, post: Post, reading: Reading) -> None:
        heapq.heappush(self._later, (post.at, next(self._order), post, reading))
