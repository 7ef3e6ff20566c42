"""Any question of the history."""

from bot.reports import answering
from handlers import phrases
from handlers.slack.blocks import Block, Page, context, section
from handlers.slack.commands.command import Command, Request
from handlers.slack.markup import text
from handlers.slack.reports.narrative import narrative_blocks
from handlers.slack.reports.playbooks import incident_line
from memory.records.incident import Incident

ANSWER_CHARS = 2500
SHOWN_RECORDS = 4


async def ask(request: Request, words: str) -> Page:
    answer = await answering.ask(request.bot, words, request.scope)
    title = f":speech_balloon: *{text(words, 200)}*"
    blocks = [section(title)]
    if answer.narrative:
        blocks += narrative_blocks(answer.narrative, ANSWER_CHARS)
    elif answer.no_narrative:
        blocks.append(context(f"No model answered. {text(answer.no_narrative)}"))
    if records := [_record(request, words, each) for each in answer.closest[:SHOWN_RECORDS]]:
        blocks += [section("*The closest records*, which may not answer it"), *records]
    elif not answer.narrative:
        blocks.append(section("No incident on record comes close."))
    if not answer.semantic:
        blocks.append(context(phrases.KEYWORDS_ONLY))
    return Page(title, blocks)


def _record(request: Request, question: str, incident: Incident) -> Block:
    told = incident.root_cause or incident.lesson
    if attempt := answering.attempt_asked_about(question, incident):
        told = f"{phrases.OUTCOMES[attempt.outcome]}: {attempt.action}. {attempt.why}"
    return section(
        incident_line(incident, 120),
        f"> {text(told, 200)}" if told else None,
        accessory=request.button("Show", f"show {incident.id}"),
    )


ASK = Command("ask", "QUESTION", "Any question of the history.", ask, shareable=True, costly=True)
