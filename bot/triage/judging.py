"""Which incidents today's alert repeats, if any."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.triage.bar import LIKELY, SURE, clearance
from bot.triage.candidates import AGREEMENT_GAIN, Candidate
from bot.triage.kinship import grouped, same_cause, same_problem
from bot.triage.signs import CLEAR_GAP
from memory.query import Query
from memory.recall import Recall
from memory.records.advice import Basis, Confidence
from memory.records.incident import Incident
from memory.records.reading import Reading

# In units of the recall score.
RELATED = 0.43  # the least that is listed as possibly related
LISTED_WITHIN = 0.25  # of the best

# What it takes to rule out an incident that ended differently. Between two that had the same
# alert, wording proves little.
DECISIVE_LEAD = 0.04
LEAD_IF_TWINS = 0.12
LEAD_IF_ALIKE = 0.4
LEAD_OF_A_REPEAT = 0.15  # when the leader's alert had nearly all that today's says

BARE_WITHIN = 0.1  # two incidents whose alerts had about as much of today's are tied


@dataclass(frozen=True)
class Judgement:
    basis: Basis
    confidence: Confidence | None = None
    causes: Sequence[Sequence[Incident]] = ()  # the incidents that apply, by cause
    rivals: Sequence[Incident] = ()  # other problems that today's alert doesn't rule out
    unlikely: Sequence[Incident] = ()  # and those that its signs only lean against
    bare: bool = False  # the alert has had each of these causes, and doesn't say which it is

    @property
    def applying(self) -> list[Incident]:
        return [incident for cause in self.causes for incident in cause]


def judge(ranked: Sequence[Candidate], recall: Recall, reading: Reading) -> Judgement:
    if not listed(ranked):
        return Judgement(Basis.NONE)
    query = recall.query
    leader, *others = _on_this_service(ranked, query)
    margin = clearance(leader, ranked, recall, reading)
    if margin is None:
        return Judgement(Basis.WEAK)

    contenders = [each for each in others if not each.demoted and not _signs_decide(leader, each)]
    tied = [each.incident for each in contenders if _tied(leader, each, query)]
    causes = grouped([leader.incident, *tied], same_problem if query.has_detail else same_cause)
    if len(causes) > 1:
        return Judgement(Basis.PRECEDENT, Confidence.LOW, causes, bare=True)

    applying = causes[0]
    rivals: list[Incident] = []
    unlikely: list[Incident] = []
    taken = {incident.id for incident in applying}
    for each in (each for each in contenders if each.incident.id not in taken):
        if _is_recurrence(leader, each):
            applying.append(each.incident)
        elif not _words_decide(leader, each):
            (unlikely if _signs_lean(leader, each) else rivals).append(each.incident)
    title_only = leader.alike and not query.has_detail
    doubtful = title_only or bool(rivals or unlikely) or leader.conflict >= 1
    return Judgement(Basis.PRECEDENT, _confidence(margin, doubtful), [applying], rivals, unlikely)


def listed(ranked: Sequence[Candidate]) -> list[Candidate]:
    """Those near enough to name on a card."""
    best = max((each.score for each in ranked), default=0)
    if best < RELATED and not any(each.alike and not each.demoted for each in ranked):
        return []
    floor = max(RELATED - LIKELY, best - LISTED_WITHIN)
    return [ranked[0], *(each for each in ranked[1:] if each.score >= floor or each.alike)]


def _on_this_service(ranked: Sequence[Candidate], query: Query) -> Sequence[Candidate]:
    """A bare title means what it has meant on its own service, if it has fired there."""
    own = [
        each
        for each in ranked
        if each.alike and each.incident.service in query.services and not each.demoted
    ]
    return own if any(each.repeated for each in own) and not query.has_detail else ranked


def _tied(leader: Candidate, other: Candidate, query: Query) -> bool:
    """Whether today's alert says nothing that would choose between the two."""
    if not (leader.repeated and other.repeated):
        return False
    if query.has_detail:
        return other.covers >= leader.covers - BARE_WITHIN
    return bool(other.incident.alert) or other.score >= leader.score - SURE


def _is_recurrence(leader: Candidate, other: Candidate) -> bool:
    if other.contradicted:
        return False
    if other.cause == leader.cause:
        return other.twin or other.score >= leader.score - SURE
    return other.twin and same_problem(leader.incident, other.incident)


def _signs_decide(leader: Candidate, other: Candidate) -> bool:
    if leader.conflict >= CLEAR_GAP and leader.agreements < other.agreements:
        return False  # each fits in part, and the fewer conflicts may be the fewer readings
    # A state that neither had may be a mere name, such as today's queue or map.
    shared = {contrast.ours for contrast in leader.contrasts if not contrast.gap}
    against = sum(c.gap for c in other.contrasts if c.respect != "state" or c.ours in shared)
    return other.twin and against - leader.conflict >= CLEAR_GAP


def _signs_lean(leader: Candidate, other: Candidate) -> bool:
    if any(contrast.refutes for contrast in leader.contrasts):
        return False
    return other.twin and leader.support - other.support > AGREEMENT_GAIN / 2


def _words_decide(leader: Candidate, other: Candidate) -> bool:
    lead = leader.score - other.score
    are_twins = leader.twin and other.twin
    both_read = are_twins and leader.contrasts and other.contrasts
    if both_read or (leader.alike and other.alike):
        return lead >= (LEAD_OF_A_REPEAT if leader.repeated else LEAD_IF_ALIKE)
    return lead >= (LEAD_IF_TWINS if are_twins else DECISIVE_LEAD)


def _confidence(margin: float, doubtful: bool) -> Confidence:
    if margin >= SURE and not doubtful:
        return Confidence.HIGH
    return Confidence.MEDIUM if margin >= LIKELY else Confidence.LOW
