"""The step that a clause reports, reworded as a short order: "Restart the proxy pod"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from bot.actions import proposed_actions
from bot.actions.english import (
    AUXILIARIES,
    DETERMINERS,
    FILLER,
    PREPOSITIONS,
    SUBORDINATORS,
)
from bot.actions.vocabulary import Vocabulary, vocabulary
from bot.actions.words import IRREGULAR, phrase_at, stem, words
from bot.narrative.cues import DENIED, SUPPOSED, any_of
from bot.narrative.dates import MOMENT, STAMP
from bot.narrative.prose import CODE
from bot.text import shorten, word_set

LONGEST_ACTION = 110
LONGEST_SUBJECT = 9  # words

TOKEN = re.compile(r"(?:`[^`]*`|\S)+")
BRACKETS = re.compile(r"(`[^`]*`)| \([^()]*\)")
# A write-up uses these of remedies, though they name no one operation.
MORE_VERBS = word_set("apply merge pin run correct generate cull implement reattach")
# A remedy only with a particle: "turned off", "brought back".
WEAK_VERBS = word_set(
    "go make give take put use bring pull throw turn stick toss knock up start build launch point "
    "issue send seek zero jump ignore allow route limit label introduce recover expire dial cut "
    "wait allocate"
)
# What a measurement does by itself: "errors dropped", "the queue drained".
SELF_ACTING = word_set(
    "increase decrease drop grow double triple halve shrink stop clear drain resume freeze halt "
    "change restore shift disconnect empty run fail"
)
SAME_IN_THE_PAST = word_set("set reset cut shut put split unset rerun run")
# The running of an incident, which mends nothing.
PAPERWORK = any_of(
    r"incident|ticket|case|call|bridge|meeting|channel|investigation|status ?page|e-?mail|comms",
    r"post-?mortem|announcement|banner|alerts?|alarms?|pages?|sev ?\d|p\d|issue|severity|priority",
    r"users|customers|stakeholders|team|engineers?|logging|documentation|concerns?|question"
    r"|declared",
)
UNINTENDED = any_of(
    r"accident\w*|inadvertent\w*|mistaken\w*|unintention\w+|unexpected\w*|automatic\w*|itself",
    r"themselves|repeatedly|times|constantly|keeps?|kept|being|randomly|oom\w*|somehow",
)

# "Rolling back was ruled out" speaks of a step that nobody took.
NOT_TAKEN = re.compile(
    r"(?:\w+ly )?\w+ing (?:(?!(?:that|which|who|as|because|since|so|if|when|while|and) )\S+ ){0,9}?"
    r"(?:would|could|might|(?:is|was|were|had been)(?:n't| (?:\w+ly |also )?(?:not|never|too"
    r"|considered|proposed|suggested|discussed|planned|rejected|ruled out|impossible)))\b",
    re.I,
)

_ADVERBS = (
    r"(?:(?:\w+ly|then|also|just|now|first|again|later|next|so|ok|force|hard|manual|all|both) )*"
)
_ACTOR = (
    r"(?:.* )?(?i:we|i|they|he|she|someone|team|engineers?|on-?call|operators?|sres?|responders?)"
    r"(?:'ve|'m|'re)?|<?@[\w.]+>?|[A-Z][a-z]+(?: (?:and )?[A-Z][a-z]+)?"
)
_CARRIER = (
    r"(?:(?:have|has|had|am|are|is|was|were) )?(?:(?:decided?|decides|decision|chose|opted|had|able"
    r"|managed|proceeded|going|tr(?:y|ies|ied|ying)"
    r"|(?:(?:first|second|third|another|2nd|3rd) )?attempt(?:s|ed|ing)?|start(?:s|ed)?|beg[ai]ns?"
    r"|ended up|went ahead and|let me|(?:it )?(?:is|was) decided)(?: to| at| and)? )?"
)
ACTIVE = re.compile(rf"(?:(?P<actor>{_ACTOR}) )?(?i:{_ADVERBS}{_CARRIER}{_ADVERBS})")
PASSIVE = re.compile(rf"(.+?) (?:(?:is|are|was|were|been|got|gets?|(?:had|has) to be) ){_ADVERBS}")
HEADLINE = re.compile(rf"(.{{1,200}}?) {_ADVERBS}")
REMEDY = re.compile(
    r"(?:.* )?(?:(?:fix|solution|workaround|mitigation|remedy)\W? (?:was|is) (?:to )?"
    r"|(?:used(?: \S+){1,3}|(?:fix|pr|patch|change|hotfix)(?: \w+){0,2}) to )",
    re.I,
)
# Names nothing that anyone could do again.
VAGUE = re.compile(
    r"(?!Roll back|Revert|Restart)\S+(?: (?:out|up|an?|the|this|that|our|another|new|manual|quick"
    r"|permanent|fix(?:es)?|hotfix|changes?|prs?|pull request|patch|it|them|these|\w+ly|#?\d+))*"
    r"(?: (?:to|in|on|into) (?:prod\w*|live|staging|main|master))?"
    r"|(?!Roll|Revert)\S+ (?:it|this|that|them) (?:to|from|by|in|on|for|with|just) .*",
    re.I,
)
NOUN = any_of(
    r"roll-? ?(?:back|over)|restarts?|reboots?|fail-?over|revert|redeploy(?:ment)?|hotfix"
    r"|downgrade",
    r"scale-?(?:up|out|down)|rotation|cache (?:flush|purge)",
)
PROGRESS = re.compile(
    r"\s(?:(?:is|was|were|has been) )?(?:initiated|started|begins|began|performed|completed?|done"
    r"|finished|triggered|attempted|executed|applied|deployed|carried out)\b",
    re.I,
)
DOING = re.compile(
    r"(?:.*\b(?:did|performed|initiated|triggered|started|tried|attempted|executed|ran) )?"
    r"(?:(?:an?|the) )?",
    re.I,
)
# What follows is a reason, a hope or a time, and no longer the step.
TAIL = re.compile(
    r"`[^`]*`"  # stepped over
    r"|(?P<tail>:\s|\s(?:\(|<?https?:|with `|at \d|on \d|by (?:hand|us|@|[A-Z])"
    r"|(?:so|because|since|hoping|which|while|after|before|until|when|where|due to|despite|allowed"
    r"|in (?:order|the hope|an attempt|case)|as (?:an?|it|the|this|we))\b"
    r"|(?<!that )(?:there )?(?:was|were|is|are|had|has)\b"
    r"|to (?:see|try|fix|mitigate|resolve|restore|clear|free|get|make|stop|prevent|reduce|allow|buy"
    r"|force|ensure|avoid|recover|bring|relieve|pick|rule|help|give|keep|let|release|test|address"
    r"|check|exclude|accommodate|facilitate|handle|cope|absorb|kick|unblock)\b"
    r"|(?:again|now|too|also|anyway|instead|as well|(?!only)\w{4,}ly(?<!pply))\W*$))"
)


@dataclass(frozen=True)
class Step:
    action: str
    inflected: bool  # by a verb form that only English has, unlike "rollback" or "restart"

    @property
    def vague(self) -> bool:
        return bool(VAGUE.fullmatch(self.action.replace('"', "")))


def step_in(clause: str) -> Step | None:
    clause = BRACKETS.sub(lambda found: found[1] or "", clause).strip(" .,;:!()")
    if clause.endswith("?") or NOT_TAKEN.match(clause):
        return None
    tokens = TOKEN.findall(clause)
    steps: list[Step | None] = []
    for at in range(len(tokens)):
        if verb := _verb_at(tokens, at):
            before = "".join(f"{token} " for token in tokens[:at])
            steps += [] if _is_undone(before) else [_step(verb, tokens, at, before)]
    return min(filter(None, steps), key=_least_telling, default=None) or _named_step(clause)


def _least_telling(step: Step) -> tuple[bool, bool]:
    return step.vague, not step.inflected  # "Rate limit lowered" is no order to rate-limit


def _is_undone(text: str) -> bool:
    return bool(SUPPOSED.search(text) or DENIED.search(text) or UNINTENDED.search(text))


def as_one(actions: Iterable[str]) -> str:
    """Steps that were taken together: "Restart the pods and flush the cache"."""
    first, *others = dict.fromkeys(actions)
    return " and ".join([first, *(other[0].lower() + other[1:] for other in others)])


def command_in(sentence: str) -> str | None:
    """The first piece of code in it that changes something."""
    spans = (code[1].strip() for code in CODE.finditer(sentence) if " " in code[1].strip())
    return next((span for span in spans if _changes_something(span)), None)


def _changes_something(code: str) -> bool:
    return any(proposal.command for proposal in proposed_actions(f"run `{code}`"))


@cache
def _plain_forms(known: Vocabulary) -> dict[str, str]:
    verbs = sorted(known.plain_verbs | MORE_VERBS, key=len, reverse=True)
    return {stem(verb): verb for verb in verbs}


def _verb_at(tokens: list[str], at: int) -> str | None:
    """The plain form of the remedy's verb, if that is what stands here."""
    known = vocabulary()
    prefix, dash, word = tokens[at].lower().strip(",:\"'").rpartition("-")
    verb = _plain_forms(known).get(stem(word))
    if not verb or prefix not in ("", "re", "un", "force", "hard", "rate", "power"):
        return None
    if word.endswith(("ment", "ments", "ion", "ions", "er", "ers", "al", "ive")) and word != verb:
        return None
    following = [token for token in tokens[at + 1 : at + 4] if token not in ("it", "them")]
    _, length = phrase_at(words(" ".join([tokens[at], *following])), 0, known.verbs) or (None, 0)
    has_particle = length > 1 or bool({"back", "off", "offline"} & set(following))
    if not has_particle and (verb in WEAK_VERBS or not (length or verb in MORE_VERBS)):
        return None
    return prefix + dash + verb


