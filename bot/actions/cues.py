"""The English phrases that show whether an action is meant, ruled out, past or put off."""

import re

COMMAND = "\ufffc"  # stands in a clause for a command


def any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(phrases)})(?!\w)", re.IGNORECASE)


# What follows one of these is meant to be done. Where several fit, the first counts.
INTENT = any_of(
    # Announcing it
    r"let'?s|let (?:me|us)|lemme|(?:i|we)'(?:ll|d)|ill(?= \w)|imma|g[ou]nna|wanna|gotta",
    r"going (?:to|for|with)",
    r"(?:about|needs?|have|want|time|plan is|planning|tempted|inclined) to",
    r"(?:ok|okay|safe|best|ready|happy|like|is|be|objections?|opposed) to",
    r"(?:i|we|you|someone|somebody) (?:\w+ly |just )?"
    r"(?:will|should|could|can|must|might|would|need)",
    r"(?:logg|ssh|rdp|hopp|jump|go|head|gett|remot)ing (?:in|on|over)(?:to)?(?: \S+){0,3} to",
    # Asking for it, or for leave
    r"(?:should|shall|can|could|may|do|can't|couldn't|shouldn't) (?:i|we)",
    r"(?:can|could|would|will) (?:you|someone|somebody|anyone)",
    r"why (?:don't (?:we|you|i)|not)|(?:how|what) about",
    r"(?:what|mind|objections?|object|ok|okay|shout|scream) if (?:i|we)",
    r"(?:have (?:we|you)|anyone) (?:considered|thought (?:about|of))",
    # Recommending it
    r"(?:i|we) (?:say|vote)(?: we| for)?|(?:voting|votes?) for",
    r"(?:propos(?:e|al|ing)|suggest(?:ion|ing)?|recommend(?:ed)?)(?: we)?",
    r"consider(?:ing)?|thinking (?:of|about|we)|maybe we",
    r"(?:ops|dbas?|on-?call|team|they) (?:could|should)",
    r"be (?:\w+est|better|\w+ier|faster|quicker) to|hurt to|harm in",
    r"worth|time for|(?:might|may) as well|go ahead and",
    r"(?:fix|plan|option|bet|move|way) (?:is|would be)(?= \w+ing\b)",
    # Saying that something needs it
    r"needs|need(?= an? | \w+ing\b)|deserves?|could (?:use|do with)",
)

# Openings that suggest an action with no subject before it.
_SUGGESTIONS = (
    r"\W*(?:would|will) (?=.*\b(?:help|fix|work|(?:get|buy) us)\b)",  # would a restart help?
    r"\W*(?:just |now )?try(?:ing)? (?!to)",
    r"(?=--\w)",  # --replicas=30
    r"\W*(?:just )?let (?!me|us|it|them|that)",  # let the queue drain
    r"\W*(?:could|can|might|should) (?!be|have|not|fix|help|do|work|free|clear|take|get|give|make)",
)
SUGGESTION = re.compile("|".join(_SUGGESTIONS), re.IGNORECASE)

# What may stand before the verb without changing what is meant.
_LEAD_INS = (
    r"ok|okay|alright|right|well|yeah|yes|yep|fine|sure|hmm|k|lol|brb|ugh|fyi|fwiw|btw|imo|tbh",
    r"so|but|and|or|then|now|next|first|also|anyway|meanwhile|otherwise",
    r"just|maybe|perhaps|prob|please|pls|always|already|still|quick|(?!apply|reapply)\w+ly",
    r"hang on|for now|in the meantime|at this point",
    r"ive|i'm|im|i am|we're|we are|i've|we've|i have|we have|i|we|you|someone|somebody",
    r"to|go(?! back| without)|try(?:ing)?(?: to| and)?|tried(?: to)?",
    r"start(?:ed|ing)? (?=\w+ing\b)|(?:mass|bulk|batch|hard)(?= \w+ing\b)",
)
_LEAD_IN = re.compile(rf"(?:(?:{'|'.join(_LEAD_INS)})\b\W*)*", re.IGNORECASE)

