from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import ValidationError
from sqlalchemy import bindparam, func, select, update

from memory.errors import Refused, first_fault
from memory.ledger.facts import Counters
from memory.ledger.part import Part, upsert
from memory.ledger.tables import records
from memory.library import Change, R
from memory.records.record import RECORD, Record, key_of, record_key

PUT = upsert(
    records,
    "UPDATE SET audience = excluded.audience, revision = excluded.revision, body = excluded.body",
)
SINCE = (
    select(records)
    .where(records.c.revision > bindparam("revision"))
    .order_by(records.c.revision)
    .limit(bindparam("most"))
)
UNINDEXED_KEYS = select(records.c.key).where(records.c.indexed != records.c.revision)


@dataclass(frozen=True)
class Unindexed(Change):
    indexed_audience: str | None  # the bank that holds its older passages


class Records(Part):
    async def get(self, kind: type[R], id: str) -> R | None:
        """A record of any audience."""
        return await self._get(kind, records, key=record_key(kind, id))

    async def put(self, *batch: Record) -> None:
        if not batch:
            return
        last = await self._revise(len(batch))
        rows = [
            {
                "key": key_of(record),
                "audience": record.audience,
                "revision": revision,
                "indexed": 0,
                "indexed_audience": None,
                "body": self._readable_body(record),
            }
            for revision, record in enumerate(batch, last - len(batch) + 1)
        ]
        await self._connection.execute(PUT, rows)

    async def remove(self, record: Record) -> None:
        gone = update(records).where(records.c.key == key_of(record))
        await self._connection.execute(gone.values(body=None, revision=await self._revise(1)))

    async def since(self, revision: int, limit: int) -> list[Change]:
        rows = await self._connection.execute(SINCE, {"revision": revision, "most": limit})
        return [Change(row.key, row.revision, _record(row.body)) for row in rows]

    async def unindexed(self, limit: int) -> list[Unindexed]:
        """What Hindsight lacks, newest first, so that a lesson never waits behind an import."""
        query = select(records).where(records.c.indexed != records.c.revision)
        rows = await self._connection.execute(
            query.order_by(records.c.revision.desc()).limit(limit)
        )
        return [
            Unindexed(row.key, row.revision, _record(row.body), row.indexed_audience)
            for row in rows
        ]

    async def unindexed_keys(self) -> set[str]:
        return set(await self._connection.scalars(UNINDEXED_KEYS))

    async def count(self) -> int:
        return await self._connection.scalar(select(func.count(records.c.body))) or 0

    async def count_unindexed(self) -> int:
        query = select(func.count()).where(records.c.indexed != records.c.revision)
        return await self._connection.scalar(query) or 0

    async def oldest_and_newest_indexed(self) -> list[Record]:
        """Of each bank."""
        held = (records.c.indexed == records.c.revision, records.c.indexed_audience.is_not(None))
        oldest, newest = (
            select(end(records.c.revision)).where(*held).group_by(records.c.indexed_audience)
            for end in (func.min, func.max)
        )
        query = select(records.c.body).where(records.c.revision.in_(oldest.union(newest)))
        return [RECORD.validate_json(body) for body in await self._connection.scalars(query)]

    async def audiences(self) -> set[str]:
        """Every audience that has a record, or had one that was removed."""
        return set(await self._connection.scalars(select(records.c.audience).distinct()))

    async def mark_indexed(self, changes: Sequence[Change]) -> None:
        statement = (
            update(records)
            .where(records.c.key == bindparam("which"))
            .values(indexed=bindparam("sent"), indexed_audience=bindparam("bank"))
        )
        rows = [
            {"which": c.key, "sent": c.revision, "bank": c.record.audience if c.record else None}
            for c in changes
        ]
        await self._connection.execute(statement, rows)

    async def mark_all_unindexed(self) -> None:
        """Removed records too, which a restored Hindsight may hold again."""
        bank = func.coalesce(records.c.indexed_audience, records.c.audience)
        await self._connection.execute(update(records).values(indexed=0, indexed_audience=bank))

    def _readable_body(self, record: Record) -> str:
        """Every process loads every record, so one that can't be read back would stop them all."""
        body = self._body(record)
        try:
            RECORD.validate_json(body.encode(errors="replace"))
        except ValidationError as error:
            fix = "Narrow HOTSTOVE_SECRET_PATTERNS."
            raise Refused(f"Masking would break this record. {first_fault(error)} {fix}") from None
        return body

    async def _revise(self, count: int) -> int:
        return await Counters(self._connection, self._masker).add("revision", count)


def _record(body: str | None) -> Record | None:
    return RECORD.validate_json(body) if body else None
