"""What a thread says was tried, how each try ended, and what the cause was.

People announce a step in one message and report on it in another, and much that they suggest is
never done. An inverted outcome is a trap, so a try is left without one unless the words give it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from bot.actions import Proposal, proposed_actions, shares_action
from bot.actions.cues import is_past
from bot.actions.pastes import Origin, lines
from bot.actions.speech import refused_actions
from bot.narrative.attempts import LONGEST_WHY
from bot.narrative.clauses import Clause, clauses
from bot.narrative.outcomes import outcome_of, reconsidered
from bot.narrative.prose import LONGEST_SENTENCE, is_foreign, plain
from bot.narrative.signs import Sign
from bot.narrative.steps import as_one
from bot.teaching.talk import (
    BLAMES,
    CONFIRMS,
    VERDICTS,
    WITHDRAWS,
    Stage,
    cause_in,
    is_report,
    opens_in,
    sign_of,
    stage_of,
    steps_in,
    wording,
)
from bot.text import sentences, shorten
from memory.records.episode import Message
from memory.records.incident import Outcome

# How far a report can stand from its step, when it doesn't name it.
REACH_MESSAGES = 8
REACH_SECONDS = 2 * 60 * 60
MOST_MESSAGES = 500  # of a longer thread the newest are read, since it ends with the fix
MOST_TRIES = 40
LONGEST_VERDICT = 5  # words


@dataclass
class Try:
    action: str
    command: str | None
    by: str | None
    stage: Stage
    said: str  # the words that it was read from
    outcome: Outcome | None = None
    why: str = ""
    stated: bool = False  # the words tie the outcome to it, and not just their order
    eased: bool = False  # it helped in part, which is no outcome yet
    position: int = 0  # of the message that last spoke of it
    at: float = 0

    @property
    def proposal(self) -> Proposal:
        return Proposal(self.action, self.command)

    @property
    def quote(self) -> str:
        return " … ".join(dict.fromkeys(filter(None, (self.said, self.why))))

    @property
    def reason(self) -> str:
        """For a card, where "ugh, that made it worse" would only repeat the outcome."""
        is_bare = len(self.why.split()) <= LONGEST_VERDICT and not any(map(str.isdigit, self.why))
        return "" if is_bare else self.why

    @property
    def is_only_a_command(self) -> bool:
        return self.action == self.command


@dataclass
class Account:
    tries: list[Try] = field(default_factory=list)
    cause: str = ""


def read_conversation(messages: Iterable[Message], service: str | None = None) -> Account:
    """`messages` come oldest first. `service` is what "the pods" belong to."""
    reader = _Reader(service)
    for message in [message for message in messages if message.by][-MOST_MESSAGES:]:
        reader.read(message)
    return reader.account


class _Reader:
    def __init__(self, service: str | None) -> None:
        self.account = Account()
        self._service = service
        self._position = 0
        self._by: str | None = None
        self._at = 0.0
        self._last_spoke: dict[str | None, int] = {}

    def read(self, message: Message) -> None:
        self._position += 1
        self._by, self._at = message.by, float(message.ts)
        for line, origin in lines(message.text):
            if origin is Origin.WRITTEN:
                for sentence in sentences(line):
                    self._read_sentence(sentence.replace("’", "'"))
            elif origin is Origin.PASTED:
                self._read_commands(line)
        self._last_spoke[message.by] = self._position

    def _read_commands(self, line: str) -> None:
        for proposal in proposed_actions(f"```\n{line}\n```"):
            if proposal.command:
                self._note(proposal.command, proposal.command, Stage.TAKEN, line)

    def _read_sentence(self, sentence: str) -> None:
        if len(sentence) > LONGEST_SENTENCE:
            return
        self._withdraw(sentence)
        self.account.cause = cause_in(plain(sentence)) or self.account.cause
        proposals = steps_in(sentence)
        is_current = not is_foreign(sentence) and not is_past(sentence)
        for clause in clauses(plain(sentence)) if is_current else ():
            here = [proposal for proposal in proposals if opens_in(proposal, clause)]
            proposals = [proposal for proposal in proposals if proposal not in here]
            self._read_clause(clause, here, sentence)
        for proposal in proposals:
            self._note(wording(proposal), proposal.command, stage_of(proposal, sentence), sentence)

    def _read_clause(self, clause: Clause, proposals: list[Proposal], sentence: str) -> None:
        sign = sign_of(clause)
        named = None
        if clause.step and (sign or is_report(clause, proposals)):
            command = next((p.command for p in proposals if p.command), None)
            action = command if command and command in clause.step.action else clause.step.action
            named = self._note(action, command, Stage.TAKEN, sentence, reported=bool(sign))
        else:
            for proposal in proposals:
                stage = stage_of(proposal, sentence)
                self._note(wording(proposal), proposal.command, stage, sentence)
        if CONFIRMS.match(clause.text):
            self._confirm()
        if sign:
            self._conclude(sign, clause, named, sentence)

    def _note(
        self, action: str, command: str | None, stage: Stage, said: str, reported: bool = False
    ) -> Try:
        """A step that is suggested, announced, pasted and reported is one try."""
        new = Try(action, command, self._by, stage, shorten(said.strip(), LONGEST_WHY))
        known = self._known(new, reported)
        if known:
            self.account.tries = [one for one in self.account.tries if one is not known]
            if known.is_only_a_command and not new.is_only_a_command:
                known.action = action
            if stage > known.stage and not (reported and known.stage):
                known.by = self._by
            known.command = command or known.command
            known.stage = max(known.stage, stage)
        noted = known or new
        noted.position, noted.at = self._position, self._at
        self.account.tries = [*self.account.tries, noted][-MOST_TRIES:]
        return noted

    def _known(self, new: Try, reported: bool) -> Try | None:
        for old in reversed(self.account.tries):
            if old.outcome and not reported:
                continue
            if old.command and new.command and old.command != new.command and old.stage:
                continue
            spells_out = new.is_only_a_command and old.position == self._position
            if spells_out or self._alike(old, new.proposal):
                return old
        return None

    def _alike(self, old: Try, new: Proposal) -> bool:
        return shares_action(old.proposal, new, [self._service])

    def _confirm(self) -> None:
        last = self.account.tries[-1] if self.account.tries else None
        if last and last.stage < Stage.TAKEN and self._is_near(last):
            last.stage, last.by, last.position = Stage.TAKEN, self._by, self._position

    def _withdraw(self, sentence: str) -> None:
        for one in self.account.tries:
            if one.stage is Stage.ANNOUNCED and not one.outcome:
                thinks_again = one.by == self._by and WITHDRAWS.search(sentence)
                if thinks_again or any(self._alike(one, no) for no in refused_actions(sentence)):
                    one.stage = Stage.SUGGESTED

    def _conclude(self, sign: Sign, clause: Clause, named: Try | None, sentence: str) -> None:
        subject = named or self._subject(sign)
        if not subject:
            return
        is_verdict = sign in VERDICTS and (clause.points_back or BLAMES.search(clause.text))
        stated = bool(named or is_verdict) or subject.position == self._position
        if sign is Sign.UNCLEAR or (sign is Sign.HARM and not clause.points_back):
            subject.at = 0  # whatever comes next is no longer its doing
            return
        outcome = _outcome(subject, sign, stated)
        if outcome is not subject.outcome:
            subject.why = shorten(plain(sentence), LONGEST_WHY) if outcome else ""
            subject.outcome, subject.stated = outcome, stated
        subject.stage, subject.eased = Stage.TAKEN, sign is Sign.PARTIAL
        subject.at = self._at if outcome or subject.eased else 0

    def _subject(self, sign: Sign) -> Try | None:
        """The try that a report is about, when it names none."""
        near = [one for one in self.account.tries if self._is_near(one) and self._was_done(one)]
        if not near:
            return None
        *earlier, last = near
        rivals = [one for one in earlier if not one.outcome]
        if last.outcome or not rivals:
            return last
        if all(one.position == last.position for one in rivals):
            return self._together([*rivals, last])
        if sign in (Sign.NO_HELP, Sign.STILL):
            for one in rivals:
                one.at = 0  # the trouble outlasted them too
            return last
        # With two steps in flight, a recovery could be the work of either.
        return last if sign in (Sign.FIXED, Sign.WORSE) and last.by == self._by else None

    def _together(self, tries: list[Try]) -> Try:
        """Steps that were taken at once have one outcome, and so are one attempt."""
        first, *others = tries
        commands = [one.command for one in tries if one.command]
        first.action = as_one(one.action for one in tries)
        first.command = "\n".join(commands) or None
        self.account.tries = [one for one in self.account.tries if one not in others]
        return first

    def _is_near(self, one: Try) -> bool:
        messages, seconds = self._position - one.position, self._at - one.at
        return messages <= REACH_MESSAGES and seconds <= REACH_SECONDS

    def _was_done(self, one: Try) -> bool:
        """An announced step counts when a report is the next thing that its author says."""
        is_next_word = one.by == self._by and self._last_spoke.get(one.by) == one.position
        return one.stage is Stage.TAKEN or (one.stage is Stage.ANNOUNCED and is_next_word)


def _outcome(one: Try, sign: Sign, stated: bool) -> Outcome | None:
    if not one.outcome or (sign is Sign.WORSE and stated):
        return outcome_of(sign, one.eased)
    # Harm gets this far only when it is blamed on the try.
    return reconsidered(one.outcome, one.stated, Sign.WORSE if sign is Sign.HARM else sign)
