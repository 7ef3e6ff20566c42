"""The HTTP side of the Web API: arguments, tokens, scopes, faults, and the record of calls."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from aiohttp import web

from hotstove_sandbox import directory
from hotstove_sandbox.chat import Chat
from hotstove_sandbox.errors import Refusal
from hotstove_sandbox.faults import Fault
from hotstove_sandbox.manifest import BOT_ID, BOT_USER_ID, TEAM_ID
from hotstove_sandbox.text import Json
from hotstove_sandbox.views import Views
from hotstove_sandbox.workspace import Workspace

# `conversations.*` need a scope by the kind of channel, and check it themselves.
SCOPES = {
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "chat.postEphemeral": "chat:write",
    "users.info": "users:read",
}
JSON_ARGUMENTS = {"blocks", "attachments", "metadata", "view"}
HOOK_STATUS = {"no_service": 404, "used_url": 404, "expired_url": 404, "is_archived": 410}


@dataclass
class Call:
    """One request by an app. `injected` marks an error that a test asked for."""

    method: str
    args: Json
    error: str | None = None
    detail: str = ""
    injected: bool = False


class Api:
    def __init__(self, workspace: Workspace, chat: Chat, views: Views) -> None:
        self.calls: list[Call] = []
        self._workspace = workspace
        self._chat = chat
        self._methods: dict[str, Callable[[Json], Json]] = {
            "auth.test": self._auth_test,
            "apps.connections.open": self._open_connection,
            "chat.postMessage": chat.post_message,
            "chat.update": chat.update,
            "chat.postEphemeral": chat.post_ephemeral,
            "conversations.info": partial(directory.conversations_info, workspace),
            "conversations.history": partial(directory.conversations_history, workspace),
            "conversations.replies": partial(directory.conversations_replies, workspace),
            "users.conversations": partial(directory.users_conversations, workspace),
            "users.info": partial(directory.users_info, workspace),
            "views.open": lambda args: {"view": views.open(args)},
            "views.push": lambda args: {"view": views.push(args)},
            "views.update": lambda args: {"view": views.update(args)},
            "views.publish": lambda args: {"view": views.publish(args)},
        }

    def routes(self) -> list[web.RouteDef]:
        webhook = partial(self._serve_hook, "webhook", self._chat.receive_webhook)
        response = partial(self._serve_hook, "response_url", self._chat.receive_response)
        return [
            web.route("*", "/api/{method}", self._serve_method),
            web.get("/link", self._workspace.delivery.serve_socket),
            web.post("/services/{key}", webhook),
            web.post("/actions/{key}", response),
        ]

    @contextmanager
    def recorded(self, method: str, args: Json) -> Iterator[Call]:
        call = Call(method, args)
        try:
            yield call
        except Refusal as refusal:
            call.error, call.detail = refusal.code, refusal.detail
            raise
        finally:
            self.calls.append(call)
            self._workspace.changes.announce()

    async def _serve_method(self, request: web.Request) -> web.Response:
        method = request.match_info["method"]
        headers = {"x-oauth-scopes": ",".join(sorted(self._workspace.app.scopes))}
        try:
            with self.recorded(method, {}) as call:
                call.args = await _arguments(request)
                bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
                self._authorize(method, call.args.pop("token", None) or bearer)
                run = partial(self._methods[method], call.args)
                if fault := self._workspace.faults.strike(method, str(call.args.get("channel"))):
                    return _faulty(request, call, fault, run)
                return web.json_response({"ok": True} | run(), headers=headers)
        except Refusal as refusal:
            return web.json_response(_refused(refusal), headers=headers)

    async def _serve_hook(
        self, name: str, receive: Callable[[str, Json], None], request: web.Request
    ) -> web.Response:
        try:
            with self.recorded(name, {}) as call:
                call.args = _object(await request.read(), "invalid_payload")
                run = partial(receive, request.match_info["key"], call.args)
                if fault := self._workspace.faults.strike(name, ""):
                    return _faulty(request, call, fault, run)
                run()
        except Refusal as refusal:
            return web.Response(status=HOOK_STATUS.get(refusal.code, 400), text=refusal.code)
        return web.Response(text="ok")

    def _authorize(self, method: str, token: object) -> None:
        app = self._workspace.app
        if method not in self._methods:
            raise Refusal("unknown_method")
        if not token:
            raise Refusal("not_authed")
        if token not in (app.bot_token, app.app_token):
            raise Refusal("invalid_auth")
        if (token == app.app_token) != (method == "apps.connections.open"):
            raise Refusal("not_allowed_token_type")
        if method in SCOPES:
            directory.require_scope(self._workspace, SCOPES[method])

    def _auth_test(self, _: Json) -> Json:
        return {
            "url": self._workspace.url,
            "team": "Sandbox",
            "team_id": TEAM_ID,
            "user": self._workspace.app.name.lower(),
            "user_id": BOT_USER_ID,
            "bot_id": BOT_ID,
            "is_enterprise_install": False,
        }

    def _open_connection(self, _: Json) -> Json:
        base = self._workspace.url.replace("http", "ws", 1)
        return {"url": f"{base}link?ticket={self._workspace.delivery.ticket()}"}


async def _arguments(request: web.Request) -> Json:
    """The SDK sends arguments in the query, as a form or as JSON, depending on the method."""
    args: Json = dict(request.query)
    if request.content_type != "application/json":
        args.update(await request.post())
    elif body := await request.read():
        args |= _object(body, "invalid_json")
    for name in args.keys() & JSON_ARGUMENTS:
        # What isn't JSON stays a string, which the method's own check refuses.
        with suppress(TypeError, ValueError):
            args[name] = json.loads(args[name])
    return args


def _object(body: bytes, error: str) -> Json:
    with suppress(ValueError):
        if isinstance(parsed := json.loads(body), dict):
            return parsed
    raise Refusal(error)


def _refused(refusal: Refusal) -> Json:
    body: Json = {"ok": False, "error": refusal.code}
    if refusal.code == "missing_scope":
        body["needed"] = refusal.detail
    elif refusal.detail:
        body["response_metadata"] = {"messages": [f"[ERROR] {refusal.detail}"]}
    return body


def _faulty(
    request: web.Request, call: Call, fault: Fault, run: Callable[[], object]
) -> web.Response:
    if fault.error == "lost_answer":
        run()
    call.error, call.injected = fault.error, fault.injected
    match fault.error:
        case "ratelimited":
            headers = {"Retry-After": str(fault.retry_after)}
            return web.json_response(_refused(Refusal(fault.error)), status=429, headers=headers)
        case "server_error":
            return web.Response(status=503, text="Service Unavailable")
        case "nonsense":
            return web.Response(text="<html>Sign in to this network", content_type="text/html")
        case "lost_answer":
            if request.transport:
                request.transport.abort()
            return web.Response()
    raise Refusal(fault.error)
