"""Past alerts that people worked on, as draft incidents for someone to confirm."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from bot.actions.evidence import evidence_in
from bot.bot import Bot
from bot.episodes.joining import EXPIRY
from bot.episodes.past import Past, Timeline
from bot.episodes.post import time_of
from bot.episodes.thread import MOST_PASTES
from bot.incidents.threads import own_thread, thread_digest
from bot.reading import Json
from bot.teaching.conversation import Try, read_conversation
from bot.teaching.form import LONGEST_TEXT
from bot.teaching.talk import Stage
from bot.teaching.teach import free_id
from memory.records.channel import Channel
from memory.records.episode import Ending, Episode
from memory.records.incident import Attempt, Incident, Outcome, Unsettled
from memory.records.reading import State
from memory.records.record import Forgotten

# History is read from this long before the start, to tell a repeat from a new episode.
LEAD_IN = EXPIRY
# With no step or cause that can be read, it takes this many messages to show that people worked.
DISCUSSION = 5


class Fate(StrEnum):
    DRAFTED = "drafted"
    KNOWN = "known"
    FORGOTTEN = "forgotten"
    DISMISSED = "dismissed"
    LIVE = "live"
    UNATTENDED = "unattended"
    UNREAD = "unread"


SETTLED = {
    None: Fate.LIVE,
    Ending.TAUGHT: Fate.KNOWN,
    Ending.FALSE_ALARM: Fate.DISMISSED,
    Ending.SELF_CLEARED: Fate.DISMISSED,
}


class _Known:
    """The threads that are already in memory, or were taken out of it."""

    def __init__(self) -> None:
        self._revision = 0
        self._fates: dict[str | None, Fate] = {}

    async def fate(self, bot: Bot, digests: list[str]) -> Fate | None:
        library = await bot.ledger.library()
        for record in [change.record for change in library.since(self._revision)]:
            if isinstance(record, Incident):
                self._fates[own_thread(record)] = Fate.KNOWN
            elif isinstance(record, Forgotten):
                self._fates[record.digest] = Fate.KNOWN if record.merged_into else Fate.FORGOTTEN
        self._revision = library.revision
        return next(filter(None, map(self._fates.get, digests)), None)


@dataclass
class Backfill:
    bot: Bot
    channel: Channel
    since: datetime
    read_thread: Callable[[Json], Awaitable[Sequence[Json] | None]]  # None: Slack won't say
    permalink: Callable[[str, str], str]

    fates: Counter[Fate] = field(default_factory=Counter)
    drafts: list[Incident] = field(default_factory=list)
    _watched: dict[str | None, Episode] = field(default_factory=dict)
    _known: _Known = field(default_factory=_Known)

    async def run(self, history: Sequence[Json], progress: Callable[[int, int], None]) -> None:
        """Each draft is stored as its episode ends, so a run that is cut short keeps its work."""
        now = self.bot.now()
        async with self.bot.ledger.read() as tx:
            audiences = (self.channel.id, *self.channel.scope)
            watched = await tx.episodes.opened(self.since - LEAD_IN, now, audiences)
        self._watched = {each.thread: each for each in watched if each.channel == self.channel.id}
        timeline = Timeline(self.channel, await self.bot.services(self.channel.scope))
        for done, message in enumerate(history, 1):
            for over in timeline.over_by(time_of(message["ts"])):
                await self._settle(over)
            past = timeline.take(self.bot.ledger.masker.data(message))
            if past and past.episode.opened_at >= self.since and message.get("reply_count"):
                await self._read_replies(timeline, past, message)
            progress(done, len(history))
            await asyncio.sleep(0)  # lets Ctrl-C through a long run of messages with no thread
        for over in [*timeline.over_by(now), *timeline.live.values()]:
            await self._settle(over)

    async def _read_replies(self, timeline: Timeline, past: Past, alert: Json) -> None:
        replies = await self.read_thread(alert)
        for reply in replies or ():
            timeline.take_reply(past, self.bot.ledger.masker.data(reply))
        if replies is None and (episode := self._watched.get(alert["ts"])):
            async with self.bot.ledger.read() as tx:
                kept = await tx.messages.of(episode.id, self.channel.scope)
            past.threads[alert["ts"]] = [message for message in kept if message.by]
        past.unread |= replies is None and not past.threads[alert["ts"]]

    async def _settle(self, past: Past) -> None:
        if past.episode.opened_at >= self.since:
            self.fates[await self._fate(past)] += 1

    async def _fate(self, past: Past) -> Fate:
        digests = [thread_digest(self.channel.id, ts) for ts in past.threads]
        if fate := await self._known.fate(self.bot, digests):
            return fate
        for episode in filter(None, map(self._watched.get, past.threads)):
            if episode.ending in SETTLED:
                return SETTLED[episode.ending]
        if past.unread:
            return Fate.UNREAD
        busiest = max(past.threads, key=lambda ts: len(past.threads[ts]))
        draft = draft_of(past, busiest, self.permalink(self.channel.id, busiest))
        if not draft:
            return Fate.UNATTENDED
        async with self.bot.ledger.write() as tx:
            if fate := await self._known.fate(self.bot, digests):  # another run got there first
                return fate
            self.drafts.append(draft.model_copy(update={"id": await free_id(tx)}))
            await tx.records.put(self.drafts[-1])
        return Fate.DRAFTED


def draft_of(past: Past, thread: str, link: str) -> Incident | None:
    """None when nobody worked on it. It has no id yet."""
    episode, messages = past.episode, past.messages
    account = read_conversation(messages, episode.reading.service)
    tries = [one for one in account.tries if one.stage > Stage.SUGGESTED]
    if not tries and not account.cause and len(messages) < DISCUSSION:
        return None
    settled = [(one, one.outcome) for one in tries if one.outcome]
    pasted = [evidence for message in messages if (evidence := evidence_in(message.text))]
    return Incident(
        id="",
        audience=episode.audience,
        title=episode.reading.title,
        service=episode.reading.service,
        environment=episode.reading.environment,
        severity=episode.reading.severity,
        started_at=episode.opened_at,
        resolved_at=episode.seen_at if episode.state is State.RESOLVED else None,
        alert=episode.reading.text,
        symptoms="\n".join(pasted[:MOST_PASTES])[:LONGEST_TEXT].strip(),
        root_cause=account.cause,
        attempts=tuple(_attempt(number, *one) for number, one in enumerate(settled)),
        unsettled=tuple(
            Unsettled(action=one.action, command=one.command, tried_by=one.by)
            for one in tries
            if not one.outcome
        ),
        link=link,
        digest=thread_digest(episode.channel, thread),
        draft=True,
    )


def _attempt(number: int, one: Try, outcome: Outcome) -> Attempt:
    return Attempt(
        number=number,
        action=one.action,
        outcome=outcome,
        why=one.reason,
        command=one.command,
        quote=one.quote,
        tried_by=one.by,
    )
