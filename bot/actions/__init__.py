"""What is done, to what and in which direction, whether it is prose, slang or a command.

Reading a message:  speech -> clauses -> mood -> openings, cues
Reading an action:  steps, commands -> verbs, objects, amounts -> words, vocabulary
Comparing two:      repeats, sameness -> likeness -> targets -> scene
"""

from bot.actions.sameness import same_action, shares_action
from bot.actions.speech import Proposal, proposed_actions
from bot.actions.vocabulary import load_vocabulary

__all__ = ["Proposal", "load_vocabulary", "proposed_actions", "same_action", "shares_action"]
