"""Reads any Slack message or pasted text into a `Reading`, and groups readings by problem."""

from bot.reading.environments import environment_class
from bot.reading.grouping import best_match, inherit
from bot.reading.layout import Json, flatten, string
from bot.reading.logs import condense
from bot.reading.reader import message_of, read_message, read_requested, read_rule, read_text
from bot.reading.services import NO_SERVICES, Services, service_key
from bot.reading.severity import urgency_of

__all__ = [
    "NO_SERVICES",
    "Json",
    "Services",
    "best_match",
    "condense",
    "environment_class",
    "flatten",
    "inherit",
    "message_of",
    "read_message",
    "read_requested",
    "read_rule",
    "read_text",
    "service_key",
    "string",
    "urgency_of",
]
