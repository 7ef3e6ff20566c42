"""One ledger's banks, on a server that may be down, still starting, or have moved."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from memory.errors import Refused, Unavailable
from memory.hindsight.documents import Hit, Passage
from memory.hindsight.server import Address, BadRequest, NoBank

if TYPE_CHECKING:
    from hindsight_client import Hindsight as Client

    from memory.hindsight.sdk import Sdk

SEARCH_SECONDS = 2.0  # a card from keywords now is worth more than a better one later
PATIENT_SECONDS = 15.0  # for a command, whose answer nobody will edit later
QUIET_SECONDS = 5.0  # after a failed search, so that an outage delays one card and not each
QUERY_CHARACTERS = 1500  # Hindsight drops what follows 500 tokens, and embedding is the slow step
ITEMS_PER_RETAIN = 200
KEYS_PER_LISTING = 40  # they travel in the URL


class Hindsight:
    """Raises Unavailable for any outage, and Refused for passages that Hindsight won't take."""

    def __init__(
        self,
        locate: Callable[[], Address | None],
        ledger_id: str,
        clock: Callable[[], float] = time.monotonic,
        patient: bool = False,
    ) -> None:
        self._locate = locate
        self._ledger_id = ledger_id
        self._clock = clock
        self._search_seconds = PATIENT_SECONDS if patient else SEARCH_SECONDS
        self._sdk: Sdk | None = None
        self._quiet_until = 0.0

    @property
    def started(self) -> bool:
        return self._locate() is not None

    def bank(self, audience: str) -> str:
        return f"hotstove-{self._ledger_id}-{audience}"

    async def search(self, audience: str, text: str) -> list[Hit]:
        """The passages of this one audience that are closest in meaning, best first."""
        query = text.strip()[:QUERY_CHARACTERS]
        if not re.search(r"\w", query):
            return []
        sdk = await self._connect()
        if self._clock() < self._quiet_until:
            raise Unavailable("Hindsight failed a moment ago.")
        try:
            return await sdk.recall(self.bank(audience), query, self._search_seconds)
        except NoBank:
            return []
        except Unavailable as error:
            if not isinstance(error, BadRequest):
                self._quiet_until = self._clock() + QUIET_SECONDS
            raise

    async def retain(self, audience: str, passages: Sequence[Passage]) -> None:
        """Make these the only passages of their records. They can be found when it returns."""
        if not passages:
            return
        sdk, bank = await self._connect(), self.bank(audience)
        await self.create_bank(audience)
        held = await self._documents(audience, {passage.key for passage in passages})
        wanted = {passage.document_id: passage for passage in passages}
        missing = [passage for id, passage in wanted.items() if not held.get(id)]
        try:
            for start in range(0, len(missing), ITEMS_PER_RETAIN):
                await sdk.retain(bank, missing[start : start + ITEMS_PER_RETAIN])
        except BadRequest as error:
            raise Refused(str(error)) from None
        await sdk.delete(bank, held.keys() - wanted.keys())

    async def forget(self, audience: str, *keys: str) -> None:
        """Remove every passage of these records."""
        sdk = await self._connect()
        await sdk.delete(self.bank(audience), await self._documents(audience, keys))

    async def holds(self, audience: str, passages: Sequence[Passage]) -> bool:
        held = await self._documents(audience, {passage.key for passage in passages})
        return all(held.get(passage.document_id) for passage in passages)

    async def count(self, audience: str, seconds: float | None = None) -> int:
        """How many passages the audience's bank holds."""
        with suppress(NoBank):
            async with self.client(seconds) as client:
                return (await client.documents.list_documents(self.bank(audience), limit=0)).total
        return 0

    async def create_bank(self, audience: str, **missions: str) -> None:
        """An upsert. Hindsight would otherwise create the bank with LLM extraction turned on."""
        sdk = await self._connect()
        await sdk.create_bank(self.bank(audience), missions)

    async def drop_bank(self, audience: str) -> None:
        with suppress(NoBank):
            async with self.client() as client:
                await client.banks.delete_bank(self.bank(audience))

    @asynccontextmanager
    async def client(self, seconds: float | None = None) -> AsyncIterator["Client"]:
        sdk = await self._connect()
        async with sdk.client(seconds) as client:
            yield client

    async def close(self) -> None:
        sdk, self._sdk = self._sdk, None
        if sdk:
            await sdk.close()

    async def _connect(self) -> "Sdk":
        address = self._locate()
        if address is None:
            raise Unavailable("Hindsight isn't running.")
        if self._sdk and self._sdk.address != address:
            self._quiet_until = 0.0
            await self.close()
        if not self._sdk:
            module = await asyncio.to_thread(import_module, "memory.hindsight.sdk")
            self._sdk = self._sdk or module.Sdk(address)  # another task may have been first
        return self._sdk

    async def _documents(self, audience: str, keys: Collection[str]) -> dict[str, bool]:
        sdk, listed = await self._connect(), list(keys)
        found: dict[str, bool] = {}
        with suppress(NoBank):
            for start in range(0, len(listed), KEYS_PER_LISTING):
                some = listed[start : start + KEYS_PER_LISTING]
                found |= await sdk.documents(self.bank(audience), some)
        return found
