"""The words with which people in a thread announce a step, report on it, or name a cause."""

import re
from enum import IntEnum

from bot.actions import Proposal, proposed_actions
from bot.narrative.clauses import Clause
from bot.narrative.cues import ANOTHER_TIME, DENIED, SUPPOSED, any_of
from bot.narrative.prose import plain
from bot.narrative.signs import Sign, signal_in
from bot.narrative.steps import LONGEST_ACTION, step_in
from bot.text import shorten

INTENDS = any_of(r"gonna|going to|about to|i'?ll|we'll|i will|let me|lemme|imma|i'?m|we're|trying")
CONFIRMS = re.compile(
    r"\W*(?:(?:ok|okay|yes|yep|yeah|sure)\W+)?(?:on it|done|(?:did|doing|tried|trying|ran) "
    r"(?:it|that))(?: now| already)?\W*$",
    re.I,
)
WITHDRAWS = any_of(r"nvm|never ?mind|scratch that|hold(?:ing)? off|i won'?t|not doing|instead")
PREDICTS = any_of(r"won'?t|will|doubt|never (?:helps?|works?)|usually|always")
BLAMES = any_of(r"(?:that|this|it) (?:just |only )?made")
VERDICTS = {Sign.FIXED, Sign.NO_HELP, Sign.BRIEF, Sign.WORSE, Sign.HARM}  # on a step, not a state
CHAT_SIGNS = {
    Sign.FINE: re.compile(r"we(?:'re| are) good(?: now)?|(?:works|working|stable|fine) now", re.I),
    Sign.NO_HELP: re.compile(r"same (?:thing|story|as before)|no better|not any better", re.I),
    Sign.FIXED: re.compile(r"(?:that|this) (?:sorted|did|cleared) it|(?:that|this) helped", re.I),
}
CAUSE_FOLLOWS = re.compile(
    r"(?:\b(?:root cause|rca|the cause|culprit|the (?:problem|issue)(?= was))(?: was| is|:)"
    r"|^cause:|\b(?:it|this|that)(?: was|'s| is) (?:caused by|due to|because(?: of)?)|^caused by"
    r"|\bturn(?:s|ed) out(?: to be| that| it was)?,?|\bfound (?:it|the (?:root )?cause) ?[:,–—-])"
    r" (?P<cause>.{6,})",
    re.I,
)
CAUSE_LEADS = any_of(r"(?:was|is) the (?:root cause|cause|culprit)|caused (?:this|it)")
GUESSES = any_of(r"maybe|perhaps|probably|possibly|likely|think|guess|suspect|not sure|seems?")
NO_CAUSE = re.compile(
    r"(?:\w+ing (?:in|on|for|since)|still|not"
    r"|unknown|unclear|tbd|gone|back|fixed|resolved|over)\b",
    re.I,
)


class Stage(IntEnum):
    SUGGESTED = 0
    ANNOUNCED = 1
    TAKEN = 2


def steps_in(sentence: str) -> list[Proposal]:
    """Not "recovered" or "fixed it", which have a step's grammar but are news, nor "wait"."""
    steps = (one for one in proposed_actions(sentence) if one.text.lower() != "wait")
    signals = ((one, signal_in(one.text)) for one in steps)
    return [one for one, signal in signals if one.command or not signal or signal.start]


def opens_in(proposal: Proposal, clause: Clause) -> bool:
    opening = proposal.command or " ".join(proposal.text.split()[:2])
    return plain(opening) in clause.text


def is_report(clause: Clause, proposals: list[Proposal]) -> bool:
    """Such as "restarted the pods" or "restarting the pods"; "restart the pods" is an order."""
    if not clause.step or not clause.step.inflected or INTENDS.search(clause.text):
        return False
    return all(p.done or p.command or _is_under_way(p) for p in proposals)


def _is_under_way(proposal: Proposal) -> bool:
    return proposal.text.partition(" ")[0].endswith("ing")


def stage_of(proposal: Proposal, sentence: str) -> Stage:
    if proposal.done or sentence.strip("`$ ") == proposal.command:
        return Stage.TAKEN
    if sentence.endswith("?") or GUESSES.search(sentence):
        return Stage.SUGGESTED
    opens = _is_under_way(proposal) and sentence.startswith(proposal.text)
    return Stage.ANNOUNCED if opens or INTENDS.search(sentence) else Stage.SUGGESTED


def wording(proposal: Proposal) -> str:
    """A short order, as a card would give it."""
    if proposal.command:
        return proposal.command
    step = step_in(proposal.text)
    text = step.action if step else shorten(proposal.text.rstrip(" .!?"), LONGEST_ACTION)
    return text[:1].upper() + text[1:]


def sign_of(clause: Clause) -> Sign | None:
    if PREDICTS.search(clause.text):
        return None
    said = (sign for sign, words in CHAT_SIGNS.items() if words.fullmatch(clause.text))
    return clause.sign or next(said, None)


def cause_in(sentence: str) -> str | None:
    if sentence.endswith("?") or GUESSES.search(sentence) or ANOTHER_TIME.search(sentence):
        return None
    found = CAUSE_FOLLOWS.search(sentence) or CAUSE_LEADS.search(sentence)
    if not found or DENIED.search(lead := sentence[: found.start()]) or SUPPOSED.search(lead):
        return None
    cause = found.groupdict().get("cause") or sentence
    return None if NO_CAUSE.match(cause) else cause[0].upper() + cause[1:]
