"""From the signs that follow a step to its outcome, in a write-up and in a thread alike."""

from bot.narrative.signs import GOOD, Sign
from memory.records.incident import Outcome

OUTCOMES = {
    Sign.WORSE: Outcome.MADE_WORSE,
    Sign.HARM: Outcome.MADE_WORSE,
    Sign.BRIEF: Outcome.HELPED_BRIEFLY,
    Sign.NO_HELP: Outcome.FAILED,
    Sign.STILL: Outcome.FAILED,
    Sign.RELAPSE: Outcome.FAILED,
    **dict.fromkeys(GOOD, Outcome.WORKED),
}
DOUBTS = {Sign.STILL, Sign.NO_HELP, Sign.WORSE, Sign.PARTIAL}


def outcome_of(sign: Sign, eased: bool) -> Outcome | None:
    """`eased` says that an earlier sign had it helping in part."""
    return Outcome.HELPED_BRIEFLY if eased and sign is Sign.RELAPSE else OUTCOMES.get(sign)


def reconsidered(outcome: Outcome, stated: bool, sign: Sign) -> Outcome | None:
    """What is left of an outcome after a second sign, such as "the errors came back"."""
    if outcome is Outcome.WORKED and sign in (Sign.RELAPSE, Sign.BRIEF):
        return Outcome.HELPED_BRIEFLY
    if outcome is Outcome.WORKED and sign in DOUBTS:
        return None
    if outcome is Outcome.FAILED and sign in GOOD and not stated:
        return None  # it may only have needed time
    return outcome
