"""Takes events and interactions to the app, over Socket Mode or as signed HTTP requests."""

import asyncio
import copy
import hmac
import json
import secrets
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlencode

import aiohttp
from aiohttp import WSMsgType, web

from hotstove_sandbox.changes import Changes
from hotstove_sandbox.errors import NotPossible
from hotstove_sandbox.faults import Faults
from hotstove_sandbox.manifest import APP_ID, BOT_USER_ID, TEAM_ID, App
from hotstove_sandbox.text import Json

ACK_SECONDS = 3.0
MOST_CONNECTIONS = 10
# Slack retries at once, after a minute and after five. No test wants to wait that long.
RETRY_DELAYS = (0.0, 2.0, 10.0)


@dataclass
class Envelope:
    """One try at delivery. `latency` is the seconds until its ack, or None without one."""

    type: str
    payload: Json
    retry: int = 0
    latency: float | None = None


@dataclass(eq=False)
class Connection:
    socket: web.WebSocketResponse
    deaf: bool = False
    awaited: dict[str, asyncio.Future[Json | None]] = field(default_factory=dict)


class Delivery:
    def __init__(self, app: App, faults: Faults, changes: Changes) -> None:
        self.request_url: str | None = None
        self.retry_delays: tuple[float, ...] = RETRY_DELAYS
        self.ack_seconds = ACK_SECONDS
        self.connections: list[Connection] = []
        self.envelopes: list[Envelope] = []
        self.pending: set[asyncio.Task[None]] = set()
        self._app = app
        self._faults = faults
        self._changes = changes
        self._tickets: set[str] = set()

    def emit(self, event: Json, shared: bool = False) -> None:
        """Send an event in the background, and retry it until it is acknowledged."""
        if self._faults.discard_events:
            return
        payload = {
            "type": "event_callback",
            "team_id": TEAM_ID,
            "api_app_id": APP_ID,
            "event": copy.deepcopy(event),
            "event_id": f"Ev{secrets.token_hex(5).upper()}",
            "event_time": int(float(event["event_ts"])),
            "authorizations": [{"team_id": TEAM_ID, "user_id": BOT_USER_ID, "is_bot": True}],
            "is_ext_shared_channel": shared,
        }
        self.pending.add(task := asyncio.create_task(self._deliver(payload)))
        task.add_done_callback(self.pending.discard)
        task.add_done_callback(lambda _: self._changes.announce())

    async def ask(self, kind: str, payload: Json) -> Json:
        """Send a command or an interaction, which is never retried, and return its ack."""
        ack = await self._send(Envelope(kind, copy.deepcopy(payload)))
        if ack is None:
            raise NotPossible(f"{self._app.name} did not respond in time")
        return ack

    async def disconnect(self, reason: str = "refresh_requested") -> None:
        """Ask the app to reconnect, and send nothing more down its present sockets."""
        for connection in list(self.connections):
            connection.deaf = True
            await connection.socket.send_json({"type": "disconnect", "reason": reason})

    def deafen(self) -> None:
        """The present sockets go on answering pings, but what is sent to them is lost."""
        for connection in self.connections:
            connection.deaf = True

    def ticket(self) -> str:
        self._tickets.add(ticket := secrets.token_hex(12))
        return ticket

    async def serve_socket(self, request: web.Request) -> web.WebSocketResponse:
        ticket = request.query.get("ticket")
        if ticket not in self._tickets or len(self.connections) >= MOST_CONNECTIONS:
            raise web.HTTPForbidden(text="A used ticket, or too many connections")
        self._tickets.remove(ticket)
        socket = web.WebSocketResponse(timeout=1)
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": len(self.connections) + 1})
        self.connections.append(connection := Connection(socket))
        self._changes.announce()
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    ack = frame.json()
                    _settle(connection.awaited.get(ack["envelope_id"]), ack.get("payload") or {})
        finally:
            self.connections.remove(connection)
            for answer in connection.awaited.values():
                _settle(answer, None)
            self._changes.announce()
        return socket

    async def close(self) -> None:
        for task in self.pending:
            task.cancel()
        closing = [connection.socket.close() for connection in self.connections]
        await asyncio.gather(*self.pending, *closing, return_exceptions=True)

    async def _deliver(self, payload: Json) -> None:
        acks_wanted = 2 if self._faults.duplicate_events else 1
        for retry, delay in enumerate((0.0, *self.retry_delays)):
            await asyncio.sleep(delay)
            if await self._send(Envelope("events_api", payload, retry)) is not None:
                acks_wanted -= 1
            if not acks_wanted:
                return

    async def _send(self, envelope: Envelope) -> Json | None:
        self.envelopes.append(envelope)
        started, ack = time.monotonic(), None
        with suppress(TimeoutError, ConnectionError, aiohttp.ClientError):
            async with asyncio.timeout(self.ack_seconds):
                if self.request_url:
                    ack = await self._over_http(envelope, self.request_url)
                elif self.connections:
                    ack = await self._over_socket(envelope)
        if ack is not None:
            envelope.latency = time.monotonic() - started
        self._changes.announce()
        return ack

    async def _over_socket(self, envelope: Envelope) -> Json | None:
        connection = self.connections[0]
        self.connections.append(self.connections.pop(0))
        frame = {
            "envelope_id": (envelope_id := str(uuid.uuid4())),
            "type": envelope.type,
            "payload": envelope.payload,
            "accepts_response_payload": envelope.type != "events_api",
            "retry_attempt": envelope.retry,
            "retry_reason": "timeout" if envelope.retry else "",
        }
        answer: asyncio.Future[Json | None] = asyncio.Future()
        connection.awaited[envelope_id] = answer
        try:
            if not connection.deaf:
                await connection.socket.send_json(frame)
            return await answer
        finally:
            del connection.awaited[envelope_id]

    async def _over_http(self, envelope: Envelope, url: str) -> Json | None:
        body, content_type = _encoded(envelope)
        now = int(time.time())
        signed = f"v0:{now}:{body}".encode()
        signature = hmac.digest(self._app.signing_secret.encode(), signed, "sha256").hex()
        headers = {
            "Content-Type": content_type,
            "X-Slack-Request-Timestamp": str(now),
            "X-Slack-Signature": f"v0={signature}",
        }
        if envelope.retry:
            headers["X-Slack-Retry-Num"] = str(envelope.retry)
            headers["X-Slack-Retry-Reason"] = "http_timeout"
        async with aiohttp.request("POST", url, data=body, headers=headers) as response:
            if response.status != 200:
                return None
            if response.content_type == "application/json":
                return await response.json() or {}
            text = await response.text()
            return {"text": text} if text else {}


def _settle(answer: asyncio.Future[Json | None] | None, ack: Json | None) -> None:
    if answer and not answer.done():
        answer.set_result(ack)


def _encoded(envelope: Envelope) -> tuple[str, str]:
    as_json = json.dumps(envelope.payload)
    if envelope.type == "events_api":
        return as_json, "application/json"
    form = {"payload": as_json} if envelope.type == "interactive" else envelope.payload
    return urlencode(form), "application/x-www-form-urlencoded"
