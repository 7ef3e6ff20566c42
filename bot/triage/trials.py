"""From the attempts of the incidents that apply to a verdict on each action."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bot.actions import same_action, shares_action
from bot.reading import environment_class
from bot.triage.citing import cite, sign_between
from bot.triage.judging import Judgement
from bot.triage.kinship import newest_first
from bot.triage.mismatch import mismatch
from memory.records.advice import Item, Proof
from memory.records.incident import Attempt, Incident, Outcome
from memory.records.reading import Reading

MOST_PROOFS = 4
MOST_ACTIONS = 30  # the newest; each is compared with every other
HARM = {Outcome.MADE_WORSE: 0, Outcome.FAILED: 1, Outcome.HELPED_BRIEFLY: 2, Outcome.WORKED: 3}


@dataclass(frozen=True, slots=True)
class Trial:
    """An attempt, with the incident in which it was made."""

    incident: Incident
    attempt: Attempt

    @property
    def worked(self) -> bool:
        return self.attempt.outcome is Outcome.WORKED

    @property
    def environment(self) -> str:
        return environment_class(self.incident.environment) or "production"


@dataclass(frozen=True)
class Recommendations:
    dont: tuple[Item, ...]
    steps: tuple[Item, ...]
    depends: tuple[Item, ...]


def recommend(
    judgement: Judgement, ruled_out: Sequence[Incident], reading: Reading
) -> Recommendations:
    """Advice comes from the causes. Rivals can put it in doubt; the rest are counter-examples."""
    causes = {each.id: number for number, cause in enumerate(judgement.causes) for each in cause}
    contesting = _contesting(judgement)
    elsewhere = [trial for trial in _trials(ruled_out) if not trial.attempt.outdated]
    dont: list[Item] = []
    steps: list[Item] = []
    depends: list[Item] = []
    for action in _actions(_trials(newest_first(judgement.applying))):
        current = _current(action)
        if not (weighty := _weighty(current, reading)):
            continue
        newest = weighty[0]
        against = _against(weighty, causes, contesting)
        if against and len(_weighty([newest, *against], reading)) > 1:
            depends.append(_undecided(newest, against[0], [*weighty, *against]))
            continue
        counter = [each for each in _opposing(newest, elsewhere) if _is_same(newest, each)]
        item = _decided(newest, [*current, *counter], reading)
        (steps if newest.worked else dont).append(item)
    dont.sort(key=lambda item: (HARM[item.proofs[0].outcome], -item.failed))
    steps.sort(key=lambda item: -item.worked)
    return Recommendations(tuple(dont), tuple(steps), tuple(depends))


def _against(
    weighty: Sequence[Trial], causes: Mapping[str, int], contesting: Sequence[Trial]
) -> list[Trial]:
    """Those that the newest can't overrule: of another cause, of its own incident, or a rival's."""
    newest = weighty[0]
    latest_by_cause = {causes[trial.incident.id]: trial for trial in reversed(weighty)}
    return [
        *_opposing(newest, latest_by_cause.values()),
        *(trial for trial in _opposing(newest, weighty) if trial.incident is newest.incident),
        *(trial for trial in _opposing(newest, contesting) if _overlaps(newest, trial)),
    ]


def _opposing(trial: Trial, others: Iterable[Trial]) -> list[Trial]:
    return [other for other in others if other.worked != trial.worked]


def _trials(incidents: Iterable[Incident]) -> list[Trial]:
    return [Trial(incident, attempt) for incident in incidents for attempt in incident.attempts]


def _contesting(judgement: Judgement) -> list[Trial]:
    """It takes less to warn than to advise: an unlikely rival puts only a step in doubt."""
    failures = [trial for trial in _trials(judgement.unlikely) if not trial.worked]
    return [t for t in (*_trials(judgement.rivals), *failures) if not t.attempt.outdated]


def _actions(trials: Sequence[Trial]) -> list[list[Trial]]:
    actions: list[list[Trial]] = []
    by_wording: dict[str, list[Trial]] = {}
    for trial in trials:
        action = by_wording.get(trial.attempt.action)
        action = action or next((each for each in actions if _belongs(trial, each)), None)
        if action is None and len(actions) < MOST_ACTIONS:
            actions.append(action := [])
        if action is not None:
            action.append(trial)
            by_wording[trial.attempt.action] = action
    return actions


def _belongs(trial: Trial, action: Sequence[Trial]) -> bool:
    """Whoever recorded a failure and a success in different words meant two actions."""
    told_apart = action[-1].incident is trial.incident and action[-1].worked != trial.worked
    return not told_apart and _is_same(action[0], trial)


def _is_same(one: Trial, other: Trial) -> bool:
    services = (one.incident.service, other.incident.service)
    return same_action(one.attempt, other.attempt, services)


def _overlaps(one: Trial, other: Trial) -> bool:
    services = (one.incident.service, other.incident.service)
    return shares_action(one.attempt, other.attempt, services)


def _current(trials: Sequence[Trial]) -> list[Trial]:
    """An attempt marked outdated retires the older ones that ended the same way."""
    retired, current = set(), []
    for trial in trials:
        if trial.attempt.outdated:
            retired.add(trial.worked)
        elif trial.worked not in retired:
            current.append(trial)
    return current


def _weighty(trials: Sequence[Trial], reading: Reading) -> list[Trial]:
    """Those that decide. A success in staging never outweighs a failure in production."""
    if any(trial.environment == "production" and not trial.worked for trial in trials):
        return [t for t in trials if t.environment == "production" or not t.worked]
    here = environment_class(reading.environment) or "production"
    return [trial for trial in trials if trial.environment == here] or list(trials)


def _decided(newest: Trial, trials: Sequence[Trial], reading: Reading) -> Item:
    agreeing = [trial for trial in trials if trial.worked == newest.worked]
    agreeing.sort(key=lambda trial: (HARM[trial.attempt.outcome], trial is not newest))
    counter = _opposing(newest, trials)[:MOST_PROOFS]
    typed = next((trial for trial in agreeing if trial.attempt.command), newest)
    command = typed.attempt.command
    return Item(
        action=agreeing[0].attempt.action,
        proofs=tuple(_proof(trial) for trial in agreeing[:MOST_PROOFS]),
        counter=tuple(_proof(trial, unlike=[newest]) for trial in counter),
        worked=_incidents(trials, worked=True),
        failed=_incidents(trials, worked=False),
        command=command,
        caveat=next(filter(None, (trial.attempt.caveat for trial in agreeing)), None),
        mismatch=mismatch(command, typed.incident, reading) if command else None,
    )


def _undecided(one: Trial, other: Trial, trials: Sequence[Trial]) -> Item:
    good, bad = (one, other) if one.worked else (other, one)
    proofs = tuple(_proof(trial, unlike=_opposing(trial, trials)) for trial in (good, bad))
    signs = [f"{proof.sign} ({proof.incident.id})" for proof in proofs if proof.sign]
    return Item(
        action=one.attempt.action,
        proofs=proofs,
        worked=_incidents(trials, worked=True),
        failed=_incidents(trials, worked=False),
        command=good.attempt.command,
        caveat=good.attempt.caveat,
        check=" or ".join(signs) or None,
    )


def _incidents(trials: Sequence[Trial], worked: bool) -> int:
    return len({trial.incident.id for trial in trials if trial.worked == worked})


def _proof(trial: Trial, unlike: Sequence[Trial] = ()) -> Proof:
    incident, attempt = trial.incident, trial.attempt
    return Proof(
        ref=incident.ref(attempt),
        incident=cite(incident),
        action=attempt.action,
        outcome=attempt.outcome,
        why=attempt.why,
        sign=sign_between(incident, [each.incident for each in unlike[:MOST_PROOFS]]),
        quoted=bool(attempt.quote and not attempt.recorded_by),
    )
