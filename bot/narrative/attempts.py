"""What was tried and how it ended, read from passages in the order in which things happened.

A missed attempt costs little, and an inverted one is a trap. So an outcome is taken when the text
states it, or when it directly follows the step with nothing else between; never otherwise.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from bot.actions import shares_action
from bot.actions.english import DETERMINERS, PARTICLES, PREPOSITIONS
from bot.actions.vocabulary import vocabulary
from bot.actions.words import words
from bot.narrative.clauses import Clause, clauses
from bot.narrative.cues import ANOTHER_TIME, DENIED, DIAGNOSIS, TENTATIVE, TROUBLE, any_of
from bot.narrative.outcomes import outcome_of, reconsidered
from bot.narrative.prose import LONGEST_SENTENCE, is_english, is_foreign, plain, unstamped
from bot.narrative.signs import GOOD, Sign
from bot.narrative.steps import Step, as_one, command_in
from bot.text import sentences, shorten
from memory.records.incident import Attempt, Outcome

# Sentences that may stand between a step and the sign of how it ended.
REACH = 4
MOST_STEPS = 3  # in one attempt
MOST_PENDING = 12
LONGEST_WHY = 240

# Such a step only carries out the one before it.
CARRIES_OUT = re.compile(r"(?:Re-?)?(?:run|deploy|apply|merge|trigger)\b", re.I)
# These take effect by themselves, so a later deploy is another attempt.
STANDS_ALONE = re.compile(
    r"Re-?(?:start|boot|run)|Rolling|Scale|Kill|Delete|Fail|Flush|Drain", re.I
)
# An incident is closed some time after its fix, so only the step just before can claim it.
CLOSURE = any_of(r"incident|declared|marked")
ENGLISH_COMPANY = DETERMINERS | PARTICLES | PREPOSITIONS - set("(),")
PRICE = any_of(r"lost|loses?|losing|wiped|deleted|dropped|cost|logged out|had to|took|required")


@dataclass(frozen=True)
class Sentence:
    passage: int  # which of those that were given
    number: int
    text: str  # verbatim


@dataclass(frozen=True)
class Finding:
    action: str
    outcome: Outcome
    step: Sentence
    evidence: Sentence  # says how it ended; it may be the step's own
    stated: bool  # the text ties the two together, and not just their order
    caveat: str | None = None

    @property
    def why(self) -> str:
        return shorten(unstamped(plain(self.evidence.text)).replace(" | ", ": "), LONGEST_WHY)

    def attempt(self, number: int) -> Attempt:
        return Attempt(
            number=number,
            action=self.action,
            outcome=self.outcome,
            why=self.why,
            command=command_in(self.step.text),
            caveat=self.caveat,
            quote=self.step.text,
        )


def attempts_in(
    passages: Sequence[str], *, troubled: bool = True, presumed: Outcome | None = None
) -> list[Finding]:
    """The attempts in a timeline's entries, a thread's messages or a section's paragraphs.

    `troubled` says that the incident is under way at the first passage. `presumed` is the outcome
    that a heading such as "Resolution" gives to steps that have none of their own.
    """
    if not is_english(" ".join(passages)):
        return []
    reader = _Reader(troubled)
    for sentence in _sentences(passages):
        reader.read(sentence)
    if presumed:
        reader.presume(presumed)
    return reader.findings


def _sentences(passages: Sequence[str]) -> Iterator[Sentence]:
    pieces = ((index, text) for index, one in enumerate(passages) for text in sentences(one))
    return (Sentence(index, number, text) for number, (index, text) in enumerate(pieces))


@dataclass(frozen=True)
class _Taken:
    step: Step
    sentence: Sentence
    in_trouble: bool  # a step before any trouble is a change, and maybe the trigger
    eased: bool = False  # it helped, at least for now

    @property
    def is_english(self) -> bool:
        """Other languages borrow "rollback" and "restart", but not the words around them."""
        others = words(self.sentence.text)[1:]
        known = (
            word.text in ENGLISH_COMPANY or (word.stem,) in vocabulary().kinds for word in others
        )
        return self.step.inflected or not others or any(known)

    def reads_as_done(self, alone: bool) -> bool:
        """A list of orders under "Remediation" is work to do."""
        is_sure = self.in_trouble and not TENTATIVE.search(self.sentence.text)
        return is_sure and (self.step.inflected or alone)


def _presumed(steps: list[_Taken], outcome: Outcome) -> Finding:
    return Finding(_action(steps), outcome, steps[0].sentence, steps[0].sentence, stated=False)


def _action(steps: Iterable[_Taken]) -> str:
    return as_one(taken.step.action for taken in steps)


@dataclass
class _Reader:
    troubled: bool
    pending: list[_Taken] = field(default_factory=list)  # steps that have no outcome yet
    findings: list[Finding] = field(default_factory=list)
    fresh: bool = False  # no step has been taken since the last finding

    def read(self, sentence: Sentence) -> None:
        text = unstamped(plain(sentence.text[: LONGEST_SENTENCE + 1])).replace("’", "'")
        if len(sentence.text) > LONGEST_SENTENCE or is_foreign(text) or ANOTHER_TIME.search(text):
            self.pending.clear()
            return
        for clause in clauses(text):
            if clause.step:
                self._take(clause.step, sentence)
            if clause.sign:
                self._read_outcome(clause.sign, clause, sentence)
            elif clause.contrasts:
                self._read_objection(clause, sentence)
            elif not clause.step:
                self._read_aside(clause, sentence)

    def presume(self, outcome: Outcome) -> None:
        named = [taken for taken in self.pending if not taken.step.vague and taken.is_english]
        if outcome is not Outcome.WORKED:
            self.findings += [_presumed([taken], outcome) for taken in named]
        elif not self.findings:
            done = [taken for taken in named if taken.reads_as_done(alone=len(self.pending) == 1)]
            for _, steps in groupby(done, key=lambda taken: taken.sentence):
                self.findings.append(_presumed(list(steps), outcome))

    def _take(self, step: Step, sentence: Sentence) -> None:
        last = self.pending[-1].step.action if self.pending else ""
        # "Rollback complete" only reports on the step that was named before it.
        if not (len(step.action) < len(last) and shares_action(step.action, last)):
            self.pending = [*self.pending[-MOST_PENDING:], _Taken(step, sentence, self.troubled)]
        self.fresh = False

    def _read_aside(self, clause: Clause, sentence: Sentence) -> None:
        """More trouble or more digging after a step means that a later recovery is not its work."""
        is_trouble = bool(TROUBLE.search(clause.text))
        self.troubled |= is_trouble
        if is_trouble or clause.contrasts or DIAGNOSIS.search(clause.text):
            self.pending = [replace(taken, in_trouble=False) for taken in self.pending]

    def _read_objection(self, clause: Clause, sentence: Sentence) -> None:
        """What follows a "but" is the price of a fix, or the news that a step fell short."""
        last = self.findings[-1] if self.findings else None
        if last and last.outcome is Outcome.WORKED and last.evidence == sentence:
            self.findings.pop()
            if PRICE.search(clause.text):
                self.findings.append(replace(last, caveat=shorten(clause.text, LONGEST_WHY)))
                self.pending.clear()
            else:
                self.troubled, self.fresh = True, False
        elif not clause.step:
            tried = self.pending and self.pending[-1].sentence == sentence
            setback = DENIED.search(clause.text) or TROUBLE.search(clause.text)
            if tried and setback and TENTATIVE.search(sentence.text):
                self._read_outcome(Sign.NO_HELP, clause, sentence)
            else:
                self._read_aside(clause, sentence)

    def _read_outcome(self, sign: Sign, clause: Clause, sentence: Sentence) -> None:
        if sign is Sign.PARTIAL:
            self.pending = [replace(one, in_trouble=False, eased=True) for one in self.pending]
            return
        distance = sentence.number - self.pending[-1].sentence.number if self.pending else None
        if distance is None or distance > (1 if CLOSURE.search(clause.text) else REACH):
            self._reconsider(sign, sentence)
        elif (
            clause.points_back
            or sign not in (Sign.HARM, Sign.WORSE)
            or (sign is Sign.WORSE and distance <= 1)
        ):
            stated = distance == 0 or (clause.points_back and distance <= 2)
            self._conclude(sign, sentence, stated)
        if sign is not Sign.UNCLEAR:
            self.troubled = sign not in GOOD
        self.pending.clear()

    def _conclude(self, sign: Sign, evidence: Sentence, stated: bool) -> None:
        implies_trouble = sign not in (Sign.FINE, Sign.HARM)
        steps = self._last_steps()
        if not steps or not (outcome := outcome_of(sign, steps[-1].eased)):
            return
        stated |= steps[-1].eased and sign is Sign.RELAPSE
        if steps[-1].in_trouble or (stated and implies_trouble):
            found = Finding(_action(steps), outcome, steps[0].sentence, evidence, stated)
            self.findings.append(found)
            self.fresh = True

    def _last_steps(self) -> list[_Taken]:
        """Those of the last sentence that had any, and what they carried out."""
        last = self.pending[-1]
        steps = [taken for taken in self.pending if taken.sentence == last.sentence]
        earlier = [taken for taken in self.pending[: -len(steps)][-1:] if taken.in_trouble]
        if all(taken.step.vague or CARRIES_OUT.match(taken.step.action) for taken in steps):
            near = (t for t in earlier if last.sentence.number - t.sentence.number <= REACH)
            steps = [t for t in near if not STANDS_ALONE.match(t.step.action)] + steps
        return [taken for taken in steps if not taken.step.vague][-MOST_STEPS:]

    def _reconsider(self, sign: Sign, evidence: Sentence) -> None:
        """A second sign with no step since the first."""
        last = self.findings[-1] if self.fresh and self.findings else None
        if not last or evidence.number - last.evidence.number > REACH:
            return
        outcome = reconsidered(last.outcome, last.stated, sign)
        if not outcome:
            self.findings.pop()
            self.fresh = False
        elif outcome is not last.outcome:
            self.findings[-1] = replace(last, outcome=outcome, evidence=evidence)
