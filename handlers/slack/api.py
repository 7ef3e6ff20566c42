"""Slack's Web API: its rate limits kept, and its failures sorted into passing and permanent."""

import logging
from asyncio import sleep
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable
from dataclasses import dataclass
from typing import Any

import aiohttp
from aiolimiter import AsyncLimiter
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from handlers.slack.blocks import Page
from memory.errors import Unavailable
from memory.ledger.jobs import Job

log = logging.getLogger(__name__)

LATE_POST_SECONDS = 20  # for a post that timed out to show, before a retry looks for it
PASSING = {"ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}
BAD_TOKEN = {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}
NOWHERE_TO_WRITE = {
    "channel_not_found",
    "not_in_channel",
    "user_not_in_channel",
    "is_archived",
    "thread_not_found",
    "message_not_found",
    "cannot_reply_to_message",
    "edit_window_closed",
}
# A burst, and the seconds that it takes to earn back.
POST_RATE = (3, 3)  # Slack takes about one post a second in a channel
CALL_RATE = (10, 15)  # and 50 edits or reads a minute


class Rejected(Exception):
    """Slack said no, and would again."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


class TimedOut(Unavailable):
    """Slack may yet do what was asked."""


class BadToken(Unavailable):
    """Work waits until the operator mends it."""


async def call(request: Awaitable[AsyncSlackResponse], needs: str = "ok") -> AsyncSlackResponse:
    """An answer that lacks the field it `needs` is an outage, like no answer."""
    try:
        response = await request
    except SlackApiError as error:
        raise _sorted(error.response) from None
    except TimeoutError:
        raise TimedOut("Slack didn't answer in time.") from None
    except (aiohttp.ClientError, ValueError) as error:
        raise Unavailable(f"Slack isn't answering ({type(error).__name__}).") from None
    if response[needs] is None:
        raise Unavailable("Slack's answer made no sense.")
    return response


def _sorted(response: Any) -> Exception:
    data = getattr(response, "data", None)
    code = data.get("error") if isinstance(data, dict) else None
    if code in BAD_TOKEN:
        return BadToken(f"Slack refused the token ({code}).")
    if code and code not in PASSING and response.status_code == 200:
        return Rejected(code)
    wait = response.headers.get("Retry-After", "")
    return Unavailable(
        f"Slack is busy ({code or 'no answer'}).", int(wait) if wait.isdigit() else None
    )


async def pages(method: Any, key: str, **arguments: Any) -> AsyncIterator[dict[str, Any]]:
    cursor = None
    while True:
        response = await call(method(cursor=cursor, limit=200, **arguments), key)
        for item in response[key]:
            yield item
        if not (cursor := (response["response_metadata"] or {}).get("next_cursor")):
            return


@dataclass(frozen=True)
class Identity:
    team: str
    user: str
    bot: str
    url: str

    def wrote(self, message: dict[str, Any]) -> bool:
        return message.get("bot_id") == self.bot or message.get("user") == self.user

    def permalink(self, channel: str, ts: str | None) -> str:
        message = f"/p{ts.replace('.', '')}" if ts else ""
        return f"{self.url}archives/{channel}{message}"


class Slack:
    def __init__(self, client: AsyncWebClient, me: Identity) -> None:
        self.client = client
        self.me = me
        self._posts: dict[str, AsyncLimiter] = defaultdict(lambda: AsyncLimiter(*POST_RATE))
        self._edits = AsyncLimiter(*CALL_RATE)
        self.reads = AsyncLimiter(*CALL_RATE)

    async def say(self, job: Job, page: Page, thread: str | None = None) -> str | None:
        """Post once for a job, however often it is retried. None if there is nowhere to post."""
        return await self.posted(job, thread) or await self.post(job, page, thread)

    async def post(self, job: Job, page: Page, thread: str | None) -> str | None:
        try:
            return await self._send(job, page, thread)
        except TimedOut:
            await sleep(LATE_POST_SECONDS)  # under the job's lease, so that no replica retries it
            raise

    async def _send(self, job: Job, page: Page, thread: str | None) -> str | None:
        await self._posts[job.channel].acquire()
        response = await self._write(
            self.client.chat_postMessage(
                channel=job.channel,
                thread_ts=thread,
                metadata={"event_type": "hotstove", "event_payload": {"key": job.key}},
                unfurl_links=False,
                unfurl_media=False,
                **page.content(),
            ),
            needs="ts",
        )
        return response["ts"] if response else None

    async def posted(self, job: Job, thread: str | None) -> str | None:
        """The post that an earlier run of this job made, if it got that far."""
        if not job.retried:
            return None
        for message in await self.read(job.channel, thread, oldest=job.asked_at - 60):
            key = message.get("metadata", {}).get("event_payload", {}).get("key")
            if key == job.key and self.me.wrote(message):
                return str(message["ts"])
        return None

    async def read(self, channel: str, thread: str | None, oldest: float) -> list[dict[str, Any]]:
        """A thread or a channel since a time, oldest first. Nothing, where Slack won't tell."""
        await self.reads.acquire()
        where = {"channel": channel, "oldest": f"{oldest:.6f}", "include_all_metadata": True}
        if thread:
            found = pages(self.client.conversations_replies, "messages", ts=thread, **where)
        else:
            found = pages(self.client.conversations_history, "messages", **where)
        try:
            return sorted([message async for message in found], key=lambda m: float(m["ts"]))
        except Rejected as error:
            log.warning("can't read history", extra={"channel": channel, "error": error.code})
            return []

    async def edit(self, channel: str, ts: str, page: Page) -> None:
        await self._edits.acquire()
        await self._write(self.client.chat_update(channel=channel, ts=ts, **page.content()))

    async def whisper(self, channel: str, user: str, page: Page, thread: str | None) -> bool:
        """False where Slack won't, as to someone who reads a channel without having joined it."""
        request = self.client.chat_postEphemeral(
            channel=channel, user=user, thread_ts=thread, **page.content()
        )
        return await self._write(request) is not None

    async def _write(
        self, request: Awaitable[AsyncSlackResponse], needs: str = "ok"
    ) -> AsyncSlackResponse | None:
        try:
            return await call(request, needs)
        except Rejected as error:
            if error.code not in NOWHERE_TO_WRITE:
                raise
            log.info("nowhere to write", extra={"error": error.code})
            return None
