"""The mechanism of an incident as its team recorded it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

from bot.actions.vocabulary import Vocabulary
from bot.review.moves import BY_AMOUNT, UNDONE, Move, Way
from bot.review.prose import prose_moves
from memory.records.incident import Incident, Outcome

LONGEST_CAUSE = 3_000  # characters of each field; an imported cause can run to pages
AFTERMATH = 0.5  # of the weight of a word, when it only tells what followed

Subjects = dict[str, list[Move]]


@dataclass(frozen=True)
class Mechanism:
    cause: Subjects
    remedy: Subjects  # turned round: if the fix added jitter, the mechanism is its removal

    def leading(self, subject: str) -> Move | None:
        """What the record says of a subject: a stated direction first, and the trigger's first."""
        told = self.cause.get(subject, [])
        remedied = self.remedy.get(subject, [])
        directed = (move for move in told if move.way in (*UNDONE, Way.CHANGED))
        quantities = (move for move in remedied if move.way in BY_AMOUNT)
        return next(chain(directed, quantities, told, remedied), None)


def by_subject(moves: Iterable[Move]) -> Subjects:
    grouped = defaultdict(list)
    for move in moves:
        grouped[move.subject].append(move)
    return dict(grouped)


def told_cause(incident: Incident) -> str:
    told = [incident.trigger, incident.root_cause, ". ".join(incident.causal_chain)]
    return "\n".join(text[:LONGEST_CAUSE] for text in told if text)


def mechanism_of(incident: Incident, known: Vocabulary) -> Mechanism:
    fixes = [a.action for a in incident.attempts if a.outcome is Outcome.WORKED and not a.outdated]
    remedies = [*incident.guardrails, *(item.text for item in incident.action_items), *fixes]
    remedy = "\n".join([*remedies, incident.lesson])[:LONGEST_CAUSE]
    return _read(told_cause(incident), remedy, bool(incident.trigger), known)


@lru_cache(maxsize=500)  # a long cause is thousands of moves
def _read(cause: str, remedy: str, has_trigger: bool, known: Vocabulary) -> Mechanism:
    moves = prose_moves(cause, known)
    return Mechanism(
        by_subject(moves if has_trigger else _opening_first(moves)),
        by_subject(map(_turned_round, prose_moves(remedy, known))),
    )


def _turned_round(remedy: Move) -> Move:
    way = UNDONE.get(remedy.way, Way.REMOVED)
    return replace(remedy, way=way, weight=remedy.weight / 2, before=None, after=None)


def _opening_first(moves: list[Move]) -> Iterator[Move]:
    """With no trigger, a cause opens with what was done, and the rest is mostly what followed."""
    for move in moves:
        is_aftermath = move.way is Way.INVOLVED and move.passage != moves[0].passage
        yield replace(move, weight=move.weight * AFTERMATH) if is_aftermath else move
