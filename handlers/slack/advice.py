"""Advice as blocks. It is read on a phone at 3 a.m.: the verdict and the warning come first."""

from collections.abc import Iterator, Sequence

from handlers import phrases
from handlers.slack.blocks import Block, context, section
from handlers.slack.markup import cite, code, link, text, titled
from memory.records.advice import Advice, Basis, Cause, Diagnosis, Item, Precedent, Proof, Security
from memory.records.incident import Outcome

ICONS = {Basis.PRECEDENT: ":repeat:", Basis.WEAK: ":mag:", Basis.NONE: ":new:"}
MARKS = {
    Outcome.WORKED: ":white_check_mark:",
    Outcome.HELPED_BRIEFLY: ":hourglass:",
    Outcome.FAILED: ":x:",
    Outcome.MADE_WORSE: ":no_entry:",
}
DEPENDS = ":scales: *Depends* · check which is like today"
LONGEST_COMMAND = 600  # a cut command is dangerous, so a longer one is left to Why?


def advice_blocks(advice: Advice) -> list[Block]:
    """The model's words come last, so that the edit that adds them moves no evidence."""
    steps = [f"{number}. {step(item)}" for number, item in enumerate(proven(advice), 1)]
    ideas = [f"• {text(item.action)}" for item in advice.steps if not item.proofs]
    blocks = [
        section(*_verdict(advice)),
        *degraded(advice),
        *cautions(advice),
        *listed(":mag: *Which cause is it today?*", list(map(_cause, advice.causes))),
        *listed(":white_check_mark: *What worked*", steps),
        *listed(DEPENDS, list(map(undecided, advice.depends))),
    ]
    if advice.security:
        blocks.append(section(*_security(advice.security)))
    if advice.diagnosis:
        blocks.append(section(*_diagnosis(advice.diagnosis)))
    blocks += listed(":bulb: *The model's ideas*, not from your history", ideas)
    return blocks + [context(line) for line in _small_print(advice) if line]


def cautions(advice: Advice, most: int | None = None) -> list[Block]:
    warnings = [warning(item) for item in advice.dont[:most]] or [phrases.NOTHING_TO_AVOID]
    rules = [f"• {text(rule)}" for rule in advice.rules]
    return listed(":no_entry: *Don't do this*", warnings) + listed(
        ":scroll: *On-call rules*", rules
    )


def objection(lead: str, item: Item, advice: Advice | None) -> list[Block]:
    why = "that went badly last time" if item.proofs else "that is against an on-call rule"
    instead = best_step("What worked instead", advice) if advice else []
    return [section(f":no_entry: *{lead}:* {why}.", warning(item)), *instead]


def best_step(heading: str, advice: Advice) -> list[Block]:
    steps = [f"• {step(item)}" for item in proven(advice)[:1]]
    return listed(f":white_check_mark: *{heading}*", steps)


def proven(advice: Advice) -> list[Item]:
    return [item for item in advice.steps if item.proofs]


def listed(heading: str, entries: Sequence[str]) -> list[Block]:
    """A block for each entry, so that a long one can't crowd out the next."""
    return [section(heading, entries[0]), *map(section, entries[1:])] if entries else []


def marked(outcome: Outcome) -> str:
    return f"{MARKS[outcome]} *{phrases.OUTCOMES[outcome]}:*"


def degraded(advice: Advice) -> list[Block]:
    return [context(f":warning: {phrases.KEYWORDS_ONLY}")] if advice.memory == "keywords" else []


def headline(advice: Advice) -> str:
    line = f"{ICONS[advice.basis]} *{phrases.BASES[advice.basis]}*"
    if advice.basis is Basis.NONE or not advice.precedents:
        return f"{line} · nothing in the team's history looks like this"
    if advice.basis is Basis.WEAK:
        return f"{line} · not close enough to advise from"
    if advice.causes:
        return f"{line} · this alert has had {phrases.count(len(advice.causes), 'cause')}"
    return f"{line} · like {titled(advice.precedents[0])}"


def _verdict(advice: Advice) -> Iterator[str]:
    yield headline(advice)
    if advice.withheld:
        yield phrases.WITHHELD
    if advice.basis is Basis.WEAK or advice.withheld:
        yield from (f"• {titled(precedent)}" for precedent in advice.precedents)
        return
    if advice.likely_cause:
        yield f"*Likely cause:* {text(advice.likely_cause, 280)}"
    if advice.precedents and advice.precedents[0].signs and not advice.causes:
        yield f"*Matches on:* {text(' · '.join(advice.precedents[0].signs), 160)}"


def _cause(cause: Cause) -> str:
    ids = ", ".join(map(cite, cause.incidents[:2]))
    lines = [f"• {_sentence(cause.cause, 160)} _Seen {phrases.times(len(cause.incidents))}:_ {ids}"]
    if cause.sign:
        lines.append(f"*Sign:* {text(cause.sign, 80)}")
    if cause.fix:
        lines.append(f"*Fix:* {text(cause.fix, 500)}")
    return "\n".join(lines)


