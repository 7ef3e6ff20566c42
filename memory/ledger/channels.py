from sqlalchemy import select

from memory.ledger.part import Part
from memory.ledger.tables import channels
from memory.records.channel import Channel


class Channels(Part):
    async def get(self, id: str) -> Channel:
        return await self._get(Channel, channels, id=id) or Channel(id=id, watching=False)

    async def all(self) -> list[Channel]:
        return await self._all(Channel, select(channels.c.body).order_by(channels.c.id))

    async def put(self, channel: Channel) -> None:
        await self._upsert(channels, id=channel.id, body=self._body(channel))
