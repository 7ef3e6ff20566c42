"""Hindsight as the bot uses it: a bank for each audience, a document for each passage."""

from memory.hindsight.banks import Hindsight
from memory.hindsight.documents import Hit, Passage
from memory.hindsight.server import Address

__all__ = ["Address", "Hindsight", "Hit", "Passage"]
