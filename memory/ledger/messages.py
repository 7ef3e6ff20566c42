from datetime import datetime

from sqlalchemy import delete, select

from memory.ledger.part import Part
from memory.ledger.tables import messages
from memory.records.audience import Scope
from memory.records.episode import Message


class Messages(Part):
    async def get(self, channel: str, ts: str) -> Message | None:
        return await self._get(Message, messages, channel=channel, ts=ts)

    async def of(self, episode: str, scope: Scope) -> list[Message]:
        query = select(messages.c.body).where(messages.c.episode == episode)
        found = await self._all(Message, query.order_by(messages.c.at))
        return [message for message in found if message.audience in scope]

    async def put(self, message: Message) -> None:
        await self._upsert(
            messages,
            channel=message.channel,
            ts=message.ts,
            episode=message.episode,
            at=float(message.ts),
            body=self._body(message),
        )

    async def blank(self, episode: str) -> None:
        """The rows stay, so that its threads still lead to the episode."""
        query = select(messages.c.body).where(messages.c.episode == episode)
        for message in await self._all(Message, query):
            await self.put(message.model_copy(update={"text": ""}))

    async def expire(self, before: datetime) -> None:
        await self._connection.execute(delete(messages).where(messages.c.at < before.timestamp()))