def likeness(precedent: Precedent) -> Iterator[str]:
    if precedent.cause:
        yield f"*Cause:* {text(precedent.cause, 700 if precedent.applies else 160)}"
    if precedent.signs:
        yield f"*Alike:* {text(' · '.join(precedent.signs))}"
    if precedent.differences:
        yield f"*Different:* {text(' · '.join(precedent.differences))}"


def brief_warning(item: Item) -> str:
    """An attempt is often recorded in the past tense, which "Don't" alone doesn't fit."""
    lead = "Don't repeat" if item.proofs else "Don't"
    return f"{lead}: {text(item.action, 140)}"


def warning(item: Item) -> str:
    lines = [f"• *{text(item.action, 200)}*"]
    if item.rule:
        lines.append(f"On-call rule: {text(item.rule, 200)}")
    if item.proofs:
        lines.append(_ended(item.proofs[0]) + _record("failed", item.failed))
    if item.counter:
        other = item.counter[0]
        lines.append(f"_It did work in {cite(other.incident)}{_condition(other)}._")
    if item.caught:
        lines.append(":shield: _Suggested by the model, and caught by guard._")
    return "\n".join(lines)


def step(item: Item) -> str:
    proof = item.proofs[0]
    lines = [f"*{text(item.action, 200)}* · {cite(proof.incident, dated=True)}{_read(proof)}"]
    lines[0] += _record("worked", item.worked)
    if item.caveat:
        lines.append(f":warning: {text(item.caveat, 400)}")
    if item.counter:
        other = item.counter[0]
        outcome = phrases.OUTCOMES[other.outcome]
        lines.append(f"_{outcome} in {cite(other.incident)}{_condition(other)}._")
    if item.command and item.mismatch:
        lines.append(f":warning: {text(item.mismatch, 160)}")
    if item.command:
        short = len(item.command) <= LONGEST_COMMAND
        lines.append(code(item.command) if short else "_Its command is under Why?_")
    return "\n".join(lines)


def undecided(item: Item) -> str:
    proofs = {proof.outcome: proof for proof in reversed(item.proofs + item.counter)}.values()
    lines = [f"• *{text(item.action, 200)}*"]
    lines += [f"{marked(each.outcome)} {cite(each.incident)}{_condition(each)}" for each in proofs]
    if item.check and not any(each.sign for each in proofs):
        lines.append(f"Check: {text(item.check, 200)}")
    if item.caveat:
        lines.append(f":warning: {text(item.caveat, 400)}")
    return "\n".join(lines)


def _ended(proof: Proof) -> str:
    why = f": {_sentence(proof.why, 220)}" if proof.why else "."
    return f"{phrases.OUTCOMES[proof.outcome]} in {cite(proof.incident)}{_read(proof)}{why}"


def _read(proof: Proof) -> str:
    return " _(read from the postmortem)_" if proof.quoted else ""


def _condition(proof: Proof) -> str:
    return f", with {text(proof.sign, 100)}" if proof.sign else ""


def _record(ending: str, incidents: int) -> str:
    return f" · {ending} in {incidents} incidents" if incidents > 1 else ""


def _sentence(words: str, limit: int) -> str:
    line = text(words, limit)
    return line if line.endswith((".", "…", "!", "?")) else f"{line}."


def _diagnosis(diagnosis: Diagnosis) -> Iterator[str]:
    yield f":stethoscope: *The model's diagnosis* · {diagnosis.confidence} confidence"
    yield text(diagnosis.text, 600)
    for check in diagnosis.checks[:3]:
        yield f"• {text(check, 200)}"


def _security(security: Security) -> Iterator[str]:
    tactic = f" · likely ATT&amp;CK tactic: {text(security.tactic)}" if security.tactic else ""
    yield f":lock: *Security*{tactic}"
    if security.indicators:
        yield f"Indicators: {text(', '.join(security.indicators), 400)}"
    for note in security.seen[:3]:
        yield f"• {text(note.text, 100)} appeared in {cite(note.incident, dated=True)}"


def _small_print(advice: Advice) -> Iterator[str]:
    notes = {
        "Wrongly blamed last time": advice.wrong_diagnoses,
        "Still open from last time": advice.open_items,
    }
    for label, found in notes.items():
        if found:
            yield f"*{label}:* " + "; ".join(text(note.text, 120) for note in found[:3])
    parts = phrases.track_record(advice)
    others = [cite(p) for p in advice.precedents[1:] if p.applies and not advice.causes]
    if others:
        parts.append(f"also {', '.join(others)}")
    if runbook := advice.runbook:
        named = f"runbook: {text(runbook.title)}"
        parts.append(link(runbook.link, "runbook") if runbook.link else named)
    yield " · ".join(parts)
