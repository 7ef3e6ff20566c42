"""The recalled incidents that deserve a closer look, each set beside today's alert."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.triage.kinship import account_of, cosine, first_line, heading_of, same_cause, term_set
from bot.triage.signs import SLIGHT_GAP, Contrast, Signs, contrasts, read_signs, with_cause
from bot.triage.tactics import is_about_security, tactic_of
from memory.query import Query
from memory.recall import Recall
from memory.records.incident import Incident
from memory.records.reading import Reading

NEAREST_CAUSES = 10  # past them, only look-alikes are looked at
MOST_CAUSES = 20
EXAMINED = 4  # incidents of one cause; its further recurrences are taken to be like them
OPENING = 400  # characters of the symptoms, which stand in for an alert that wasn't recorded
ALIKE = 0.7  # share of today's heading that a look-alike's has
QUOTED = 0.8  # or share of its heading that today's has
NAME_TERMS = 3  # a heading of fewer turns up in any sentence
REPEATED = 0.75
SAME_HEADING = 0.8  # cosine between the headings of two incidents

# In units of the recall score.
CONFLICT_COST = 0.35  # one sign against outweighs any likely difference in wording
AGREEMENT_GAIN = 0.05
SAME_TACTIC = 0.06  # another attacker shares no address or file name with the last
DEMOTION_COST = 0.4
DEMOTED = 0.5  # of doubt: from here on, no advice is drawn from the incident


@dataclass(frozen=True, slots=True)
class Candidate:
    incident: Incident
    cause: int  # the same for recurrences of one problem
    score: float
    demoted: bool
    alike: bool  # it had today's alert
    twin: bool  # it had today's alert, or the alert of the nearest incident
    covers: float  # the share of today's text that its own alert had
    contrasts: list[Contrast]

    @property
    def repeated(self) -> bool:
        """Today's alert says hardly anything that this incident's didn't."""
        return self.alike and self.covers >= REPEATED

    @property
    def conflict(self) -> float:
        return sum(contrast.gap for contrast in self.contrasts)

    @property
    def agreements(self) -> int:
        return sum(contrast.gap < SLIGHT_GAP for contrast in self.contrasts)

    @property
    def support(self) -> float:
        """What today's signs add to its score among look-alikes, or take from it."""
        return AGREEMENT_GAIN * self.agreements - CONFLICT_COST * self.conflict

    @property
    def contradicted(self) -> bool:
        """Today's readings say that this is something else."""
        respects = {contrast.respect for contrast in self.contrasts if contrast.respect}
        if self.alike and len(respects) > 1:
            return True  # whatever agrees: any two firings of one rule have readings in common
        tolerated = max(sum(not each.gap for each in self.contrasts), 1 if self.alike else 2)
        return sum(contrast.refutes for contrast in self.contrasts) > tolerated


def candidates(recall: Recall, reading: Reading, doubts: Mapping[str, float]) -> list[Candidate]:
    """Best first."""
    found = sorted(_candidates(recall, reading, doubts), key=lambda c: (c.demoted, -c.score))
    contenders = look_alikes(found)
    taken = {each.incident.id for each in contenders}
    others = [each for each in found if each.incident.id not in taken]
    return sorted(contenders, key=lambda each: -each.score - each.support) + others


def look_alikes(found: Sequence[Candidate]) -> list[Candidate]:
    """Those that had the alert of the first. Signs choose among them, however today's is headed."""
    kept = [each for each in found if not each.demoted]
    if not kept or kept[0].alike:
        return [each for each in kept if each.alike]
    # Today's alert doesn't say which rule it is, so it takes a reading in common to contend.
    first, *others = kept
    return [first, *(each for each in others if first.twin and each.twin and each.agreements)]


@dataclass(frozen=True, slots=True)
class _Today:
    """Today's alert, read once for all the incidents that it is set beside."""

    first_line: frozenset[str]
    heading: Mapping[str, float]  # each term's share of the heading's weight
    said: Mapping[str, float]  # and of the whole text's
    signs: Signs
    detail: Signs  # those below its first line
    tactic: str | None


def _today(text: str, query: Query) -> _Today:
    return _Today(
        first_line=term_set(first_line(text)),
        heading=_shares(query, query.heading),
        said=_shares(query, query.heading | query.telling),
        signs=read_signs(text),
        detail=read_signs(text.partition("\n")[2] or text),
        tactic=tactic_of(text) if is_about_security(text) else None,
    )


def _candidates(
    recall: Recall, reading: Reading, doubts: Mapping[str, float]
) -> Iterator[Candidate]:
    today = _today(reading.text, recall.query)
    causes: list[list[Candidate]] = []
    for match in recall.matches:
        incident, nearest = match.incident, recall.matches[0].incident
        alike = _had_alert(incident, today)
        if len(causes) >= (MOST_CAUSES if alike else NEAREST_CAUSES):
            continue
        kin = next((each for each in causes if same_cause(each[0].incident, incident)), [])
        doubt = doubts.get(incident.id, 0)
        score, demoted = match.score - DEMOTION_COST * doubt, doubt >= DEMOTED
        if len(kin) >= EXAMINED and alike == kin[-1].alike:
            yield replace(kin[-1], incident=incident, score=score, demoted=demoted)
            continue
        if not kin:
            causes.append(kin)
        # A heading's `depth=90000` is another reading than a `depth=0` further down.
        signs = today.detail if alike and "\n" in incident.alert else today.signs
        candidate = Candidate(
            incident=incident,
            cause=kin[0].cause if kin else len(causes),
            score=score + SAME_TACTIC * _had_tactic(incident, today.tactic),
            demoted=demoted,
            alike=alike,
            twin=alike or cosine(heading_of(incident), heading_of(nearest)) >= SAME_HEADING,
            covers=_share(today.said, f"{incident.title}\n{incident.alert or incident.symptoms}"),
            contrasts=contrasts(signs, with_cause(incident)),
        )
        kin.append(candidate)
        yield candidate


def _had_alert(incident: Incident, today: _Today) -> bool:
    opening = first_line(incident.alert) or incident.symptoms[:OPENING]
    if _share(today.heading, f"{incident.title}\n{opening}") >= ALIKE:
        return True
    # Or today's first line is the incident's own, with labels or remarks added.
    heading = term_set(first_line(incident.alert))
    return len(heading) >= NAME_TERMS and len(heading & today.first_line) >= QUOTED * len(heading)


def _had_tactic(incident: Incident, tactic: str | None) -> bool:
    if not tactic:
        return False
    told = account_of(incident)
    return (bool(incident.indicators) or is_about_security(told)) and tactic_of(told) == tactic


def _shares(query: Query, wanted: Collection[str]) -> dict[str, float]:
    """The weights of these terms, as shares of their sum."""
    weights = {term: query.weights[term] for term in wanted if term in query.weights}
    whole = sum(weights.values())
    return {term: weight / whole for term, weight in weights.items()}


def _share(shares: Mapping[str, float], text: str) -> float:
    return sum(shares[term] for term in shares.keys() & term_set(text))