NEGATION = any_of(
    r"not|never|no|nobody|no-?one|none|neither|nor|\w+n't|dont|wont|cant|cannot|avoid\w*|without",
    r"instead of|rather than|hold(?:ing)? off|refrain|resist|against|stop (?:suggest|try)ing",
    r"(?:was|were) (?:going|about|gonna|tempted|thinking)|almost|nearly|too (?:late|early|risky)",
)
# These have a negation in them, and still lead up to a proposal.
_SEEMING_NEGATIONS = (
    r"\b\w+n't (?:hurt|(?:i|we)\b)",
    r"no (?:harm|reason not|objections?)|nothing to lose|why (?:not|don't)",
    r"^(?>.*?\bif\b).*(?=\b(?:i|we)\b)",  # if it doesn't recover I'll restart
)
_SEEMING_NEGATION = re.compile("|".join(_SEEMING_NEGATIONS), re.IGNORECASE)
REFUSAL = any_of(
    r"(?:not|never|no|nobody|no[- ]?one|don'?t|shouldn't|mustn't|can't|avoid)(?: ever| to)?"
)

CONDITION = re.compile(
    r"\W*(?:if|unless|when|whenever|once|after|before|since|because|until|while|suppose|in case|"
    r"every time|though|although)\b",
    re.IGNORECASE,
)
QUESTION = re.compile(
    r"\W*(?:(?:so|and|but|ok|btw) )?(?:who|what|when|where|why|how|which|did|does|has|have|had|is|"
    r"are|was|were|any(?:one|body) (?:know|remember))\b",
    re.IGNORECASE,
)
# These ask for a fact even when an intent follows: "when did we have to restart?"
INQUIRY = re.compile(
    r"\W*(?:who|when|why (?:did|would)|how (?:long|do|many)|did|what happens)|.*\bwhether\b",
    re.IGNORECASE,
)

_PAST = any_of(
    r"last (?:time|week|month|year|night|quarter|incident|outage)|yesterday|ago|earlier|previously",
    r"back (?:in|then)|used to|that time|the other (?:day|week)|this morning|inc-\d+",
    r"in (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)",
    r"in (?:january|february|march|april|june|july|august|sept|september)",
    r"in (?:october|november|december)",
    r"on (?:mon|tues|wednes|thurs|fri|satur|sun)day|\d+ times|itself|themselves",
    r"(?<!at )once(?=[,.;]| and\b|$)",
)
LATER = any_of(
    r"later|tomorrow|next (?:week|sprint|quarter|time)|afterwards",
    r"long[- ]term|eventually|some ?day|at some point|in (?:the )?future",
    r"post-?mortem|retro|follow-?up|action item",
)

# Said of an action, these make a proposal of a statement: "a restart should fix it".
ENDORSEMENT = any_of(
    r"(?:should|would|will|might|could|ought to|usually|always|'ll) (?:\w+ly )?(?:fix|help|do|sort|"
    r"clear|work|solve|buy|get|free|stop|unstick|unblock|reclaim|give|bring|be enough)\w*",
    r"is (?:\w+ly )?(?:the|our) (?:\w+est|best|only|fix|way|answer|move|play|plan)",
    r"should \w+ (?:it|this|that|things)",
    r"in progress|under ?way|incoming|going (?:in|out)|coming (?:up|now)|is (?:going|running) now",
)
DISMISSAL = any_of(
    r"bad idea|mistake|off the table|out of the question|pointless|useless|dangerous|no-?go|worse",
    r"disaster|backfir\w+|ruled out",
)
RETRACTION = any_of(r"decided (?:against|not)|ruling (?:it|that) out|(?:i'?m|we're) not(?=\W*$)")


def from_verb(text: str) -> str:
    """The text without its lead-in: "ok so I'm just restarting it" is "restarting it"."""
    text = text.lstrip(" \"'(_-")
    lead_in = _LEAD_IN.match(text.replace(COMMAND, "_"))  # a command counts as a word
    return text[lead_in.end() :] if lead_in else text


def negates(lead: str) -> bool:
    """Whether the words before a verb rule it out."""
    return NEGATION.search(_SEEMING_NEGATION.sub("", lead)) is not None


def is_past(sentence: str) -> bool:
    """Whether it speaks of an earlier time. "Yesterday's release" only names a thing."""
    return any(not sentence.startswith("'s", time.end()) for time in _PAST.finditer(sentence))
