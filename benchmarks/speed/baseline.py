"""The usual way to build this bot: four tag-scoped recalls at once, with default retrieval."""

import asyncio
from collections.abc import Sequence

from hindsight_client import Hindsight

from memory.hindsight import Passage
from memory.hindsight.banks import ITEMS_PER_RETAIN

SCOPES = (["story"], ["cause"], ["worked"], ["failed", "made_worse", "helped_briefly"])


async def retain(client: Hindsight, bank: str, passages: Sequence[Passage]) -> None:
    items = [{"content": p.text, "document_id": p.document_id, "tags": [*p.tags]} for p in passages]
    for start in range(0, len(items), ITEMS_PER_RETAIN):
        await client.aretain_batch(bank, items[start : start + ITEMS_PER_RETAIN])


async def search(client: Hindsight, bank: str, alert: str) -> None:
    await asyncio.gather(
        *(client.arecall(bank, alert, tags=tags, tags_match="any_strict") for tags in SCOPES)
    )
