"""Whether an alert is firing, acknowledged or resolved. Words outrank emoji and colour."""

import re

from bot.reading import words
from bot.reading.labels import STATE_KEYS
from bot.reading.layout import Role
from bot.reading.post import Post
from bot.reading.severity import SEVERITY_WORDS
from bot.reading.tone import Tone
from bot.text import word_set, words_of
from memory.records.reading import State

FIRING_COUNT = re.compile(r"\[firing\b(?!: ?0)|\bfiring: ?[1-9]|\b[1-9]\d* (?:alerts? )?firing\b")
CHANGE = re.compile(r"\b(?:from (\w+) to|(\w+) ?(?:-+>|=>|→|➜)) ?(\w+)")
NOUN = r"(?:the |this |an? )?(?:alert|alarm|incident|issue|problem|error|item|event)"
CLOSED = r"(?:resolved|closed|cleared|fixed)"
ACKED = r"(?:acknowledged|acked|claimed)"
# Who did what, as a sentence of its own anywhere in the message.
ACTIONS = {
    state: re.compile(
        rf"^(?:{NOUN} (?:#?\d+ )?(?:was |has been |is )?)?(?:auto\w*[- ])?{verb}"
        rf"(?: by\b| automatically| after \d| in \d| at:? \d| via\b|\.?$)"
        rf"|^(?:\S+ ){{0,3}}(?:{verb} {NOUN}\b|marked .{{0,80}} as {verb})"
    )
    for state, verb in ((State.RESOLVED, CLOSED), (State.ACKNOWLEDGED, ACKED))
}
RECOVERY = re.compile(
    r"\b(?:is|are|now|back|went|came|looks?) (?:now |back )?"
    r"(?:up(?! (?:by|to|for|from|\d))|ok|fine|healthy|online|operational|normal|passing"
    r"|reachable)\b"
    r"|\b(?:back|returned) (?:to normal|below|under|within|in sync)|\bis back\b|\ball clear\b"
    r"|\bno longer (?:firing|failing|down|alerting|triggered|above|in alarm|\w+ing)"
    r"|\b(?:up|ok|healthy|available|reachable|ready|succeeded|works) again"
    r"|\b(?:respond|runn|work|pass|report|flow|process)ing (?:again|normally)"
    rf"|\b{NOUN} (?:#?\d+ )?(?:is |was |has been |has )?(?:closed|ended|over|fixed)\b"
    r"|\bwieder (?:erreichbar|verfügbar|online|normal|ok)|\bretour à la normale|\bvoltou ao normal"
    r"|\bde (?:nouveau|nuevo) (?:disponible|accessible|en línea)"
)
HYPOTHETICAL = re.compile(
    r"\b(?:if|when|once|until|unless|whether|check that|verify|ensure|make sure|will|should)\b.*"
    r"|\bresolved to\b"
)
VERDICTS = word_set("firing fired triggered alerting")
ALARMING = words.FIRING | words.OPEN | words.ALARMS | SEVERITY_WORDS.keys()
GOOD = words.RECOVERED | words.ENDED | words.HEALTHY | words.SUCCEEDED


def state_of(post: Post) -> State:
    return stated_state(post) or (State.RESOLVED if post.tone is Tone.GOOD else State.FIRING)


def stated_state(post: Post) -> State | None:
    """The state that the message puts in words. The surest kind of statement is asked first."""
    if FIRING_COUNT.search(post.lead_text):
        return State.FIRING
    return _changed(post) or _acted(post) or _marked(post) or _labelled(post) or _phrased(post)


def _changed(post: Post) -> State | None:
    """`OK -> CRITICAL`, or `from Alarm to OK`: only the new state counts."""
    text = "\n".join([post.lead_text, *post.values(STATE_KEYS)]).lower()
    for origin, before_arrow, new in CHANGE.findall(text):
        if _state_named(origin or before_arrow) and (state := _state_named(new)):
            return state
    return None


def _acted(post: Post) -> State | None:
    lines = [line.text.lower() for line in post.lines if line.role is not Role.CODE]
    sentences = [piece.strip() for line in lines for piece in (line, line.partition(": ")[2])]
    for state, pattern in ACTIONS.items():
        if any(map(pattern.match, sentences)):
            is_recovery_of_acknowledged = _marked(post) is State.RESOLVED
            return State.RESOLVED if is_recovery_of_acknowledged else state
    return None


def _marked(post: Post) -> State | None:
    marked = post.marker_words
    if (words.RECOVERED | words.ENDED).intersection(marked):
        return State.RESOLVED
    if words.ACKNOWLEDGED.intersection(marked):
        return State.ACKNOWLEDGED
    for word in marked:
        if word in VERDICTS:
            return _labelled(post) or State.FIRING
        if word in words.FIRING:
            # "Failed" or "down" may be part of the alert's name, which a green recovery repeats.
            firing = None if post.tone is Tone.GOOD else State.FIRING
            return _labelled(post) or _phrased(post) or firing
        if word in words.HEALTHY and post.tone is not Tone.BAD:
            return State.RESOLVED
    return None


def _labelled(post: Post) -> State | None:
    for key in STATE_KEYS:
        states = {_state_named(value) for value in post.labels.get(key, ())}
        # A group is firing while any of its members is.
        for state in (State.ACKNOWLEDGED, State.FIRING, State.RESOLVED):
            if state in states:
                return state
    return None


def _state_named(value: str) -> State | None:
    for word in words_of(words.normalise(value))[:2]:
        if word.isdigit():
            return None
        if word in words.ACKNOWLEDGED:
            return State.ACKNOWLEDGED
        if word in GOOD:
            return State.RESOLVED
        if word in ALARMING:
            return State.FIRING
    return None


def _phrased(post: Post) -> State | None:
    if post.tone is not Tone.BAD and _tells_of_recovery(post.lead_text):
        return State.RESOLVED
    if "acknowledged" in words_of(post.lead_text):
        return State.ACKNOWLEDGED
    # Some senders keep the title and put the news under it.
    if post.tone not in (Tone.BAD, Tone.WARY) and _tells_of_recovery(post.standfirst):
        return State.RESOLVED
    return None


def _tells_of_recovery(text: str) -> bool:
    facts = HYPOTHETICAL.sub("", text)
    return bool(words.RECOVERED.intersection(words_of(facts)) or RECOVERY.search(facts))
