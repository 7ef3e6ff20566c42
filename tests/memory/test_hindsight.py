import asyncio
import subprocess
import sys
import uuid

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from memory.errors import Refused, Unavailable
from memory.hindsight import Address, Hindsight, Passage, banks

SEEN = Passage("INC-1", "seen", "Checkout ran out of database connections")
TRIED = Passage("INC-1", "attempt-0", "Restarting the pods made it worse", ("made_worse",))
OTHER = Passage("INC-10", "seen", "The TLS certificate of the mail relay expired")


@pytest.fixture
async def hindsight(hindsight_address):
    hindsight = Hindsight(lambda: hindsight_address, uuid.uuid4().hex)
    yield hindsight
    await hindsight.drop_bank("team")
    await hindsight.close()


@pytest.fixture
async def impostor():
    """Makes a Hindsight whose server answers every request with the given handler."""
    opened = []

    async def start(handler, **options):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", handler)
        server = TestServer(app)
        await server.start_server()
        hindsight = Hindsight(lambda: Address(str(server.make_url(""))), "ledger", **options)
        opened.extend([hindsight, server])
        return hindsight

    yield start
    for each in opened:
        await each.close()


async def texts(hindsight, audience="team"):
    return {hit.text for hit in await hindsight.search(audience, "outage")}


async def test_the_closest_passage_comes_first_and_names_its_record(hindsight):
    await hindsight.retain("team", [SEEN, TRIED, OTHER])
    best, *rest = await hindsight.search("team", "connection pool exhausted")
    assert (best.key, best.part, best.text) == ("INC-1", "seen", SEEN.text)
    assert all(hit.score < best.score for hit in rest)


async def test_a_distant_paraphrase_is_not_dropped(hindsight):
    await hindsight.retain("team", [SEEN])
    [hit] = await hindsight.search("team", "nobody can buy anything")
    assert 0 < hit.score < 0.3


async def test_a_record_that_shrinks_or_changes_keeps_no_old_passage(hindsight):
    await hindsight.retain("team", [SEEN, TRIED, OTHER])
    await hindsight.retain("team", [Passage("INC-1", "seen", "Checkout was down")])
    assert await texts(hindsight) == {"Checkout was down", OTHER.text}


async def test_retaining_twice_keeps_one_copy(hindsight):
    await hindsight.retain("team", [SEEN, TRIED])
    await hindsight.retain("team", [SEEN, TRIED])
    assert await hindsight.count("team") == 2


@pytest.mark.parametrize("key", ["INC-1", "docs/2024 é/../db.md#What? 100%", "a/chunks", "a\nb"])
async def test_forgetting_removes_one_record_and_can_be_repeated(hindsight, key):
    await hindsight.retain("team", [Passage(key, "seen", "Checkout was down"), OTHER])
    assert {hit.key for hit in await hindsight.search("team", "outage")} == {key, OTHER.key}
    await hindsight.forget("team", key)
    await hindsight.forget("team", key)
    assert await texts(hindsight) == {OTHER.text}


async def test_another_audience_finds_nothing(hindsight):
    await hindsight.retain("team", [SEEN])
    await hindsight.forget("C123", SEEN.key)
    assert await texts(hindsight, "C123") == set()
    assert await hindsight.count("C123") == 0
    assert await hindsight.count("team") == 1


async def test_a_query_with_no_word_finds_nothing(hindsight):
    await hindsight.retain("team", [SEEN])
    assert await hindsight.search("team", "🔥 !!!") == []


async def test_content_that_hindsight_rejects_is_refused(hindsight):
    with pytest.raises(Refused):
        await hindsight.retain("team", [Passage("INC-1", "seen", " ")])


async def test_loopback_ignores_proxy_variables(hindsight, monkeypatch, unused_tcp_port):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{unused_tcp_port}")
    monkeypatch.setenv("no_proxy", "")
    await hindsight.retain("team", [SEEN])
    assert await texts(hindsight) == {SEEN.text}


async def test_a_wrong_key_names_the_setting(hindsight_address):
    hindsight = Hindsight(lambda: Address(hindsight_address.url, "wrong"), "ledger")
    with pytest.raises(Unavailable, match="HINDSIGHT_API_KEY"):
        await hindsight.search("team", "outage")
    await hindsight.close()


async def test_a_server_that_moves_is_followed_at_once(hindsight_address, unused_tcp_port):
    address = None
    hindsight = Hindsight(lambda: address, uuid.uuid4().hex)
    with pytest.raises(Unavailable, match="isn't running"):
        await hindsight.search("team", "outage")
    address = Address(f"http://127.0.0.1:{unused_tcp_port}")
    with pytest.raises(Unavailable, match="can't be reached"):
        await hindsight.search("team", "outage")
    address = hindsight_address
    assert await hindsight.search("team", "outage") == []
    await hindsight.close()


@pytest.mark.parametrize(
    ("status", "body"),
    [
        *((200, body) for body in ("<html>", "[]", "null", "{}")),
        *((status, "no") for status in (404, 422, 429, 500)),
    ],
)
async def test_nonsense_is_an_outage(impostor, status, body):
    async def answer(request):
        return web.Response(status=status, text=body, content_type="application/json")

    hindsight = await impostor(answer)
    for call in (
        hindsight.search("team", "outage"),
        hindsight.retain("team", [SEEN]),
        hindsight.forget("team", SEEN.key),
        hindsight.count("team"),
    ):
        with pytest.raises(Unavailable):
            await call


async def test_a_slow_search_is_given_up(impostor, monkeypatch):
    async def hang(request):
        await asyncio.Event().wait()

    monkeypatch.setattr(banks, "SEARCH_SECONDS", 0.01)
    with pytest.raises(Unavailable, match="didn't answer"):
        await (await impostor(hang)).search("team", "outage")


async def test_after_a_failure_searches_leave_the_server_alone_for_a_moment(impostor):
    now, requests = 0, []

    async def fail(request):
        requests.append(now)
        return web.Response(status=503)

    hindsight = await impostor(fail, clock=lambda: now)
    for now in (0, 1, banks.QUIET_SECONDS):  # noqa: B007
        with pytest.raises(Unavailable):
            await hindsight.search("team", "outage")
    assert requests == [0, banks.QUIET_SECONDS]


def test_the_slow_sdk_is_not_imported_until_it_is_needed():
    script = "import sys, memory.hindsight; print('hindsight_client_api' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
