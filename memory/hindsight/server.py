"""Where Hindsight is, and the ways in which it says no."""

from dataclasses import dataclass, field

from memory.errors import Unavailable


@dataclass(frozen=True)
class Address:
    url: str
    api_key: str | None = field(default=None, repr=False)


class NoBank(Unavailable):
    """Nothing was ever retained for this audience, or Hindsight has lost it."""


class BadRequest(Unavailable):
    """Hindsight won't take this request, however often it is sent."""


class ServerError(Unavailable):
    """Hindsight is up and failed on this request, so another request may succeed."""


def error_for(status: int | None, body: str) -> Unavailable:
    """The body can quote incident text, so none of it is passed on."""
    match status:
        case 404 if "bank" in body.lower():
            return NoBank("Hindsight has no bank for this audience.")
        case 401 | 403:
            return Unavailable("Hindsight refused the key. Check HINDSIGHT_API_KEY.")
        case 400 | 413 | 422:
            return BadRequest(f"Hindsight rejected the request (HTTP {status}).")
        case 500:
            return ServerError("Hindsight answered HTTP 500.")
    return Unavailable(f"Hindsight answered HTTP {status}.")
