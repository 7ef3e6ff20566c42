"""A scripted stand-in for Groq on loopback. It refuses what Groq is documented to refuse."""

import asyncio
import json
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Self

from aiohttp import web

from hotstove_sandbox.text import Json

MODELS = ("openai/gpt-oss-120b", "openai/gpt-oss-20b")
RETIRED = ("llama-3.3-70b-versatile", "llama-3.1-8b-instant", "llama3-70b-8192")
MINUTE, DAY = 60, 86_400

# Each model's allowance, by what is counted and over how many seconds.
FREE_PLAN = {
    ("requests", MINUTE): 30,
    ("tokens", MINUTE): 8_000,
    ("requests", DAY): 1_000,
    ("tokens", DAY): 200_000,
}
PAID_PLAN = {limit: 1_000 * allowance for limit, allowance in FREE_PLAN.items()}


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Json


@dataclass(frozen=True)
class FailedGeneration:
    text: str
    code: str = "json_validate_failed"  # or tool_use_failed


@dataclass(frozen=True)
class Failure:
    status: int = 503
    retry_after: int | None = None


@dataclass(frozen=True)
class Garbage:
    """A 200 that is no completion, as a proxy sends."""

    body: str = "<html>Sign in</html>"
    content_type: str = "text/html"


@dataclass(frozen=True)
class Slow:
    """Holds a reply back until it is released."""

    reply: "Reply" = ""
    arrived: asyncio.Event = field(default_factory=asyncio.Event)
    release: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass
class Request:
    body: Json
    status: int | None = None

    @property
    def model(self) -> str:
        return str(self.body.get("model"))

    @property
    def text(self) -> str:
        return "\n".join(str(message.get("content") or "") for message in self.body["messages"])

    @property
    def prompt_tokens(self) -> int:
        return _tokens([self.text, self.body.get("tools"), self.body.get("response_format")])


# A dict is answered as JSON, a string as it is, and a function is asked for the reply.
Fixed = Json | str | ToolCall | FailedGeneration | Failure | Garbage | Slow
Reply = Fixed | Callable[[Request], Fixed]


class Refusal(Exception):
    def __init__(self, status: int, message: str, retry_after: int | None = None, **error: str):
        self.response = web.json_response(
            {"error": {"message": message, "type": "invalid_request_error"} | error},
            status=status,
            headers={"retry-after": str(retry_after)} if retry_after else {},
        )


