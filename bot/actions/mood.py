"""Whether one English clause proposes an action, reports it, rules it out or only mentions it."""

import re
from enum import Enum, auto

from bot.actions import english
from bot.actions.steps import SET, comparative_at, only_looks, opens_name, read_terms, verb_at
from bot.actions.vocabulary import Vocabulary
from bot.actions.words import IRREGULAR, Word, words

COMMAND = "\ufffc"  # stands in a clause for a command


class Mood(Enum):
    PROPOSED = auto()
    DONE = auto()
    LOOKING = auto()  # proposed, but it changes nothing
    REFUSED = auto()
    MENTIONED = auto()
    UNCLEAR = auto()  # it opens with no word that is known as a verb


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})(?!\w)", re.IGNORECASE)


_INTENT = _any(
    r"let'?s|let (?:me|us)|lemme|(?:i|we)'(?:ll|d)|ill(?= \w)|imma|g[ou]nna|finna|wanna|gotta",
    r"going (?:to|for|with)|(?:can't|couldn't|shouldn't) (?:i|we)",
    r"(?:about|need|needs|(?:need|get)(?= more)|have|want|time|plan is|planning|tempted|inclined|"
    r"ok|okay|safe|best|ready|happy|like|is|be|objections?|opposed|me) to",
    r"(?:i|we|you|someone|somebody) (?:\w+ly |just )?(?:will|should|could|can|must|might|would|"
    r"need)",
    r"(?:should|shall|can|could|may|do) (?:i|we)|(?:can|could|would|will) (?:you|someone|somebody|"
    r"anyone)",
    r"why (?:don't (?:we|you|i)|not)|(?:how|what) about|what if (?:i|we)|mind if (?:i|we)",
    r"(?:objections?|object|ok|okay|shout|scream) if (?:i|we)|(?:i|we) (?:say|vote)(?: we| for)?",
    r"propos(?:e|al|ing)(?: we)?|suggest(?:ion|ing)?(?: we)?|recommend(?:ed)?(?: we)?|"
    r"consider(?:ing)?",
    r"be (?:\w+est|better|\w+ier|faster|quicker) to|(?:ops|dbas?|on-?call|team|they) (?:could|"
    r"should)",
    r"(?:logg|ssh|rdp|hopp|jump|go|head|gett|remot)ing (?:in|on|over)(?:to)?(?: \S+){0,3} to",
    r"thinking (?:of|about|we)|worth|time for|needs|(?:might|may) as well|go ahead and|maybe we",
    r"could (?:use|do with)|need(?= an? | \w+ing\b)|deserves?|hurt to|harm in",
    r"(?:have (?:we|you)|anyone) (?:considered|thought (?:about|of))|(?:voting|vote|votes) for",
    r"(?:fix|plan|option|bet|move|way) (?:is|would be)(?= \w+ing\b)",
)
_LEAD_IN = re.compile(
    r"(?:(?:ok|okay|alright|right|so|but|and|or|then|now|next|first|also|just|maybe|perhaps|please|"
    r"pls|well|yeah|yes|yep|fine|sure|anyway|meanwhile|otherwise|fyi|fwiw|btw|imo|tbh|hmm|"
    r"k|lol|brb|ugh|prob|always|hang on|for now|in the meantime|at this point|"
    r"currently|already|to|ive|i'm|im|i am|we're|we are|i've|we've|i have|we have|i|we|you|someone|"
    r"somebody|quick|go(?! back| without)|"
    r"(?:mass|bulk|batch|hard)(?= \w+ing\b)|still|try(?:ing)?(?: to|"
    r" and)?|tried(?: to)?|start(?:ed|ing)? (?=\w+ing\b)|(?!apply|reapply)\w+ly)\b\W*)*",
    re.IGNORECASE,
)
NEGATION = _any(
    r"not|never|no|nobody|no-?one|none|neither|nor|\w+n't|dont|wont|cant|cannot|avoid\w*|without",
    r"instead of|rather than|hold(?:ing)? off|refrain|resist|against|stop (?:suggest|try)ing",
    r"(?:was|were) (?:going|about|gonna|tempted|thinking)|almost|nearly|too (?:late|early|risky)",
)
_NO_NEGATION = re.compile(
    r"\b\w+n't (?:hurt|(?:i|we)\b)|no (?:harm|reason not)|nothing to lose|"
    r"why (?:not|don't)|^(?>.*?\bif\b).*(?=\b(?:i|we)\b)|no objections?",
    re.I,
)
_REFUSAL = _any(
    r"(?:not|never|no|nobody|no[- ]?one|don'?t|shouldn't|mustn't|can't|avoid)(?: ever| to)?"
)
_ASKS = re.compile(
    r"\W*(?:who|when|why (?:did|would)|how (?:long|do|many)|did|what happens)|.*\bwhether\b", re.I
)
_CONDITION = re.compile(
    r"\W*(?:if|unless|when|whenever|once|after|before|since|because|until|while|suppose|in case|"
    r"every time|though|although)\b",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"\W*(?:(?:so|and|but|ok|btw) )?(?:who|what|when|where|why|how|which|did|does|has|have|had|is|"
    r"are|was|were|any(?:one|body) (?:know|remember))\b",
    re.IGNORECASE,
)
_PAST = _any(
    r"last (?:time|week|month|year|night|quarter|incident|outage)|yesterday|ago|earlier|previously",
    r"back (?:in|then)|used to|that time|the other (?:day|week)|this morning|inc-\d+",
    r"in (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]{0,6}(?:ry|ch|il|st|er)|e|y|"
    r"t)?",
    r"on (?:mon|tues|wednes|thurs|fri|satur|sun)day|\d+ times|itself|themselves",
    r"(?<!at )once(?=[,.;]| and\b|$)",
)
_LATER = _any(
    r"later|tomorrow|next (?:week|sprint|quarter|time)|long[- ]term|eventually|some ?day|"
    r"at some point",
    r"post-?mortem|retro|follow-?up|action item|in (?:the )?future|afterwards",
)
_ENDORSED = _any(
    r"(?:should|would|will|might|could|ought to|usually|always|'ll) (?:\w+ly )?(?:fix|help|do|sort|"
    r"clear|work|solve|buy|get|free|stop|unstick|unblock|claw|reclaim|give|bring|shake|"
    r"be enough)\w*",
    r"is (?:\w+ly )?(?:the|our) (?:\w+est|best|only|fix|way|answer|move|play|plan)",
    r"should \w+ (?:it|this|that|things)",
    r"it is$|in progress|under ?way|incoming|going (?:in|out)|coming (?:up|now)|is (?:going|"
    r"running) now",
)
_HEADLINE = re.compile(
    r"(?:an? |another |the (?=usual))?(?:full|hard|clean|manual|forced|emergency|usual) ", re.I
)
TRENDS = ("raise", "lower", "delete", "set", "skip")  # rise, drop, change, jump
_IS = _any(r"i'?m|am|we're|are")
_CITES = re.compile(rf"\b(?:of|from|by|about|ran|did) {COMMAND}")  # "the output of ..."
_ARROW = re.compile(r"\d\w{0,20} ?(?:->|→) ?\d")
_DISMISSED = _any(
    r"bad idea|mistake|off the table|out of the question|pointless|useless|dangerous|no-?go|worse",
    r"disaster|backfir\w+|ruled out",
)
_TAKEN_BACK = _any(r"decided (?:against|not)|ruling (?:it|that) out|(?:i'?m|we're) not(?=\W*$)")
PREDICATES = english.AUXILIARIES | english.word_set(
    "looks look seems seem shows says said keeps kept takes took made makes helped helps worked "
    "works failed fails finished completed succeeded started happened went got gets caused causes "
    "means broke fixed stays remains belongs"
)
_RELATIVES = english.word_set("that which who whichever whatever what whose where (")
_SUGGESTION = re.compile(
    r"\W*(?:would|will) (?=.*\b(?:help|fix|work|(?:get|buy) us)\b)"
    r"|\W*(?:just |now )?try(?:ing)? (?!to)|(?=--\w)"
    r"|\W*(?:just )?let (?!me|us|it|them|that)"
    r"|\W*(?:could|can|might|should) (?!be|have|not|fix|help|do|work|free|clear|take|get|give|"
    r"make)",
    re.IGNORECASE,
)


