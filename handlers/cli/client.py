"""Getting answers: from a server, from the bot that runs beside the command, or in process."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

import aiohttp

from handlers.questions import SOCKET, Answer, Question
from handlers.settings import Settings, load_settings, reveal
from memory.errors import Refused, Unavailable

TIMEOUT = aiohttp.ClientTimeout(total=600, connect=10)


@asynccontextmanager
async def asking(server: str | None) -> AsyncIterator[Callable[[Question], Awaitable[Answer]]]:
    settings = load_settings()
    if server:
        async with _remote_session(settings) as http:
            yield partial(_post, http, server)
    elif await bot_answers(settings, "/readyz"):
        own = {} if settings.groq_api_key else {"use_llm": False}
        async with _local_session(settings) as http:
            yield lambda question: _post(http, "http://bot", question.model_copy(update=own))
    else:
        from handlers.answers import answer  # slow imports, which the other two ways spare
        from handlers.wiring import open_bot

        async with open_bot(settings) as bot:
            yield partial(answer, bot)


def _remote_session(settings: Settings) -> aiohttp.ClientSession:
    if not settings.api_token:
        raise Refused("Set HOTSTOVE_API_TOKEN to the token that the server has.")
    headers = {"Authorization": f"Bearer {reveal(settings.api_token)}"}
    return aiohttp.ClientSession(headers=headers, timeout=TIMEOUT, trust_env=True)


def _local_session(settings: Settings) -> aiohttp.ClientSession:
    connector = aiohttp.UnixConnector(str(settings.folder / SOCKET))
    return aiohttp.ClientSession(connector=connector, timeout=TIMEOUT)


async def bot_answers(settings: Settings, path: str) -> bool:
    try:
        async with _local_session(settings) as http, http.get(f"http://bot{path}") as response:
            return response.ok
    except aiohttp.ClientError:
        return False


async def _post(http: aiohttp.ClientSession, server: str, question: Question) -> Answer:
    try:
        url = f"{server.rstrip('/')}/v1/{question.name}"
        async with http.post(url, data=question.model_dump_json()) as response:
            if response.status == 404:
                raise Refused("That server's API is off. Set HOTSTOVE_API_TOKEN there.")
            answer: Answer = await response.json()
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        raise Unavailable(
            f"No answer from Hotstove at that address ({type(error).__name__})."
        ) from None
    if not response.ok:
        raise Refused(str(answer.get("error", response.reason)))
    return answer
