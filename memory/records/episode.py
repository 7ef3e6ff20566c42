from datetime import datetime
from enum import StrEnum

from pydantic import AwareDatetime, BaseModel

from memory.records.advice import Advice, Basis, Item
from memory.records.reading import Reading, State, Urgency


class Ending(StrEnum):
    TAUGHT = "taught"
    FALSE_ALARM = "false_alarm"
    SELF_CLEARED = "self_cleared"
    RECOVERED = "recovered"  # and stayed so; it can still be taught
    EXPIRED = "expired"
    UNWATCHED = "unwatched"
    ELSEWHERE = "elsewhere"  # its twin was closed


class Quiet(StrEnum):
    """Why an episode has no card."""

    ON_REQUEST = "on_request"
    SHADOW = "shadow"
    MUTED = "muted"
    STORM = "storm"
    RECOVERED = "recovered"
    DELETED = "deleted"
    EXTERNAL = "external"


class Tried(BaseModel):
    """An action that someone proposed or reported in the thread."""

    ts: str
    by: str
    action: str
    command: str | None = None
    objection: Item | None = None  # what history had against it
    dismissed_by: str | None = None  # who said "Different this time"


class Deploy(BaseModel, frozen=True):
    channel: str
    ts: str
    at: AwareDatetime
    service: str
    environment: str | None = None
    outcome: str | None = None


class Message(BaseModel, frozen=True):
    """An alert message or a reply that belongs to an episode."""

    channel: str
    ts: str
    episode: str
    audience: str
    by: str | None = None  # None for the alert's sender
    text: str = ""
    changed_at: float = 0  # so that a late delivery doesn't undo an edit or a deletion


class Episode(BaseModel):
    """One live problem: its alert messages, its card and its conversation."""

    id: str
    problem: str  # shared with the earlier episodes of the same alert
    channel: str
    audience: str
    ts: str | None  # the message whose thread holds the card; None puts the card in the channel
    reading: Reading
    opened_at: AwareDatetime
    seen_at: AwareDatetime  # of the newest word from the sender
    talked_at: AwareDatetime | None = None  # of the newest from a responder
    state: State = State.FIRING
    hosts: list[str] | None = None  # still firing, while the sender reports each one apart
    peak: Urgency = Urgency.UNSTATED
    count: int = 1  # 0 while only its recovery has arrived
    flaps: int = 0
    false_alarms: int = 0  # among the earlier episodes of this problem
    self_clears: int = 0
    requested_by: str | None = None
    deploy: Deploy | None = None
    relapse: str | None = None  # the incident that was taught as fixed just before
    twins: list[str] = []  # its episodes in linked channels that have another audience

    recalled: Advice | None = None
    diagnosed: Advice | None = None  # the same, after the LLM and the guard
    diagnosed_at: AwareDatetime | None = None
    stirred_by: str | None = None  # why its triage was last asked for
    news: str | None = None  # why the advice last changed
    quiet: Quiet | None = None
    card_ts: str | None = None
    card_digest: str | None = None  # of the blocks that Slack has
    not_relevant_by: str | None = None
    reminded_at: AwareDatetime | None = None

    responders: list[str] = []
    pasted: dict[str, str] = {}  # logs and readings from the thread, by message
    tried: list[Tried] = []

    ending: Ending | None = None
    ended_at: AwareDatetime | None = None
    incident: str | None = None
    warned_attempts: tuple[int, ...] = ()  # those of its incident that it had warned against

    @property
    def advice(self) -> Advice | None:
        return self.diagnosed or self.recalled

    @property
    def heeded_advice(self) -> Advice | None:
        """What actions are held against: nothing, once it is marked not relevant."""
        if self.advice and self.not_relevant_by:
            return Advice(basis=Basis.NONE, memory=self.advice.memory)
        return self.advice

    @property
    def active_at(self) -> datetime:
        return max(self.seen_at, self.talked_at or self.seen_at)

    @property
    def rank(self) -> int | None:
        """Higher is listed first. None while only its recovery has arrived."""
        if not self.count:
            return None
        return self.peak - len(Urgency) * (self.state is State.RESOLVED)

    @property
    def advised(self) -> bool:
        """Whether it showed advice that can be graded."""
        advice = self.advice
        return bool(
            not self.quiet and advice and (advice.basis is Basis.PRECEDENT or advice.diagnosis)
        )

    @property
    def thread(self) -> str | None:
        return self.ts or self.card_ts

    @property
    def symptoms(self) -> Reading:
        """The alert, together with what responders pasted."""
        text = "\n".join([self.reading.text, *self.pasted.values()])
        return self.reading.model_copy(update={"text": text})

    def without_text(self) -> "Episode":
        tried = [t.model_copy(update={"action": "", "command": None}) for t in self.tried]
        reading = self.reading.model_copy(update={"text": self.reading.title})
        return self.model_copy(update={"reading": reading, "pasted": {}, "tried": tried})