def _step(verb: str, tokens: list[str], at: int, before: str) -> Step | None:
    written = tokens[at].lower().strip(",:\"'")
    is_past = written.endswith("ed") or written in IRREGULAR or written in SAME_IN_THE_PAST
    rest = tokens[at + 1 :]
    active = ACTIVE.fullmatch(before) or REMEDY.fullmatch(before)
    if active and _is_active(written, verb, is_past, rest, active):
        return _order(verb, " ".join(rest), written != verb or bool(before))
    if not is_past or at > LONGEST_SUBJECT + 3:
        return None
    if passive := PASSIVE.fullmatch(before):
        return _order(verb, _object_first(passive[1], rest), True)
    headline = HEADLINE.fullmatch(before)
    if headline and _is_headline(verb, tokens[:at], rest):
        return _order(verb, _object_first(headline[1], rest), True)
    return None


def _is_active(
    written: str, verb: str, is_past: bool, rest: list[str], lead: re.Match[str]
) -> bool:
    if is_past and PASSIVE.fullmatch(lead[0]):
        return False
    actor = lead.groupdict().get("actor") or ""
    # A capital may mark a person, or only the start of "Pod killed" or "Node restart".
    is_only_a_name = actor[:1].isupper() and not re.search(r"(?i)\b(?:we|i|team|they)\b", actor)
    if is_only_a_name and lead[0] == f"{actor} ":
        if not rest or rest[0] in PREPOSITIONS or verb in SELF_ACTING - {"drain", "stop", "clear"}:
            return False
        is_present = written == f"{verb}s" and not rest[0].endswith(("ing", "ed"))
        if not is_past and (not is_present or actor.lower() in FILLER):
            return False
    if written == verb and not lead[0]:
        return bool(rest) and rest[0] != "of" and not PROGRESS.match(f" {rest[0]}")
    return not (written == f"{verb}s" and not actor)