def read_mood(
    clause: str, sentence: str, leading: Mood | None, known: Vocabulary
) -> tuple[Mood, str]:
    """The mood of a clause, and its words from the verb on. It may go on from a `leading` mood."""
    clause = clause.strip().rstrip(".!?;,")
    condition = _CONDITION.match(clause)
    # What stands right after "if" is the condition itself: "if we have to restart".
    intents = _INTENT.finditer(clause, condition.end() + len(" we have") if condition else 0)
    intent = next((i for i in intents if _form(_from_verb(clause[i.end() :]), True, known)), None)
    opening = intent or _SUGGESTION.match(clause)
    action = _from_verb(clause[opening.end() :] if opening else clause)
    before = clause[: len(clause) - len(action)]
    if NEGATION.search(_NO_NEGATION.sub("", before)):
        return Mood.REFUSED, action
    refusal = _REFUSAL.search(action)
    if refusal and not _form(action[: refusal.start()], False, known):
        return Mood.REFUSED, _from_verb(action[refusal.end() :])
    if leading in (Mood.REFUSED, Mood.MENTIONED) and not before.strip():
        return leading or Mood.MENTIONED, action
    if _ASKS.match(before) if opening else condition or _QUESTION.match(clause):
        return Mood.MENTIONED, action
    is_wish = sentence.endswith("?") and _asks_for_more(action, known)
    mood = _form(action, bool(opening) or leading is Mood.PROPOSED or is_wish, known)
    if mood is Mood.DONE and _IS.search(before):
        return Mood.MENTIONED, action  # "we're blocked"
    mood = Mood.DONE if mood is Mood.PROPOSED and "tried" in before.lower() else mood
    return in_context(mood, action, sentence, bool(opening)), action


