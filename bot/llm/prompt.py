import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from bot.text import well_formed
from memory.masking import Masker


@dataclass(frozen=True)
class Prompt:
    """Our instructions, and apart from them the users' text, which travels as JSON strings."""

    instructions: str
    data: dict[str, object]

    @classmethod
    def from_file(cls, path: Path, /, **data: object) -> Self:
        return cls(_read(path), data)

    def messages(self, masker: Masker) -> list[dict[str, str]]:
        data = json.dumps(masker.data(self.data), ensure_ascii=False, separators=(",", ":"))
        data = data.replace("<|", r"\u003c|")  # or a server may read <|end|> as the end of a turn
        return [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": well_formed(data)},
        ]


@cache
def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8").strip()
