"""An action that a clause floats without opening with it: "everyone ok with bouncing the pods?".

The ways to lead up to a proposal can't be listed. So this finds the verb by the word before it,
and then asks only that nothing earlier makes it a report, a refusal or a machine's doing.
"""

from bot.actions import english
from bot.actions.cues import NEGATION
from bot.actions.mood import Mood, in_context
from bot.actions.openings import TRENDS
from bot.actions.verbs import only_looks, verb_at
from bot.actions.vocabulary import NO_FIX, SET, Vocabulary
from bot.actions.words import Word, phrase, text_at, words
from bot.text import word_set

LONGEST_LEAD = 10  # words

_BEFORE_VERB = word_set("to i we you will could should and")
_BEFORE_GERUND = word_set("with on about for towards to of need needs i'm im we're")
_BEFORE_NOUN = word_set("with about for towards to need needs is do think up")
_ADVERBS = word_set("just always simply maybe probably now also quick rolling full hard")
_OBJECTS = english.DETERMINERS | {"it", "them", "em"}
# These tell of what happened, of what is suspected, or of what is given up.
_REPORTING = word_set(
    "who when why where which whether if after before since once while because until did does has "
    "had was were been took used too like from by than how done wrong useless lost would it they "
    "they're this that"
)
_REPORTING_STEMS = frozenset(
    phrase("""
    fail refuse unable seem appear continue keep begin start take happen cause due guess bet theory
    suspect blame look see notice hear wait forget doubt sorry thanks careful wary worried risk
    error alert warning complain point related correlate long slow time attempt tried tempt
    """)
)


def floated_action(clause: str, sentence: str, known: Vocabulary) -> str | None:
    """The clause from its verb on."""
    tokens = clause.strip().rstrip(".!?;,").split()
    for at in range(1, min(len(tokens), LONGEST_LEAD + 1)):
        lead = [token.lower() for token in tokens[:at] if token.lower() not in _ADVERBS]
        action = " ".join(tokens[at:])
        if lead and _follows(lead, action, known):
            is_open = in_context(Mood.PROPOSED, action, sentence, intended=False) is Mood.PROPOSED
            return action if is_open and _is_a_persons_idea(lead, known) else None
    return None


def _follows(lead: list[str], action: str, known: Vocabulary) -> bool:
    """Whether an operation opens `action`, in a form that fits the word before it."""
    row = known.spell_out(words(action))
    verb = verb_at(row, 0, known) if row and not row[0].name else None
    if not verb or row[0].text in english.PARTICLES | _ADVERBS:
        return False
    if lead[-1] in english.DETERMINERS:
        is_new = lead[-1] in ("a", "an") and len(lead) > 1 and lead[-2] in _BEFORE_NOUN
        return (is_new or lead[-2:] == ["with", "the"]) and verb.operation not in TRENDS
    if row[0].text.endswith("ing"):
        return lead[-1] in _BEFORE_GERUND
    is_plain = row[0].text in known.plain_verbs
    has_object = text_at(row, 1) in _OBJECTS
    return is_plain and (has_object or (lead[-1] in _BEFORE_VERB and verb.operation != SET))


def _is_a_persons_idea(lead: list[str], known: Vocabulary) -> bool:
    text = " ".join(lead)
    row = words(text)
    has_other_subject = len(lead) > 2 and lead[1].endswith("ed") and lead[0] not in ("i", "we")
    if has_other_subject or NEGATION.search(text):
        return False
    if any(word.text in _REPORTING or word.stem in _REPORTING_STEMS for word in row):
        return False
    return not any(_is_of_the_system(row, at, known) for at in range(len(row)))


def _is_of_the_system(row: list[Word], at: int, known: Vocabulary) -> bool:
    """A thing may act by itself, and after another action this one is only its purpose."""
    word, verb = row[at], verb_at(row, at, known)
    is_thing = word.name or not known.kinds.get((word.stem,), NO_FIX) <= NO_FIX
    acts = verb and verb.operation != SET and word.text not in english.PARTICLES
    looks = only_looks(row, at, known) and word.stem != "think"
    return bool(is_thing or acts or looks)
