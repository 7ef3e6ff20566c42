from datetime import datetime

from sqlalchemy import bindparam, delete, select

from memory.ledger.part import Part
from memory.ledger.tables import deploys
from memory.records.audience import Scope
from memory.records.episode import Deploy

DEPLOYED = (
    select(deploys.c.body)
    .where(
        deploys.c.service == bindparam("service"),
        deploys.c.at.between(bindparam("start"), bindparam("end")),
        deploys.c.audience.in_(bindparam("scope")),
    )
    .order_by(deploys.c.at.desc())
)


class Deploys(Part):
    async def put(self, deploy: Deploy, audience: str) -> None:
        await self._upsert(
            deploys,
            channel=deploy.channel,
            ts=deploy.ts,
            audience=audience,
            service=deploy.service.casefold(),
            at=deploy.at.timestamp(),
            body=self._body(deploy),
        )

    async def between(
        self, service: str, start: datetime, end: datetime, scope: Scope
    ) -> list[Deploy]:
        """Newest first."""
        times = {"start": start.timestamp(), "end": end.timestamp()}
        return await self._all(Deploy, DEPLOYED, service=service.casefold(), scope=scope, **times)

    async def expire(self, before: datetime) -> None:
        await self._connection.execute(delete(deploys).where(deploys.c.at < before.timestamp()))
