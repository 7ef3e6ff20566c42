"""Puts any embedding model's similarities on the scale of the default one.

Unrelated incidents score about 0.25 with MiniLM and 0.8 with E5, and a server doesn't say which
model it runs. So the texts in scale.yml are compared in a bank of their own, and the results are
mapped to what MiniLM gives for them.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean, pstdev

import yaml
from pydantic import BaseModel

from memory.hindsight import Hindsight, Passage
from memory.terms import prose

AUDIENCE = "scale"


class Reference(BaseModel):
    mean: float
    spread: float
    alerts: list[str]
    incidents: list[str]


@dataclass(frozen=True)
class Scale:
    factor: float = 1
    offset: float = 0

    def similarity(self, score: float) -> float:
        return min(1, max(0, self.factor * score + self.offset))


async def measure_scale(hindsight: Hindsight) -> Scale:
    known = reference()
    texts = enumerate(map(prose, known.incidents))
    await hindsight.retain(AUDIENCE, [Passage(AUDIENCE, str(at), text) for at, text in texts])
    scores = await _scores(hindsight)
    if len(set(scores)) < 2:
        return Scale()
    # Hindsight leaves out what scores below zero.
    scores += [0] * (len(known.alerts) * len(known.incidents) - len(scores))
    factor = known.spread / pstdev(scores)
    return Scale(factor, known.mean - factor * fmean(scores))


@cache
def reference() -> Reference:
    text = Path(__file__).with_name("scale.yml").read_text("utf-8")
    return Reference.model_validate(yaml.safe_load(text))


async def _scores(hindsight: Hindsight) -> list[float]:
    alerts = map(prose, reference().alerts)
    return [hit.score for alert in alerts for hit in await hindsight.search(AUDIENCE, alert)]
