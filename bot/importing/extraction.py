"""A second reading of imported documents, by the LLM. Only what it can quote is believed."""

import asyncio
import re
import textwrap
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path

from pydantic import BaseModel

from bot.actions import shares_action
from bot.importing.contents import digest_of
from bot.importing.outline import outline
from bot.importing.revising import tells_the_same
from bot.importing.story import LONGEST_QUOTE, MOST_ATTEMPTS, UNREAD
from bot.importing.summary import Extraction, Summary
from bot.llm import BACKGROUND, Llm, Prompt, count_tokens
from bot.narrative.attempts import LONGEST_WHY, attempts_in
from bot.narrative.prose import plain, unstamped
from bot.narrative.steps import LONGEST_ACTION
from bot.text import shorten
from memory.errors import Unavailable
from memory.ledger.ledger import Ledger
from memory.records.incident import Attempt, Incident, Outcome
from memory.terms import terms

INSTRUCTIONS = Path(__file__).with_name("extraction.md")
# With the instructions and the answer, this leaves half of a free plan's minute to live alerts.
PIECE_TOKENS = 1_700
# A piece repeats the end of the one before, so that a step and its outcome meet in one of them.
OVERLAP_TOKENS = 250
LONGEST_LINE = 400  # characters; a longer passage is sent as several lines
PATIENCE_SECONDS = 150  # outlasts a limit per minute, and not one per day
MOST_FAILURES = 3  # in a row


class Claim(BaseModel):
    action: str
    outcome: Outcome
    quote: str
    evidence: str
    command: str | None


class Claims(BaseModel):
    attempts: list[Claim]
    cause: str | None


async def unread_pieces(ledger: Ledger, summary: Summary) -> list[tuple[Incident, str]]:
    """What the LLM has yet to read of the documents in an import."""
    library = await ledger.library()
    unread = []
    for file in summary.files:
        for result in file.records:
            incident = library.get(Incident, result.id, (result.audience,))
            if incident and (incident.source or "").startswith(file.path):
                pieces = await asyncio.to_thread(pieces_of, incident.text)
                async with ledger.read() as tx:
                    unread += [
                        (incident, piece)
                        for piece in pieces
                        if not await tx.facts.get(_fact(incident, piece))
                    ]
    return unread


