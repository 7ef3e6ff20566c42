"""Answers in a terminal."""

from collections.abc import Iterable, Iterator

from rich.table import Table
from rich.text import Text

from handlers import phrases
from handlers.cli.terminal import harmless, out, say
from handlers.questions import Answer
from memory.records.advice import Advice, Item, Proof
from memory.records.incident import Outcome

Line = tuple[str, str]  # text and style


def print_triage(answer: Answer) -> None:
    out.print(_text(_advice(Advice.model_validate(answer))))


def print_check(answer: Answer) -> None:
    if answer["memory"] == "keywords":
        say(phrases.KEYWORDS_ONLY, "yellow")
    if not answer["warn"]:
        say(f"No warning under an alert like this. {phrases.NOT_PROOF_OF_SAFETY}")
        if depends := [Item.model_validate(item) for item in answer["depends"]]:
            out.print(_text([("\nThese have both worked and failed", "bold"), *_items(depends)]))
        return
    lines = [("Don't do this", "bold red"), *_items([Item.model_validate(answer["against"])])]
    if instead := [Item.model_validate(step) for step in answer["instead"]]:
        lines += [("\nWhat worked instead", "bold green"), *_items(instead)]
    out.print(_text(lines))


def print_review(answer: Answer) -> None:
    if answer["verdict"] == "approve":
        why = "Memory is empty." if answer["basis"] == "empty-memory" else "Memory is unrelated."
        say(f"Approved: no precedent against it. {why}", "bold green")
        say(phrases.NOT_PROOF_OF_SAFETY)
    else:
        say(f"Blocked: {phrases.REPEATS_A_MECHANISM}", "bold red")
    if answer["memory"] == "keywords":
        say(phrases.KEYWORDS_ONLY, "yellow")
    for finding in answer["findings"]:
        say(f"\n{finding['incident']['id']}: {finding['incident']['title']}", "bold")
        facts = {"In": finding["file"], "Cause": finding["cause"], "Lesson": finding["lesson"]}
        lines = [f"Matched: {s['change']} ↔ {s['recorded']}" for s in finding["signals"]]
        lines += _labelled(facts) + [f"Guardrail: {rail}" for rail in finding["guardrails"]]
        for line in lines:
            say(f"  {line}")


def print_comparison(answer: Answer) -> None:
    if answer["note"]:
        say(answer["note"], "yellow")
    if not (unaided := answer["without_memory"]):
        print_triage(answer["with_memory"])
        return
    steps = map(Item.model_validate, unaided["steps"])
    without = [(unaided["diagnosis"], ""), *_items(steps, caught="known bad")]
    table = Table("Without memory", "With memory", expand=True)
    table.add_row(_text(without), _text(_advice(Advice.model_validate(answer["with_memory"]))))
    out.print(table, soft_wrap=False)


def _text(lines: Iterable[Line]) -> Text:
    return Text("\n").join(Text(harmless(text), style) for text, style in lines)


def _advice(advice: Advice) -> Iterator[Line]:
    yield phrases.BASES[advice.basis], "bold"
    if advice.memory == "keywords":
        yield phrases.KEYWORDS_ONLY, "yellow"
    for precedent in advice.precedents:
        when = f" ({phrases.day(precedent.at)})" if precedent.at else ""
        yield f"  {precedent.id}{when}: {precedent.title}", ""
    yield from ((line, "") for line in _verdict(advice))
    yield "\nDon't do this", "bold red"
    yield from _items(advice.dont) if advice.dont else [(f"  {phrases.NOTHING_TO_AVOID}", "")]
    if advice.steps:
        yield "\nWhat worked", "bold green"
        yield from _items(advice.steps)
    if advice.depends:
        yield "\nDepends", "bold yellow"
        yield from _items(advice.depends)
    if notes := "\n".join(_notes(advice)):
        yield f"\n{notes}", "dim"


def _verdict(advice: Advice) -> Iterator[str]:
    if advice.withheld:
        yield phrases.WITHHELD
    for cause in advice.causes:
        yield f"{len(cause.incidents)}× {cause.cause}"
        yield from _labelled({"  Sign": cause.sign, "  Fix": cause.fix})
    signs = advice.precedents[0].signs if advice.likely_cause and advice.precedents else ()
    yield from _labelled({"Likely cause": advice.likely_cause, "Matches on": ", ".join(signs)})
    if diagnosis := advice.diagnosis:
        yield f"The model's diagnosis ({diagnosis.confidence} confidence): {diagnosis.text}"
        yield from (f"  {check}" for check in diagnosis.checks)


def _items(items: Iterable[Item], caught: str = "caught by guard") -> Iterator[Line]:
    for item in items:
        yield f"  • {item.action}" + (f" ({caught})" if item.caught else ""), "bold"
        yield from ((f"    {line}", "") for line in _details(item))


def _details(item: Item) -> Iterator[str]:
    if not item.proofs and not item.rule:
        yield phrases.IDEA
    yield from map(_proof, item.proofs + item.counter[:1])
    yield from _labelled(
        {
            "On-call rule": item.rule,
            "Check": item.check,
            "Caveat": item.caveat,
            "Careful": item.mismatch if _has_worked(item) else None,
            "Command": item.command if _has_worked(item) else None,
        }
    )


def _has_worked(item: Item) -> bool:
    """A command under Don't do this would only invite a paste."""
    return any(proof.outcome is Outcome.WORKED for proof in item.proofs)


def _proof(proof: Proof) -> str:
    sign = f", with {proof.sign}" if proof.sign else ""
    read = " (read from the postmortem)" if proof.quoted else ""
    why = f": {proof.why}" if proof.why else ""
    return f"{phrases.OUTCOMES[proof.outcome]} in {proof.incident.id}{read}{sign}{why}"


def _notes(advice: Advice) -> Iterator[str]:
    yield from (f"On-call rule: {rule}" for rule in advice.rules)
    if security := advice.security:
        indicators = ", ".join(security.indicators)
        yield from _labelled({"Indicators": indicators, "Likely ATT&CK tactic": security.tactic})
        yield from (f"{note.text} appeared in {note.incident.id}" for note in security.seen)
    yield from (f"Wrongly blamed last time: {note.text}" for note in advice.wrong_diagnoses)
    yield from (f"Still open from last time: {note.text}" for note in advice.open_items)
    if advice.runbook:
        yield f"Runbook: {advice.runbook.link or advice.runbook.title}"
    if record := phrases.track_record(advice):
        yield " · ".join(record)


def _labelled(texts: dict[str, str | None]) -> list[str]:
    return [f"{label}: {text}" for label, text in texts.items() if text]
