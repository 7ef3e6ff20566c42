"""Review of a change: typed, pasted into a form, or from a message's menu."""

import json
from collections.abc import Iterator

from bot.review import Finding, Review, ReviewBasis, ReviewVerdict, review
from handlers import phrases
from handlers.slack.blocks import Block, Page, context, field, modal, section, text_box
from handlers.slack.commands.command import Command, Request
from handlers.slack.ids import Modal
from handlers.slack.markup import cite, code, text, titled

PARTS = 4  # inputs, of 3,000 characters each
SHOWN_FINDINGS = 3
SHOWN_LINES = 3  # signals or guardrails, of one finding
UNOPPOSED = {
    ReviewBasis.EMPTY_MEMORY: "Memory is empty, so there was nothing to hold it against.",
    ReviewBasis.INSUFFICIENT_EVIDENCE: "The recorded incidents are unrelated to this change.",
}


async def review_change(request: Request, words: str) -> Page | None:
    if not words:
        await request.asker.show(_form(request))
        return None
    bot, scope = request.bot, request.scope
    service = (await bot.services(scope)).find(words)
    return _page(await review(bot.memory, words, service, scope, bot.llm))


def _form(request: Request) -> Block:
    """A submitted form doesn't say where it was opened, so it carries the way back."""
    first = text_box(placeholder="Paste a diff, or say what changes", multiline=True)
    blocks = [
        field("part:0", "The change", first, optional=False),
        context(
            "A box holds 3,000 characters. Continue below, or for a longer change run"
            " `git diff | hotstove review` in a terminal."
        ),
        *(field(f"part:{n}", "Continued", text_box(multiline=True)) for n in range(1, PARTS)),
    ]
    way_back = json.dumps(
        [request.channel.id, request.thread, request.asker.body.get("response_url")]
    )
    return modal("Review a change", blocks, submit="Review", id=Modal.REVIEW, metadata=way_back)


def _page(result: Review) -> Page:
    if result.verdict is ReviewVerdict.BLOCK:
        title = f":no_entry: *Blocked:* {phrases.REPEATS_A_MECHANISM}"
        blocks = [section(title)]
    else:
        title = ":white_check_mark: *Approved:* no precedent against it."
        blocks = [section(title, f"{UNOPPOSED[result.basis]} {phrases.NOT_PROOF_OF_SAFETY}")]
    if result.memory == "keywords":
        missed = "A precedent in other words would have been missed."
        blocks.append(section(f":warning: {phrases.KEYWORDS_ONLY} {missed}"))
    for finding in result.findings[:SHOWN_FINDINGS]:
        blocks += _finding(finding)
    others = ", ".join(cite(finding.incident) for finding in result.findings[SHOWN_FINDINGS:])
    notes = [
        f"Also like {others}" if others else None,
        f"Judged in {result.hunks} pieces" if result.hunks > 1 else None,
        f"Weighed by {text(result.model)}" if result.model else None,
    ]
    return Page(title, [*blocks, context(*notes)] if any(notes) else blocks)


def _finding(finding: Finding) -> Iterator[Block]:
    yield section(
        f"*{titled(finding.incident)}*",
        f"*Cause:* {text(finding.cause, 400)}" if finding.cause else None,
        f"*In this change*, {text(finding.file, 120)}:" if finding.file else "*In this change:*",
        code(finding.hunk, 500),
    )
    matches = [
        f"• “{text(signal.change, 100)}” is like “{text(signal.recorded, 140)}”"
        for signal in finding.signals[:SHOWN_LINES]
    ]
    rails = [
        f":shield: *Guardrail:* {text(rail, 250)}" for rail in finding.guardrails[:SHOWN_LINES]
    ]
    lesson = [f"*Lesson:* {text(finding.lesson, 250)}"] if finding.lesson else []
    yield section("*Matches on*", *matches, *(rails or lesson))


REVIEW = Command(
    "review",
    "[CHANGE]",
    "Hold a diff or a described change against past incidents.",
    review_change,
    shareable=True,
    costly=True,
)
