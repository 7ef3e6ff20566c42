"""The requests, through Hindsight's SDK. Importing this takes half a second."""

import asyncio
import ipaddress
import itertools
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import aiohttp
from hindsight_client import Hindsight as Client
from hindsight_client_api.exceptions import ApiException, NotFoundException
from hindsight_client_api.models.create_bank_request import CreateBankRequest
from hindsight_client_api.models.recall_request import RecallRequest
from pydantic import BaseModel

from memory.errors import Unavailable
from memory.hindsight.documents import Hit, Passage, record_tag
from memory.hindsight.server import Address, error_for

WRITE_SECONDS = 120.0  # a full batch on a busy machine
PAGE = 1000  # documents in one listing

BANK_SETTINGS = {
    "retain_extraction_mode": "chunks",  # text is kept verbatim, and no LLM is asked
    # Graph and temporal retrieval cost time and rank worse; keywords have their own index.
    "enable_graph_retrieval": False,
    "enable_temporal_retrieval": False,
    "enable_text_search": False,
    "enable_reranking": False,
}
RECALL_SETTINGS = {
    "types": ["world"],
    "budget": "low",
    "max_tokens": 16_000,  # recall has no top-k; this holds the 100 passages of its low budget
    "min_scores": {"semantic": 0.0},  # Hindsight's own floor, 0.3, drops paraphrases
    "include": {"entities": None},
}


class _Scores(BaseModel):
    semantic: float | None = None


class _Result(BaseModel):
    document_id: str | None = None
    text: str
    scores: _Scores


class _Recalled(BaseModel):
    results: list[_Result]


class Sdk:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._client = Client(address.url, address.api_key, max_attempts=1)
        if _is_loopback(urlsplit(address.url).hostname or ""):
            # The SDK's own session obeys proxy variables even for loopback, and has no switch.
            self._client.memory.api_client.rest_client._pool_manager = aiohttp.ClientSession()

    @asynccontextmanager
    async def client(self, seconds: float | None = None) -> AsyncIterator[Client]:
        """The SDK's client under a deadline. Its errors can quote incident text; ours don't."""
        seconds = seconds or WRITE_SECONDS
        try:
            async with asyncio.timeout(seconds):
                yield self._client
        except ApiException as error:
            raise error_for(error.status, str(error.body)) from None
        except TimeoutError:
            raise Unavailable(f"Hindsight didn't answer within {seconds:g} s.") from None
        except (aiohttp.ClientError, OSError) as error:
            raise Unavailable(f"Hindsight can't be reached ({type(error).__name__}).") from None
        except (ValueError, TypeError, AttributeError, LookupError):
            # The generated client trips in any of these ways over a body of the wrong shape.
            raise Unavailable("Hindsight's answer made no sense. Check HINDSIGHT_URL.") from None

    async def recall(self, bank: str, query: str, seconds: float) -> list[Hit]:
        async with self.client(seconds) as client:
            request = RecallRequest.model_validate(RECALL_SETTINGS | {"query": query})
            # The SDK's own parsing of a hundred results takes a good part of the search's time.
            response = await client.memory.recall_memories_without_preload_content(bank, request)
            body = await response.read()
            if not response.ok:
                raise error_for(response.status, repr(body))
            results = _Recalled.model_validate_json(body).results
        hits = [
            Hit(result.document_id, result.text, result.scores.semantic)
            for result in results
            if result.document_id and result.scores.semantic is not None
        ]
        return sorted(hits, key=lambda hit: (-hit.score, hit.document_id))

    async def create_bank(self, bank: str, missions: Mapping[str, str]) -> None:
        request = CreateBankRequest.model_validate({**BANK_SETTINGS, **missions})
        async with self.client() as client:
            await client.banks.create_or_update_bank(bank, request)

    async def retain(self, bank: str, passages: Sequence[Passage]) -> None:
        async with self.client() as client:
            answer = await client.aretain_batch(bank, [_item(passage) for passage in passages])
            if not answer.success:
                raise Unavailable("Hindsight didn't store what it was sent.")

    async def documents(self, bank: str, keys: Collection[str]) -> dict[str, bool]:
        """The ids of these records' documents, and whether each was stored whole."""
        tags = [record_tag(key) for key in keys]
        found: dict[str, bool] = {}
        async with self.client() as client:
            for offset in itertools.count(step=PAGE):
                page = await client.documents.list_documents(
                    bank, tags=tags, tags_match="any_strict", limit=PAGE, offset=offset
                )
                found |= {each.id: bool(each.memory_unit_count) for each in page.items}
                if len(page.items) < PAGE:
                    break
        return found

    async def delete(self, bank: str, document_ids: Collection[str]) -> None:
        for document_id in document_ids:
            async with self.client() as client:
                with suppress(NotFoundException):  # another process was first
                    await client.documents.delete_document(bank, document_id)

    async def close(self) -> None:
        await self._client.aclose()  # type: ignore[no-untyped-call]


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _item(passage: Passage) -> dict[str, object]:
    return {
        "document_id": passage.document_id,
        "content": passage.text,
        "context": passage.key,  # not embedded, but shown to reflect, which can then cite it
        "timestamp": "unset",  # a date would be embedded with the text
        "tags": [record_tag(passage.key), *passage.tags],
        "observation_scopes": "shared",  # or the record's tag would keep observations to one record
    }
