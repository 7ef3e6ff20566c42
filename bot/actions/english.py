"""The closed classes of English words that reading an action depends on."""

from bot.text import word_set

DETERMINERS = word_set(
    "the a an this that these those our my your their its all every each both some any"
)
PRONOUNS = word_set("it them 'em em one ones thing things everything lot stuff")
OBJECT_OPENERS = DETERMINERS | PRONOUNS  # the word before one of these is likely a verb
PREPOSITIONS = word_set(
    "to from on in into onto at for by with without via through over across against under behind "
    "during ahead based using inside within per than instead as around between off towards ( ) ,"
)
PARTICLES = word_set("up down back off out over on in away forward offline online")
# These follow a verb as prepositions too: "switch it on", but "switch the GC on that node".
DOUBTFUL_PARTICLES = word_set("on in over")

# What follows one of these is a reason or a condition, and no longer the action.
SUBORDINATORS = word_set(
    "because since so while until till unless if when whenever once after before though although "
    "but hoping thinking cause cos bc which where whereas"
)
MODALS = word_set(
    "will won't would wouldn't should shouldn't can can't cannot could couldn't may might must "
    "ought"
)
AUXILIARIES = MODALS | word_set(
    "is are was were isn't aren't wasn't weren't has hasn't have haven't had does doesn't did "
    "didn't"
)
# After one of these, the words before it were a subject: "the rollback *took* ages".
PREDICATES = AUXILIARIES | word_set(
    "looks look seems seem shows says said keeps kept takes took made makes helped helps worked "
    "works failed fails finished completed succeeded started happened went got gets caused causes "
    "means broke fixed stays remains belongs"
)
# Verbs that only carry another: "ran a failover", "tried restarting".
LIGHT_VERBS = word_set(
    "do run tri attempt perform execut trigger forc initi hit appli begin ask tell request"
)

# Verbs that have someone else act: "asked the vendor to raise our quota".
ASKING = word_set("ask tell get")

# Words that say nothing about which action is meant.
FILLER = (
    DETERMINERS
    | PRONOUNS
    | PARTICLES
    | AUXILIARIES
    | word_set(
        "i we you they us me he she and or of not no be been being just now then again too also "
        "only first next still already here there please pls plz ok okay quick real right straight "
        "asap anyway tbh imo lol brb fyi today tonight yesterday yesterday's morning evening night "
        "last bit little few couple several many much more most less other another extra "
        "additional same whole entire rest half two three four five six ten twenty dozen hundred "
        "way well even very new old fresh current previous prior recent bad good big small large "
        "long short slow hot stuck sick dead broken stale unhealthy healthy noisy busy worst top "
        "main live hard soft manual temporary emergency whichever whatever whose what who hand "
        "time place case max maximum min minimum size limit count number amount value level "
        "setting param parameter option total default prod production sec second minute hour side "
        "higher bigger larger longer smaller shorter fewer lower like about maybe say full scratch "
        "kind sort always ahead prob somehow"
    )
)


def is_description(word: str) -> bool:
    """Such a word describes a target without naming it: affected, failing, busiest, quickly."""
    return len(word) > 5 and word.endswith(("ed", "ing", "iest", "ly", "ous", "ful", "ish"))