async def extract(
    ledger: Ledger,
    llm: Llm,
    pieces: list[tuple[Incident, str]],
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Extraction:
    """Each piece is stored as it is read, so a later run takes up where this one stops."""
    extraction = Extraction(pieces_left=len(pieces))
    failures = 0
    for incident, piece in pieces:
        on_progress(extraction.pieces_read, len(pieces))
        prompt = Prompt.from_file(INSTRUCTIONS, title=incident.title, piece=piece)
        try:
            answer = await llm.ask(prompt, Claims, urgency=BACKGROUND, patience=PATIENCE_SECONDS)
        except Unavailable as error:
            extraction.stopped_by = str(error)
            failures += 1
            if error.retry_after is not None or failures == MOST_FAILURES:
                break
            continue
        failures = 0
        claims = answer.value
        attempts = [one for claim in claims.attempts if (one := verified(claim, incident.text))]
        await _store(ledger, incident, piece, attempts, _verbatim(claims.cause, incident.text))
        extraction.pieces_read += 1
        extraction.pieces_left -= 1
        extraction.attempts += len(attempts)
        extraction.rejected += len(claims.attempts) - len(attempts)
    return extraction


def pieces_of(text: str) -> list[str]:
    pieces: list[list[tuple[str, int]]] = [[]]
    used = 0
    for line in _lines(text):
        tokens = count_tokens(line) + 1
        if used + tokens > PIECE_TOKENS:
            pieces.append(_ending(pieces[-1]))
            used = sum(cost for _, cost in pieces[-1])
        pieces[-1].append((line, tokens))
        used += tokens
    return ["\n".join(line for line, _ in piece) for piece in pieces if piece]


def _lines(text: str) -> Iterator[str]:
    for section in outline(text):
        if section.role not in UNREAD and section.passages:
            yield f"# {section.heading}"
            for passage in section.passages:
                lines = textwrap.wrap(" ".join(passage.text.split()), LONGEST_LINE)
                yield from lines[:1] if passage.code else lines  # a command, or a log's first lines


def _ending(piece: list[tuple[str, int]]) -> list[tuple[str, int]]:
    totals = accumulate(cost for _, cost in reversed(piece))
    return piece[len(piece) - sum(total <= OVERLAP_TOKENS for total in totals) :]


def verified(claim: Claim, text: str) -> Attempt | None:
    quote, evidence = _verbatim(claim.quote, text), _verbatim(claim.evidence, text)
    if not quote or not evidence or not _is_drawn_from(claim.action, quote):
        return None
    if _is_contradicted(claim, quote, text):
        return None
    return Attempt(
        number=0,
        action=shorten(plain(claim.action), LONGEST_ACTION),
        outcome=claim.outcome,
        why=shorten(unstamped(plain(evidence)), LONGEST_WHY),
        command=_verbatim(claim.command, text),
        quote=quote,
    )


def _is_contradicted(claim: Claim, quote: str, text: str) -> bool:
    """Whether the quote, or the words right after it, state the opposite outcome."""
    passage = text[text.index(quote) :][: len(quote) + LONGEST_WHY]
    stated = {
        finding.outcome is Outcome.WORKED
        for finding in attempts_in([passage])
        if finding.stated
        and finding.step.number == 0
        and shares_action(finding.action, claim.action)
    }
    return bool(stated) and (claim.outcome is Outcome.WORKED) not in stated


def _verbatim(claimed: str | None, text: str) -> str | None:
    """The text's own spelling of a quote. The model saw it with its white space evened out."""
    if not claimed or not claimed.strip() or len(claimed) > 2 * LONGEST_QUOTE:
        return None
    found = re.search(r"\s+".join(map(re.escape, claimed.split())), text)
    return found[0] if found else None


def _is_drawn_from(action: str, quote: str) -> bool:
    """It may reword the step, but not add code, a link or a mention to it."""
    literals = re.findall(r"`[^`]+`|\S{0,200}(?:://|[@<|$])\S*|(?<!\S)--?\w\S*", action)
    is_quoted = all(literal.strip("`") in quote for literal in literals)
    return is_quoted and bool(set(terms(action)) & set(terms(quote)))


async def _store(
    ledger: Ledger, read: Incident, piece: str, attempts: list[Attempt], cause: str | None
) -> None:
    async with ledger.write() as tx:
        incident = await tx.records.get(Incident, read.id)
        if incident is None or incident.text != read.text:
            return
        corrected = {name for edit in incident.edits for name in edit.fields}
        changes = {
            "attempts": _merged(incident, attempts),
            "root_cause": incident.root_cause or plain(cause or ""),
        }
        improved = incident.model_copy(
            update={k: v for k, v in changes.items() if k not in corrected}
        )
        if improved != incident:
            await tx.records.put(improved)
        await tx.facts.set(_fact(incident, piece), "read")


def _merged(incident: Incident, read: list[Attempt]) -> tuple[Attempt, ...]:
    """The model's reading of a step replaces the rules', under its number, and never a person's."""
    attempts = {attempt.number: attempt for attempt in incident.attempts}
    free = incident.free_number
    for new in read:
        old = next((old for old in attempts.values() if tells_the_same(old, new)), None)
        if old is None and len(attempts) < MOST_ATTEMPTS:
            attempts[free] = new.model_copy(update={"number": free})
            free += 1
        elif old and not old.recorded_by:
            kept = {"number": old.number, "outdated": old.outdated, "caveat": old.caveat}
            attempts[old.number] = new.model_copy(update=kept)
    return tuple(attempts.values())


def _fact(incident: Incident, piece: str) -> str:
    return f"extracted:{digest_of(incident.id + piece)}"
