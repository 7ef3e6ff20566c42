"""Every piece of work that outlives a request. handlers/queues.py says who does each."""

from datetime import date
from typing import Any, ClassVar
from zlib import crc32

from memory.ledger.jobs import Job
from memory.records.reading import Urgency


class EventJob(Job, frozen=True):
    once: ClassVar[bool] = True
    id: str
    event: dict[str, Any]

    @property
    def subject(self) -> str:
        return self.id


class TakeEvent(EventJob, frozen=True):
    """Read an event that was stored and acknowledged."""

    external: bool | None = None  # what the envelope said of the channel


class AnswerMention(EventJob, frozen=True):
    """Do what a message that is addressed to the bot asks for."""


class CatchUp(Job, frozen=True):
    """Read what a channel said while the bot was away."""

    threads: bool = False  # after downtime, its live threads too

    @property
    def subject(self) -> str:
        return f"{self.channel}:{self.threads}"


class CatchUpThread(Job, frozen=True):
    thread: str
    since: float

    @property
    def subject(self) -> str:
        return f"{self.channel}:{self.thread}"


class Retain(Job, frozen=True):
    """Bring Hindsight up to the ledger."""


class Sweep(Job, frozen=True):
    """End stale episodes and expire old text."""


class SyncChannels(Job, frozen=True):
    """Ask Slack which channels the bot is in and who can read them, then catch up on each."""

    threads: bool = False  # for each CatchUp

    @property
    def subject(self) -> str:
        return str(self.threads)


class Greet(Job, frozen=True):
    once: ClassVar[bool] = True


class SumUpStorm(Job, frozen=True):
    """Post or edit the channel's storm summary."""


class EpisodeJob(Job, frozen=True):
    episode: str

    @property
    def subject(self) -> str:
        return self.episode


class Triage(EpisodeJob, frozen=True):
    """Give the episode its advice, or redo it."""


class AwaitHindsight(EpisodeJob, frozen=True):
    """Redo a card that was made from keywords alone."""


class Diagnose(EpisodeJob, frozen=True):
    """Ask the LLM."""


class PostCard(EpisodeJob, frozen=True):
    """Post the card, unless it has lost its point meanwhile."""


class EditCard(EpisodeJob, frozen=True):
    """Send the card as it stands now."""


class Nudge(EpisodeJob, frozen=True):
    once: ClassVar[bool] = True


class MessageJob(EpisodeJob, frozen=True):
    ts: str

    @property
    def subject(self) -> str:
        return f"{self.channel}:{self.ts}"


class Remind(MessageJob, frozen=True):
    """One line under a repeat of the alert."""

    once: ClassVar[bool] = True
    risen_to: Urgency | None = None

    @property
    def subject(self) -> str:
        return f"{super().subject}:{self.risen_to}"


class Warn(MessageJob, frozen=True):
    """Object to what a responder proposed."""

    once: ClassVar[bool] = True
    thread: str | None
    action: str  # of the objection; an edit can earn the same message a second one

    @property
    def subject(self) -> str:
        return f"{super().subject}:{crc32(self.action.encode())}"


class Settle(MessageJob, frozen=True):
    """Ask the LLM whether a doubtful proposal deserves a warning, and again after an edit."""

    thread: str | None


class Introduce(EpisodeJob, frozen=True):
    """Tell an incident channel which episode it now follows."""

    once: ClassVar[bool] = True

    @property
    def subject(self) -> str:
        return f"{self.channel}:{self.episode}"


class SendDigest(Job, frozen=True):
    once: ClassVar[bool] = True
    day: date  # in the digest's own time zone

    @property
    def subject(self) -> str:
        return f"{self.channel}:{self.day}"


class Generalise(Job, frozen=True):
    """Ask a model what a lesson means for other services."""

    incident: str

    @property
    def subject(self) -> str:
        return str(crc32(self.incident.encode()))  # keys are logged, and an id can spell a title