class Groq:
    """`async with Groq() as groq`, then give the SDK `groq.url` and `groq.key`."""

    key = "sandbox-groq-key"
    url: str

    def __init__(
        self,
        plan: dict[tuple[str, int], int] = FREE_PLAN,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.plan = plan
        self.models = list(MODELS)
        self.requests: list[Request] = []
        self.default: Reply = Failure(500)  # once the script has run out
        self._script: deque[Reply] = deque()
        self._clock = clock
        self._spent: list[tuple[str, float, dict[str, int]]] = []

    def script(self, *replies: Reply) -> None:
        """Queue replies. A request that is refused takes none."""
        self._script.extend(replies)

    async def __aenter__(self) -> Self:
        app = web.Application()
        app.router.add_get("/openai/v1/models", self._list_models)
        app.router.add_post("/openai/v1/chat/completions", self._complete)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    async def _list_models(self, http: web.Request) -> web.Response:
        try:
            self._authenticate(http)
        except Refusal as refusal:
            return refusal.response
        models = [
            {"id": id, "object": "model", "created": 0, "owned_by": "OpenAI"} for id in self.models
        ]
        return web.json_response({"object": "list", "data": models})

    async def _complete(self, http: web.Request) -> web.Response:
        request = Request(await http.json())
        self.requests.append(request)
        try:
            self._authenticate(http)
            self._check_model(request.model)
            _check_body(request.body)
            self._check_limits(request)
            reply = self._script.popleft() if self._script else self.default
            response = await self._answer(request, reply)
        except Refusal as refusal:
            response = refusal.response
        response.headers.update(self._limit_headers(request.model))
        request.status = response.status
        return response

    def _authenticate(self, http: web.Request) -> None:
        if http.headers.get("Authorization") != f"Bearer {self.key}":
            raise Refusal(401, "Invalid API Key", code="invalid_api_key")

    def _check_model(self, model: str) -> None:
        if model in RETIRED:
            message = f"The model `{model}` has been decommissioned and is no longer supported."
            raise Refusal(400, message, code="model_decommissioned")
        if model not in self.models:
            message = f"The model `{model}` does not exist or you do not have access to it."
            raise Refusal(404, message, code="model_not_found")

    def _check_limits(self, request: Request) -> None:
        most = request.body.get("max_completion_tokens") or request.body.get("max_tokens") or 0
        asked = {"requests": 1, "tokens": request.prompt_tokens + most}
        for (unit, period), limit in self.plan.items():
            used, reset = self._used(request.model, unit, period)
            figures = f"`{request.model}`: Limit {limit}, Used {used}, Requested {asked[unit]}"
            error = {"type": unit, "code": "rate_limit_exceeded"}
            if asked[unit] > limit:
                raise Refusal(413, f"Request too large for model {figures}", None, **error)
            if used + asked[unit] > limit:
                message = f"Rate limit reached for model {figures}"
                raise Refusal(429, message, math.ceil(reset), **error)

    def _used(self, model: str, unit: str, period: int) -> tuple[int, float]:
        """How much is spent, and the seconds until all of it is free again."""
        start = self._clock() - period
        recent = [(at, cost[unit]) for by, at, cost in self._spent if by == model and at > start]
        return sum(amount for _, amount in recent), recent[-1][0] - start if recent else 0

    def _limit_headers(self, model: str) -> dict[str, str]:
        headers = {}
        for unit, period in (("requests", DAY), ("tokens", MINUTE)):
            limit = self.plan[unit, period]
            used, reset = self._used(model, unit, period)
            minutes, seconds = divmod(round(reset, 2), MINUTE)
            headers[f"x-ratelimit-limit-{unit}"] = str(limit)
            headers[f"x-ratelimit-remaining-{unit}"] = str(max(limit - used, 0))
            headers[f"x-ratelimit-reset-{unit}"] = f"{minutes:g}m{seconds:g}s".removeprefix("0m")
        return headers

    async def _answer(self, request: Request, reply: Reply) -> web.Response:
        match reply:
            case Slow():
                reply.arrived.set()
                await reply.release.wait()
                return await self._answer(request, reply.reply)
            case Failure(status, retry_after):
                raise Refusal(status, "Scripted failure", retry_after)
            case FailedGeneration(text, code):
                self._spend(request, text)
                raise Refusal(400, "Failed to generate.", code=code, failed_generation=text)
            case Garbage(body, content_type):
                return web.Response(text=body, content_type=content_type)
            case ToolCall(name, arguments):
                function = {"name": name, "arguments": json.dumps(arguments)}
                if name not in [tool["function"]["name"] for tool in request.body.get("tools", [])]:
                    failed = FailedGeneration(json.dumps(function), "tool_use_failed")
                    return await self._answer(request, failed)
                id = f"fc_{len(self.requests)}"
                calls = [{"id": id, "type": "function", "function": function}]
                return self._completion(request, {"tool_calls": calls}, "tool_calls")
            case dict():
                return await self._answer(request, json.dumps(reply))
            case str():
                return self._completion(request, {"content": reply}, "stop")
        return await self._answer(request, reply(request))

    def _completion(self, request: Request, message: Json, finish_reason: str) -> web.Response:
        message = {"role": "assistant"} | message
        completion = {
            "id": f"chatcmpl-{len(self.requests)}",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": request.model,
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": self._spend(request, message),
        }
        return web.json_response(completion)

    def _spend(self, request: Request, generation: object) -> dict[str, int]:
        usage = {"prompt_tokens": request.prompt_tokens, "completion_tokens": _tokens(generation)}
        total = sum(usage.values())
        self._spent.append((request.model, self._clock(), {"requests": 1, "tokens": total}))
        return usage | {"total_tokens": total}


def _tokens(content: object) -> int:
    """Four bytes a token, which is about right for English."""
    return len(json.dumps(content, ensure_ascii=False).encode(errors="replace")) // 4


def _check_body(body: Json) -> None:
    if not body.get("messages"):
        raise Refusal(400, "'messages' : minimum number of items is 1")
    if body.get("stream"):
        raise Refusal(400, "This stand-in doesn't stream.")
    if body.get("reasoning_effort") not in (None, "low", "medium", "high"):
        raise Refusal(400, "`reasoning_effort` must be one of `low`, `medium`, or `high`")
    wanted = body.get("response_format") or {"type": "text"}
    if wanted["type"] != "text" and body.get("tools"):
        raise Refusal(400, "json mode cannot be combined with tool/function calling")
    if wanted["type"] == "json_schema" and wanted["json_schema"].get("strict"):
        for fault in _strict_faults(wanted["json_schema"]["schema"]):
            raise Refusal(400, f"invalid JSON schema for response_format: {fault}")


def _strict_faults(schema: Json) -> Iterator[str]:
    properties, branches = schema.get("properties", {}), schema.get("anyOf", [])
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        yield "`additionalProperties:false` must be set on every object"
    if set(properties) != set(schema.get("required", [])):
        yield "`required` must include every key in properties"
    if {"type": "null"} in branches and any("$ref" in branch for branch in branches):
        yield "anyOf branches must be inlined"
    items = [schema["items"]] if "items" in schema else []
    for part in [*properties.values(), *schema.get("$defs", {}).values(), *branches, *items]:
        yield from _strict_faults(part)
