"""Every sender's severity words on one scale."""

import re

from bot.text import word_set, words_of
from memory.records.reading import Urgency

SEVERITY_WORDS = {
    word: urgency
    for urgency, listing in {
        Urgency.CRITICAL: """
            critical crit fatal emergency emerg disaster page blocker highest urgent kritisch
            critique crítico crítica critico kritiek kritik krytyczny критично 緊急 严重 紧急 심각
        """,
        Urgency.HIGH: "high error err major severe hoch haute élevée alta alto hoog 重大",
        Urgency.WARNING: """
            warning warn medium moderate average minor warnung mittel avertissement moyenne
            advertencia aviso media média waarschuwing 警告 경고
        """,
        Urgency.LOW: "low lowest info information informational notice debug none niedrig baja",
    }.items()
    for word in word_set(listing)
}
RANK = re.compile(r"\b(?:p|sev(?:erity)?[ -]?)([0-5])\b", re.IGNORECASE)
RANKS = (
    Urgency.CRITICAL,
    Urgency.CRITICAL,
    Urgency.HIGH,
    Urgency.WARNING,
    Urgency.LOW,
    Urgency.LOW,
)
# Wazuh and OSSEC count upwards, from 0 to 15.
LEVEL = re.compile(r"\blevel (\d{1,2})\b", re.IGNORECASE)
LEVELS = ((12, Urgency.CRITICAL), (8, Urgency.HIGH), (5, Urgency.WARNING), (0, Urgency.LOW))


def urgency_of(severity: str | None) -> Urgency:
    severity = (severity or "").strip()
    for word in words_of(severity):
        if word in SEVERITY_WORDS:
            return SEVERITY_WORDS[word]
    if rank := RANK.search(severity) or RANK.fullmatch(f"p{severity}"):
        return RANKS[int(rank[1])]
    if level := LEVEL.search(severity):
        return next(urgency for floor, urgency in LEVELS if int(level[1]) >= floor)
    return Urgency.UNSTATED


def is_severity(word: str) -> bool:
    return word.lower() in SEVERITY_WORDS or bool(RANK.fullmatch(word))
