"""Slack on a bad day: rate limits, and failures that a test asks for."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase

# Calls a minute, and how many may come at once. Slack documents the rates but not the bursts.
RATES = {
    "chat.postMessage": (60, 5),
    "chat.update": (50, 50),
    "chat.postEphemeral": (100, 100),
    "conversations.*": (50, 50),
    "users.conversations": (50, 50),
    "users.info": (100, 100),
    "views.*": (100, 100),
}


@dataclass
class Fault:
    method: str
    error: str
    times: float
    retry_after: int
    injected: bool = True


class Faults:
    def __init__(self, clock: Callable[[], float], rate_limits: bool) -> None:
        self.rate_limits = rate_limits
        self.duplicate_events = False
        self.discard_events = False
        self._clock = clock
        self._planned: list[Fault] = []
        self._busy_until: dict[tuple[str, str], float] = {}

    def fail(self, method: str, error: str, times: int | None = 1, retry_after: int = 1) -> None:
        """Fail the next calls of the methods matching a glob, or all of them until `lift`.

        `error` is "ratelimited", "server_error", "nonsense", "lost_answer" (the call takes
        effect, and the connection drops) or any of Slack's error codes.
        """
        self._planned.append(
            Fault(method, error, math.inf if times is None else times, retry_after)
        )

    def lift(self) -> None:
        self._planned.clear()
        self.duplicate_events = self.discard_events = False

    def strike(self, method: str, channel: str) -> Fault | None:
        """The fault that this call meets, if any."""
        for fault in self._planned:
            if fault.times > 0 and fnmatchcase(method, fault.method):
                fault.times -= 1
                return fault
        if self.rate_limits and (wait := self._wait(method, channel)):
            return Fault(method, "ratelimited", 0, wait, injected=False)
        return None

    def _wait(self, method: str, channel: str) -> int:
        rate = next((rate for name, rate in RATES.items() if fnmatchcase(method, name)), None)
        if rate is None:
            return 0
        interval, burst = 60 / rate[0], rate[1]
        key = (method, channel if method == "chat.postMessage" else "")
        now = self._clock()
        backlog = max(self._busy_until.get(key, now) - now, 0)
        excess = round(backlog - interval * (burst - 1), 3)
        if excess > 0:
            return math.ceil(excess)
        self._busy_until[key] = now + backlog + interval
        return 0