def _is_headline(verb: str, subject: list[str], rest: list[str]) -> bool:
    """A passive without its "was": "Helm chart rolled back"."""
    if len(subject) > 6 or AUXILIARIES & {word.lower() for word in subject}:
        return False
    following = rest[0].strip(",") if rest else None
    if verb in SELF_ACTING and not subject[-1].endswith("ly"):
        setting = re.search(r"(?i)limit|size|timeout|quota|capacity|replica|max", " ".join(subject))
        return bool(setting) and following in ("to", "from")
    return following is None or following in PREPOSITIONS | {"back", "up", "down", "out"}


def _object_first(subject: str, rest: list[str]) -> str:
    """ "The chart" and "back to v1" make "back the chart to v1"."""
    subject = re.sub(
        r"(?i)^(?:.*\b(?:that|so|then|when|once|after) |as )| (?:has|have|had)$", "", subject
    )
    first, _, others = subject.partition(" ")
    is_common = first.lower() in FILLER or phrase_at(words(subject), 0, vocabulary().kinds)
    if is_common and first[1:] == first[1:].lower():
        subject = f"{first.lower()} {others}".strip()
    particle = rest[:1] if rest and rest[0] in ("back", "up", "down", "out", "off", "over") else []
    return " ".join([*particle, subject, *rest[len(particle) :]])


def _order(verb: str, rest: str, inflected: bool) -> Step | None:
    rest = _without_tail(PROGRESS.sub("", f" {rest}")).strip()
    target = re.split(r" (?:to|from|on|in|for|with|of|at|via|as|by)\b", CODE.sub("code", rest))[0]
    if UNINTENDED.search(rest) or PAPERWORK.fullmatch(target.rpartition(" ")[2]):
        return None
    if MOMENT.match(rest) or STAMP.match(rest):  # a milestone: "Repaired 10:40"
        return None
    if verb == "run" and not (command_in(rest) or re.search(r"script|pipeline|job|apply", rest)):
        return None
    return Step(shorten(f"{verb.capitalize()} {rest}".strip(), LONGEST_ACTION), inflected)


def _named_step(clause: str) -> Step | None:
    """A step that is a noun: "Rolling restart of the brokers", "we did a failover"."""
    doing = DOING.match(clause)
    name = _without_tail(PROGRESS.sub("", clause[doing.end() if doing else 0 :]))
    tokens = name.lower().split()
    is_a_name = len(tokens) <= LONGEST_SUBJECT and not AUXILIARIES & set(tokens)
    is_a_name &= DETERMINERS.isdisjoint(tokens[2:3]) or tokens[1] in PREPOSITIONS | {"of"}
    if not (is_a_name and NOUN.search(" ".join(tokens[:4]))) or _is_undone(clause):
        return None
    if tokens[0] in PREPOSITIONS | SUBORDINATORS | {"during", "following", "upon"}:
        return None
    return Step(name[0].upper() + name[1:], inflected=False)


def _without_tail(text: str) -> str:
    tail = next((found for found in TAIL.finditer(text) if found["tail"]), None)
    text = text[: tail.start()] if tail else text
    return re.sub(r"\s(?:in|with|at|via|by|to|and)$|(?<=\w) that$", "", text.rstrip(" .,;:!"))
