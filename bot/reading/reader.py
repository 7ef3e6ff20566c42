"""From a Slack event or a paste to a `Reading`."""

import re

from bot.reading.excerpt import excerpt_of
from bot.reading.kind import kind_of, outcome_of
from bot.reading.layout import MAX_CHARACTERS, Json, Part, Role, child, children, flatten, string
from bot.reading.logs import condense
from bot.reading.markup import escape
from bot.reading.naming import MAX_NAME, name_of, rule_of
from bot.reading.post import Post, lines_of, post_of
from bot.reading.services import NO_SERVICES, Services
from bot.reading.severity import urgency_of
from bot.reading.state import state_of, stated_state
from bot.reading.subject import (
    deployed_service,
    environment_of,
    hosts_of,
    scope_of,
    service_of,
    severity_of,
)
from bot.text import well_formed
from memory.records.reading import Kind, Reading, State, Urgency

CHATTER = Reading(kind=Kind.CHATTER)
# Every other subtype is a notice from Slack itself: a join, a new topic, a deletion.
CONTENT_SUBTYPES = ("", "bot_message", "thread_broadcast", "file_share")
HEARTBEAT = re.compile(r"watchdog|dead ?man'?s? ?(?:switch|snitch)|infoinhibitor|heartbeat")
ALWAYS_ON = "ensure that the entire alerting pipeline is functional"  # kube-prometheus's wording
LINK_WITH_ID = re.compile(r"https?://[^/]+/[^?#]*\d[^?#]*")


def read_message(event: Json, services: Services = NO_SERVICES) -> Reading:
    """Reads a Slack `message` event. Only bots raise alerts."""
    message = message_of(event)
    if not _is_from_bot(message) or string(message, "subtype") not in CONTENT_SUBTYPES:
        return CHATTER
    post = _own_post(message)
    previous = _own_post(child(event, "previous_message")) if message is not event else None
    if previous and (post.lines, post.colour) == (previous.lines, previous.colour):
        return CHATTER
    # An edit may leave nothing alarming in a message, and it is still that alert.
    kind = Kind.ALERT if previous and kind_of(previous) is Kind.ALERT else kind_of(post)
    if kind is Kind.DEPLOY:
        return _deploy(post, services)
    is_reply = string(message, "thread_ts") not in ("", string(message, "ts"))
    is_alert = stated_state(post) if is_reply else kind is Kind.ALERT
    return _alert(post, services) if is_alert else CHATTER


def read_text(text: str, services: Services = NO_SERVICES) -> Reading:
    """Reads a pasted alert, or a person's description of a problem."""
    text = well_formed(text)
    return _requested(_pasted(text), services).model_copy(update={"text": condense(text)})


def read_rule(text: str) -> str:
    """The rule that `read_text` would give, for a quarter of the work."""
    post = _pasted(well_formed(text))
    return rule_of(name_of(post) or _first_line(post))


def read_requested(message: Json, services: Services = NO_SERVICES) -> Reading:
    """Reads any message that a person asked to have triaged, whoever wrote it."""
    if _is_from_bot(message):
        return _requested(post_of(message), services)
    shared = children(message, "attachments")
    post = post_of({"attachments": shared} if shared else message)
    return _requested(post, services).model_copy(update={"text": condense(flatten(message))})


def message_of(event: Json) -> Json:
    """The message that an event is about: an edit wraps it."""
    return child(event, "message") if event.get("subtype") == "message_changed" else event


def _is_from_bot(message: Json) -> bool:
    return bool(message.get("bot_id")) or message.get("subtype") == "bot_message"


def _pasted(text: str) -> Post:
    return Post(lines_of([Part(Role.BODY, escape(text[:MAX_CHARACTERS]))]))


def _own_post(message: Json) -> Post:
    """The message without the link previews that Slack adds to it."""
    attachments = children(message, "attachments")
    own = [item for item in attachments if not item.get("from_url") and "is_app_unfurl" not in item]
    return post_of({**message, "attachments": own})


def _requested(post: Post, services: Services) -> Reading:
    """Whoever asks has a problem now, whatever words the text holds."""
    return _alert(post, services).model_copy(update={"state": State.FIRING, "heartbeat": False})


def _alert(post: Post, services: Services) -> Reading:
    name = name_of(post)
    service = service_of(post, services)
    severity = severity_of(post)
    hosts = hosts_of(post)
    reference = LINK_WITH_ID.match((post.headline or post.lead[0]).link) if post.lead else None
    return Reading(
        kind=Kind.ALERT,
        state=state_of(post),
        name=name,
        service=service,
        severity=severity,
        urgency=_urgency(post, severity),
        environment=environment_of(post),
        host=hosts[0] if hosts else None,
        sender=post.sender or None,
        heartbeat=bool(HEARTBEAT.fullmatch((name or "").lower()) or ALWAYS_ON in post.text),
        title=_title(name or _first_line(post), service),
        text=excerpt_of(post),
        rule=rule_of(name or _first_line(post)),
        scope=scope_of(post),
        reference=reference[0] if reference else None,
    )


def _deploy(post: Post, services: Services) -> Reading:
    return Reading(
        kind=Kind.DEPLOY,
        service=deployed_service(post, services),
        environment=environment_of(post),
        sender=post.sender or None,
        outcome=outcome_of(post),
        title=_first_line(post),
        text=excerpt_of(post),
    )


def _urgency(post: Post, severity: str | None) -> Urgency:
    # A Datadog monitor has one priority, whether it is past its warning or its alert threshold.
    ceiling = Urgency.WARNING if post.marker_words[:1] == ["warn"] else Urgency.CRITICAL
    return min(urgency_of(severity), ceiling)


def _first_line(post: Post) -> str:
    return post.lead[0].text[:MAX_NAME] if post.lead else ""


def _title(name: str, service: str | None) -> str:
    return f"{name} on {service}" if service and service.lower() not in name.lower() else name
