"""The scorecard, for `stats` and Home."""

from collections.abc import Sequence

from bot.reports.scorecard import Scorecard, Tally
from handlers import phrases, reporting
from handlers.slack.blocks import Block, section
from handlers.slack.markup import code, text

SERVICES_A_SHEET = 15


def scorecard_title(card: Scorecard) -> str:
    episodes = phrases.count(card.episodes, "episode")
    return f":bar_chart: *Scorecard* · {reporting.dates(card.period)} · {episodes}"


def score_blocks(card: Scorecard) -> list[Block]:
    measures = reporting.measures(card)
    blocks = [section(*(f"*{label}:* {text(words)}" for label, words in measures.items()))]
    if card.advice.graded:
        blocks.append(section("*Right, of those graded*", code(reporting.chart(card))))
    return blocks


def breakdown_blocks(card: Scorecard, services: Sequence[tuple[str, Tally]]) -> list[Block]:
    groups = {"By confidence": list(card.by_confidence.items()), "By service": services}
    return [
        section(f"*{heading}*", *(f"• {text(name, 60)}: {reporting.record(t)}" for name, t in rows))
        for heading, rows in groups.items()
        if rows
    ]