def is_past(sentence: str) -> bool:
    """Whether it speaks of an earlier time. "Yesterday's release" only names a thing."""
    return any(not sentence.startswith("'s", time.end()) for time in _PAST.finditer(sentence))


def _from_verb(text: str) -> str:
    text = text.lstrip(" \"'(_-")
    lead_in = _LEAD_IN.match(text.replace(COMMAND, "_"))
    return text[lead_in.end() :] if lead_in else text


def in_context(mood: Mood | None, action: str, sentence: str, intended: bool) -> Mood:
    is_dropped = _DISMISSED.search(action) or _TAKEN_BACK.search(sentence)
    if is_dropped or _LATER.search(action) or (not intended and is_past(action)):
        return Mood.MENTIONED
    if mood is Mood.DONE and (is_past(sentence) or sentence.endswith("?")):
        return Mood.MENTIONED
    if not intended and _is_statement(action) and not _ENDORSED.search(action):
        return Mood.MENTIONED
    if mood is None and COMMAND in action and not _CITES.search(action):
        return Mood.PROPOSED  # in words that the rules don't know
    return mood or Mood.UNCLEAR


def _is_statement(action: str) -> bool:
    """Whether the action is only the subject of another verb: "the rollback is slow"."""
    for word in words(action.replace(COMMAND, "it"))[1:]:
        if word.text in _RELATIVES or word.text == "and":
            return False
        if word.text in PREDICATES and not word.name:
            return True
    return False


def _form(action: str, intended: bool, known: Vocabulary) -> Mood | None:
    """What the form of the opening verb makes of a clause, if it opens with a verb at all."""
    if action.startswith(COMMAND):
        return Mood.PROPOSED
    written = words(action)
    row = known.spell_out(written)
    if not row or NEGATION.match(action) or _calls_off(row, known):
        return None
    first = written[0].text
    mood = Mood.DONE if first.endswith("ed") or first in IRREGULAR else Mood.PROPOSED
    if only_looks(row, 0, known) and not _gets_it_done(row, known):
        return Mood.LOOKING
    if _ARROW.search(action) and _is_knob(row, known):
        return mood
    if intended if "=" in action else _sets_an_amount(row, intended, known):
        return mood
    if _opens_with_verb(row, first, known) or _opens_with_noun(row, intended, action, known):
        return mood
    if row[0].stem in english.LIGHT_VERBS and COMMAND in action:
        return mood
    return mood if _is_unknown_verb(row, intended, known) else None


def _calls_off(row: list[Word], known: Vocabulary) -> bool:
    """Whether it is "stop restarting things", as against "stop validating tokens"."""
    is_stop = len(row) > 1 and row[0].text == "stop" and row[1].text.endswith("ing")
    return is_stop and any(verb_at(row, at, known) for at in range(1, len(row)))


