"""Episodes are kept for good, so what runs often must find its rows by an index."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Select, bindparam, func, select, update

from memory.ledger.part import Part
from memory.ledger.tables import episodes, messages
from memory.records.audience import WORKSPACE, Scope
from memory.records.episode import Episode
from memory.records.reading import Reading
from memory.records.summary import Summary

STRIP_BATCH = 50  # so that a sweep holds the write lock only briefly

HOLDING = (
    select(episodes.c.body)
    .join(messages, messages.c.episode == episodes.c.id)
    .where(messages.c.channel == bindparam("channel"), messages.c.ts == bindparam("ts"))
)
_READINGS = (
    select(episodes.c.id, episodes.c.reading)
    .where(episodes.c.channel == bindparam("channel"))
    .order_by(episodes.c.opened_at)
)
_OF_RULE = episodes.c.rule == bindparam("rule")
RECENT_READINGS = _READINGS.where(_OF_RULE, episodes.c.seen_at > bindparam("after"))
OPEN_READINGS = _READINGS.where(episodes.c.live, episodes.c.rank.is_not(None))
OPEN_READINGS_OF_RULE = OPEN_READINGS.where(_OF_RULE)
CROWD = select(func.count()).where(
    episodes.c.channel == bindparam("channel"),
    episodes.c.opened_at > bindparam("opened"),
    episodes.c.seen_at > bindparam("seen"),
)


class Episodes(Part):
    async def get(self, id: str) -> Episode | None:
        return await self._get(Episode, episodes, id=id)

    async def holding(self, channel: str, ts: str) -> Episode | None:
        """The episode that a message belongs to."""
        return await self._first(Episode, HOLDING, channel=channel, ts=ts)

    async def readings(self, channel: str, rule: str, seen_after: datetime) -> dict[str, Reading]:
        """The alerts of one rule's episodes, by id and oldest first."""
        after = seen_after.timestamp()
        return await self._readings(RECENT_READINGS, channel=channel, rule=rule, after=after)

    async def open_readings(self, channel: str, rule: str | None = None) -> dict[str, Reading]:
        """Likewise, of the episodes that have fired and not ended."""
        query = OPEN_READINGS if rule is None else OPEN_READINGS_OF_RULE
        return await self._readings(query, channel=channel, rule=rule)

    async def _readings(self, query: Select[Any], **values: Any) -> dict[str, Reading]:
        rows = await self._connection.execute(query, values)
        return {id: Reading.model_validate_json(reading) for id, reading in rows}

    async def count(self, channel: str, opened_after: datetime, seen_after: datetime) -> int:
        times = {"opened": opened_after.timestamp(), "seen": seen_after.timestamp()}
        return await self._connection.scalar(CROWD, {"channel": channel, **times}) or 0

    async def opened(self, start: datetime, end: datetime, scope: Scope) -> list[Episode]:
        query = select(episodes.c.body).where(
            episodes.c.opened_at >= start.timestamp(),
            episodes.c.opened_at < end.timestamp(),
            episodes.c.audience.in_(scope),
        )
        return await self._all(Episode, query.order_by(episodes.c.opened_at))

    async def summaries(self, scope: Scope, since: datetime) -> list[Summary]:
        """Of the episodes that are live, or were opened since then. Oldest first."""
        query = select(episodes.c.summary).where(
            episodes.c.live | (episodes.c.opened_at >= since.timestamp()),
            episodes.c.audience.in_(scope),
            episodes.c.summary.is_not(None),
        )
        # Asked to sort, SQLite would walk every episode in order of opening.
        rows = (await self._connection.scalars(query)).all()
        return await asyncio.to_thread(_oldest_first, rows)

    async def live(self, channel: str | None = None) -> list[Episode]:
        query = select(episodes.c.body).where(episodes.c.live)
        if channel:
            query = query.where(episodes.c.channel == channel)
        return await self._all(Episode, query.order_by(episodes.c.opened_at))

    async def open_ids(self, scope: Scope, channel: str | None = None) -> list[str]:
        """The most severe first, then the oldest. Load only those that are shown."""
        query = _fired(scope, channel).where(episodes.c.live)
        order = episodes.c.rank.desc(), episodes.c.opened_at
        return list(await self._connection.scalars(query.order_by(*order)))

    async def latest_ids(self, scope: Scope, channel: str, limit: int) -> list[str]:
        query = _fired(scope, channel).order_by(episodes.c.opened_at.desc()).limit(limit)
        return list(await self._connection.scalars(query))

    async def named(self, ids: Sequence[str]) -> list[Episode]:
        """In the order given."""
        found = await self._all(Episode, select(episodes.c.body).where(episodes.c.id.in_(ids)))
        return sorted(found, key=lambda episode: ids.index(episode.id))

    async def mentioning(self, incident: str) -> list[Episode]:
        """Those that were taught as an incident, or whose advice names it. It reads every row."""
        named = episodes.c.body.contains(to_json(incident).decode(), autoescape=True)
        return await self._all(Episode, select(episodes.c.body).where(named))

    async def make_private(self, channel: str) -> None:
        """In one statement, since a channel can have years of them."""
        public, private = (f'"audience":"{audience}"' for audience in (WORKSPACE, channel))
        await self._connection.execute(
            update(episodes)
            .where(episodes.c.channel == channel, episodes.c.audience == WORKSPACE)
            .values(audience=channel, body=func.replace(episodes.c.body, public, private))
        )

    async def strip(self, before: datetime) -> None:
        """Drop the text of old episodes, and keep what the scorecard counts."""
        query = select(episodes.c.body).where(
            ~episodes.c.stripped, ~episodes.c.live, episodes.c.seen_at < before.timestamp()
        )
        for episode in await self._all(Episode, query.limit(STRIP_BATCH)):
            await self.put(episode.without_text(), stripped=True)

    async def put(self, episode: Episode, stripped: bool = False) -> None:
        await self._upsert(
            episodes,
            id=episode.id,
            channel=episode.channel,
            audience=episode.audience,
            rule=episode.reading.rule,
            live=episode.ending is None,
            stripped=stripped,
            rank=episode.rank,
            opened_at=episode.opened_at.timestamp(),
            seen_at=episode.seen_at.timestamp(),
            summary=self._body(Summary.of(episode)) if episode.count else None,
            reading=self._body(episode.reading),
            body=self._body(episode),
        )


def _fired(scope: Scope, channel: str | None) -> Select[tuple[str]]:
    query = select(episodes.c.id).where(
        episodes.c.rank.is_not(None), episodes.c.audience.in_(scope)
    )
    return query.where(episodes.c.channel == channel) if channel else query


def _oldest_first(rows: Sequence[str]) -> list[Summary]:
    return sorted(map(_summary, rows), key=lambda summary: summary.opened_at)


@lru_cache(maxsize=10_000)  # few change between two reports, and new objects cost a collection
def _summary(row: str) -> Summary:
    return Summary.model_validate_json(row)
