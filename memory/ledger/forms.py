from datetime import datetime

from sqlalchemy import delete, select

from memory.ledger.part import Part
from memory.ledger.tables import forms
from memory.records.form import Form


class Forms(Part):
    async def get(self, id: str) -> Form | None:
        return await self._get(Form, forms, id=id)

    async def all(self) -> list[Form]:
        return await self._all(Form, select(forms.c.body))

    async def remove(self, form: Form) -> None:
        await self._connection.execute(delete(forms).where(forms.c.id == form.id))

    async def put(self, form: Form) -> None:
        await self._upsert(forms, id=form.id, at=form.at.timestamp(), body=self._body(form))

    async def expire(self, before: datetime) -> None:
        await self._connection.execute(delete(forms).where(forms.c.at < before.timestamp()))
