"""How the moves of a change stand to the mechanism of an incident."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from bot.actions.vocabulary import Vocabulary
from bot.review.mechanism import Mechanism, Subjects
from bot.review.moves import BY_AMOUNT, DURATION, UNDONE, WORD, Move, Way, way_between
from bot.review.result import Signal

SHOWN_SIGNALS = 3

_ON_A_LIMIT = {Way.ADDED: Way.LOWERED, Way.REMOVED: Way.RAISED}
_ON_THE_REST = {Way.ADDED: Way.RAISED, Way.REMOVED: Way.LOWERED}


class Relation(IntEnum):
    """Of a change to one subject of a record. Where several hold, the last counts."""

    NEARBY = 0  # it is only in the change's surroundings
    BRINGS = 1  # the change names or brings in what was involved then
    REPEATS = 2  # in the same direction
    MENDS = 3  # it takes that away, keeps what was changed, or names what was missing
    OPPOSES = 4


# By what the change does and what happened then, where directions alone don't settle it.
_RELATIONS = {
    (Way.CHANGED, Way.CHANGED): Relation.REPEATS,
    (Way.KEPT, Way.KEPT): Relation.BRINGS,
    (Way.KEPT, Way.INVOLVED): Relation.BRINGS,
    (Way.ADDED, Way.INVOLVED): Relation.BRINGS,
    (Way.RAISED, Way.INVOLVED): Relation.BRINGS,
    (Way.INVOLVED, Way.INVOLVED): Relation.BRINGS,
    (Way.INVOLVED, Way.ADDED): Relation.BRINGS,
    (Way.INVOLVED, Way.CHANGED): Relation.BRINGS,
    (Way.REMOVED, Way.INVOLVED): Relation.MENDS,
    (Way.LOWERED, Way.INVOLVED): Relation.MENDS,
    (Way.INVOLVED, Way.REMOVED): Relation.MENDS,
    **{(Way.KEPT, way): Relation.MENDS for way in (*UNDONE, Way.CHANGED)},
}

# How much each says that the two are about the same thing.
_EXTENT = {Relation.REPEATS: 2, Relation.BRINGS: 1, Relation.NEARBY: 0.5}


@dataclass(frozen=True)
class Overlap:
    weights: Mapping[Relation, float]  # of the subjects that a hunk shares with a mechanism
    signals: tuple[Signal, ...]

    @property
    def extent(self) -> float:
        return sum(worth * self.weights[relation] for relation, worth in _EXTENT.items())


def relate(change: Subjects, mechanism: Mechanism, known: Vocabulary) -> Overlap:
    weights = dict.fromkeys(Relation, 0.0)
    signals: defaultdict[Signal, float] = defaultdict(float)
    # A duration stands in for its setting only where the two don't name the same one.
    is_named = any(
        f":{kind}" in change and f":{kind}" in mechanism.cause for kind in known.settings
    )
    for subject, ours in change.items():
        then = None if subject == DURATION and is_named else mechanism.leading(subject)
        if then is None:
            weights[Relation.MENDS] += WORD * _adds_safeguard(ours, known)
            continue
        related = {_relation(move, then, mechanism): move for move in reversed(ours)}
        relation = max(related)
        is_aside = relation is Relation.NEARBY and subject not in mechanism.cause
        if is_aside or _goes_both_ways(related):
            continue
        now = related[relation]
        weights[relation] += (weight := min(now.weight, then.weight))
        if relation in (Relation.REPEATS, Relation.BRINGS):
            signals[Signal(change=now.passage, recorded=then.passage)] += weight * relation
    strongest = sorted(signals, key=lambda signal: -signals[signal])
    return Overlap(weights, tuple(strongest[:SHOWN_SIGNALS]))


def _goes_both_ways(related: dict[Relation, Move]) -> bool:
    """An edit from `index_url` to `extra_index_url` neither adds an index nor removes one."""
    repeat, reverse = related.get(Relation.REPEATS), related.get(Relation.OPPOSES)
    return bool(repeat and reverse and repeat.passage == reverse.passage)


def _adds_safeguard(moves: list[Move], known: Vocabulary) -> bool:
    is_safeguard = moves[0].subject.removeprefix(":") in known.safeguards
    return is_safeguard and all(move.way in (Way.ADDED, Way.RAISED) for move in moves)


def _relation(now: Move, then: Move, mechanism: Mechanism) -> Relation:
    relation = _by_value(now, then) or _by_direction(now, then)
    is_another = now.full_name and then.full_name and now.full_name != then.full_name
    if relation is Relation.OPPOSES or not is_another:
        return relation
    # Another one of that kind: a lock timeout, where it was the read timeout.
    could_be_it = relation is Relation.REPEATS and now.full_name not in mechanism.cause
    return Relation.BRINGS if could_be_it else Relation.NEARBY


def _by_value(now: Move, then: Move) -> Relation | None:
    """A record may give only the value that hurt. To move toward that value is to repeat it."""
    way = way_between(now.before, now.after)
    if not way or not then.after:
        return None
    if then.way in BY_AMOUNT:
        harmful: Way | None = then.way
    elif then.after.amount == 0 and now.after and now.after.amount:
        return None  # zero may mean "no limit", so less is not nearer to it
    else:
        harmful = way_between(now.before, then.after)
    return Relation.REPEATS if way is harmful else Relation.OPPOSES


def _by_direction(now: Move, then: Move) -> Relation:
    if now.way not in UNDONE or then.way not in UNDONE:
        return _RELATIONS.get((now.way, then.way), Relation.NEARBY)
    headings = _ON_A_LIMIT if now.is_limit or then.is_limit else _ON_THE_REST
    if headings.get(now.way, now.way) is not headings.get(then.way, then.way):
        return Relation.OPPOSES
    if now.way in BY_AMOUNT and then.way is Way.REMOVED:
        return Relation.NEARBY  # less of a thing is still some, and a higher limit is still one
    # To bring a thing in is not yet to have more of it, nor is a first limit a tighter one.
    is_only_new = now.way is Way.ADDED and then.way is not Way.ADDED
    return Relation.BRINGS if is_only_new else Relation.REPEATS