def _sets_an_amount(row: list[Word], intended: bool, known: Vocabulary) -> bool:
    """An order with its verb left out: "pool size to 50"."""
    has_amount = len(row) > 2 and row[-1].amount is not None and "%" not in row[-1].text
    if not has_amount or not (intended or row[-2].text == "to"):
        return False
    is_reading = any(
        w.amount or w.text in english.PARTICLES or w.text.endswith(("ed", "ing")) for w in row[:-2]
    )
    return not is_reading and _names_any(row, known.settings, known)


def _is_knob(row: list[Word], known: Vocabulary) -> bool:
    """Whether the words name a setting that doesn't move unless someone moves it."""
    is_limit = any(word.stem in known.limits for word in row)
    return _names_any(row, known.settings if is_limit else known.settings - known.loads, known)


def _names_any(row: list[Word], kinds: set[str], known: Vocabulary) -> bool:
    return any(term.kinds & kinds for term in read_terms(row, known))


def _gets_it_done(row: list[Word], known: Vocabulary) -> bool:
    """Whether someone else is to act: "get the vendor to raise our quota"."""
    infinitives = (at + 1 for at, word in enumerate(row[:-1]) if word.text == "to")
    return row[0].stem in english.ASKING and any(verb_at(row, at, known) for at in infinitives)


def _opens_with_verb(row: list[Word], written: str, known: Vocabulary) -> bool:
    at = 0
    while at + 1 < len(row) and row[0].name and row[at + 1].name == row[0].name:
        if (verb := verb_at(row, at, known)) and not opens_name(row, verb):
            break
        at += 1  # force-delete
    verb = verb_at(row, at, known)
    if verb is None or opens_name(row, verb):
        return False
    written = row[at].text if at else written
    is_verb_form = written in known.plain_verbs or written in IRREGULAR or written != row[0].text
    if not (is_verb_form or written.endswith(("ing", "ed"))):
        return False
    following = row[at + 1].text if at + 1 < len(row) else ""
    if written in ("up", "go", "going", "back") and verb.operation in (SET, "raise"):
        return following in english.DETERMINERS
    if (
        following == "in"
        and written in known.plain_verbs
        and verb.places == {at}
        and verb.operation in TRENDS
    ):
        return False  # "increase in errors"
    return following != "by" and (verb.operation != SET or len(row) > 1)


def _opens_with_noun(row: list[Word], intended: bool, action: str, known: Vocabulary) -> bool:
    """An action named by a noun: "doing a failover", "a quick restart should fix it"."""
    is_carried = row[0].stem in english.LIGHT_VERBS or row[0].stem in ("get", "have")
    if row[0].text in english.AUXILIARIES and not is_carried:
        return False
    if not (is_carried or intended or _ENDORSED.search(action) or _HEADLINE.match(action)):
        return False
    reach = len(row) if any(word.stem in english.ASKING for word in row[:2]) else 5
    for at, word in enumerate(row[:reach]):
        if at and word.text in PREDICATES:
            break
        verb = verb_at(row, at, known)
        is_operation = verb and verb.operation != SET and not opens_name(row, verb)
        if is_operation or comparative_at(row, at, known):
            return True
    return False


def _asks_for_more(action: str, known: Vocabulary) -> bool:
    """ "More workers?" and "a bigger machine?" are suggestions."""
    row = [word for word in words(action) if word.text not in english.DETERMINERS]
    return bool(row and comparative_at(row, 0, known))


def _is_unknown_verb(row: list[Word], intended: bool, known: Vocabulary) -> bool:
    first = row[0]
    closed = english.FILLER | english.PREPOSITIONS | english.SUBORDINATORS | PREDICATES
    if (
        len(row) < 2
        or first.text in closed
        or first.amount is not None
        or (first.stem,) in known.kinds
    ):
        return False
    if first.text.endswith("s") and not first.text.endswith("ss"):
        return False
    takes_object = row[1].text in english.DETERMINERS or row[1].text in ("it", "them")
    return (
        intended
        or takes_object
        or (first.text.endswith("ing") and not first.text.endswith("thing"))
    )
