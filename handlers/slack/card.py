"""An episode's card: its advice while it is live, and its resolution afterwards."""

from collections.abc import Iterator
from datetime import datetime

from handlers import phrases
from handlers.slack.advice import advice_blocks, brief_warning, headline, marked
from handlers.slack.blocks import Block, Page, actions, button, context, section
from handlers.slack.ids import Action
from handlers.slack.markup import clock, text
from memory.records.advice import Basis
from memory.records.episode import Ending, Episode
from memory.records.incident import Incident
from memory.records.reading import State

CLOSED = {Ending.FALSE_ALARM: "False alarm", Ending.SELF_CLEARED: "Cleared by itself"}
SHOWN_ATTEMPTS = 8


def card(
    episode: Episode, taught: Incident | None = None, muted_until: datetime | None = None
) -> Page:
    if episode.ending is Ending.TAUGHT:
        return _resolution(episode, taught)
    if episode.ending in CLOSED:
        title = f":white_check_mark: *{CLOSED[episode.ending]}*"
        note = section(f"{title} · counted against this alert, and not kept as an incident.")
        return Page(title, [note, actions(button("Resolve & teach", Action.TEACH, episode.id))])

    blocks = [] if episode.ts else [section(f":rotating_light: *{text(episode.reading.title)}*")]
    if status := list(_status(episode, muted_until)):
        blocks.append(context(*status))
    if episode.relapse and not episode.ending:
        blocks.append(_relapse(episode, episode.relapse))
    advice = episode.advice
    if episode.not_relevant_by:
        undo = button("Undo", Action.UNDO_NOT_RELEVANT, episode.id)
        note = section("*Marked not relevant.* These precedents count for less.", accessory=undo)
        blocks.append(note)
    elif advice:
        blocks += advice_blocks(advice)
    if history := list(_history(episode)):
        blocks.append(context(*history))
    summary = headline(advice) if advice else text(episode.reading.title)
    if advice and advice.dont and not episode.not_relevant_by:
        summary += f" · {brief_warning(advice.dont[0])}"
    return Page(summary, [*blocks, _buttons(episode, muted=bool(muted_until))])


def _status(episode: Episode, muted_until: datetime | None) -> Iterator[str]:
    if episode.ending is Ending.ELSEWHERE:
        yield ":white_check_mark: *Closed* in its linked channel"
    elif episode.state is State.RESOLVED:
        after = phrases.span(episode.seen_at - episode.opened_at)
        yield f":large_green_circle: *Recovered* after {after}"
    elif episode.ending is Ending.EXPIRED:
        yield ":white_circle: *Expired* with no word of a recovery"
    elif episode.state is State.ACKNOWLEDGED:
        yield ":large_yellow_circle: *Acknowledged*"
    if episode.count > 1:
        yield f"fired {episode.count} times"
    if episode.flaps:
        yield f"came back {phrases.times(episode.flaps)}"
    if muted_until:
        yield f":mute: muted until {clock(muted_until)}"
    if episode.news:
        yield f"Updated, {text(episode.news)}"


def _relapse(episode: Episode, incident: str) -> Block:
    return section(
        f":warning: *It's back*, soon after {text(incident)} was taught as fixed.",
        accessory=button("It only helped briefly", Action.RELAPSE, episode.id),
    )


def _history(episode: Episode) -> Iterator[str]:
    if deploy := episode.deploy:
        before = phrases.span(episode.opened_at - deploy.at)
        what = "had a failed deploy" if deploy.outcome == "failed" else "was deployed"
        yield f":rocket: {text(deploy.service, 80)} {what} {before} before this alert"
    if episode.false_alarms:
        yield f"a false alarm {phrases.times(episode.false_alarms)} before"
    if episode.self_clears:
        yield f"cleared by itself {phrases.times(episode.self_clears)} before"


def _buttons(episode: Episode, muted: bool) -> Block:
    labels = {Action.WHY: "Why?"}
    if episode.advice and episode.advice.basis is not Basis.NONE and not episode.not_relevant_by:
        labels[Action.NOT_RELEVANT] = "Not relevant"
    if not episode.ending:
        labels[Action.BRIEF] = "Brief"
        labels |= {Action.UNMUTE: "Unmute"} if muted else {Action.MUTE: "Mute"}
        labels[Action.LINK] = "Link channel"
    return actions(
        button("Resolve & teach", Action.TEACH, episode.id, "primary"),
        *(button(label, action, episode.id) for action, label in labels.items()),
    )


def _resolution(episode: Episode, incident: Incident | None) -> Page:
    if not incident:
        title = ":white_check_mark: *Resolved*"
        return Page(title, [section(f"{title} · its lesson has since been forgotten.")])
    title = f":white_check_mark: *Resolved* · {text(incident.id)}: {text(incident.title, 120)}"
    cause = f"*Cause:* {text(incident.root_cause, 600)}" if incident.root_cause else None
    lesson = f"*Lesson:* {text(incident.lesson, 400)}" if incident.lesson else None
    blocks = [section(title, cause, lesson)]
    for attempt in incident.attempts[:SHOWN_ATTEMPTS]:
        why = f" — {text(attempt.why, 200)}" if attempt.why else ""
        caveat = f":warning: {text(attempt.caveat)}" if attempt.caveat else None
        blocks.append(
            section(f"{marked(attempt.outcome)} {text(attempt.action, 200)}{why}", caveat)
        )
    took = f"Took {phrases.span(incident.duration)}" if incident.duration else None
    blocks.append(context(took, "The next alert like this will get this lesson."))
    return Page(title, [*blocks, actions(button("Edit lesson", Action.TEACH, episode.id))])
