"""Cases that nothing was tuned on, and a history of any size that begins with their incidents."""

import itertools
import json
import random
import re
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks import cases

DATA = Path(__file__).parents[1] / "data"
TEAMS = (
    "amber basil cedar delta ember fjord grove heron indigo jade kelp lotus maple nectar onyx pine"
    " quartz reef sage tundra umber violet willow xenon yarrow zephyr alder birch coral dune"
)

Row = dict[str, Any]


def rows(name: str, folder: Path = DATA / "held-out") -> list[Row]:
    """One of the case files, of every company in the folder."""
    paths = sorted(folder.glob(f"*/{name}.jsonl"))
    return [row | {"company": path.parent.name} for path in paths for row in cases.rows(path)]


def write_history(path: Path, size: int) -> None:
    """The originals, then the same troubles on other services, with other numbers and dates."""
    originals = [row for row in rows("incidents") + rows("incidents", DATA) if row.get("service")]
    chance = random.Random(0)
    copies = (
        _moved(row, team, chance) for team in itertools.cycle(TEAMS.split()) for row in originals
    )
    with path.open("w", encoding="utf-8") as file:
        for number, row in enumerate(itertools.islice(itertools.chain(originals, copies), size)):
            fields = {name: value for name, value in row.items() if name != "company"}
            print(json.dumps(fields | {"id": f"INC-{number}"}), file=file)


def _moved(row: Row, team: str, chance: random.Random) -> Row:
    def reword(value: Any) -> Any:
        if isinstance(value, list):
            return [reword(item) for item in value]
        if isinstance(value, dict):
            return {name: reword(item) for name, item in value.items()}
        if not isinstance(value, str):
            return value
        renamed = value.replace(row["service"], f"{team}-{row['service']}")
        return re.sub(r"\d\d+", lambda n: str(round(int(n[0]) * chance.uniform(0.7, 1.4))), renamed)

    earlier = timedelta(days=chance.randrange(1, 1000))
    times = {
        name: (datetime.fromisoformat(row[name]) - earlier).isoformat()
        for name in ("started_at", "resolved_at")
        if row.get(name)
    }
    return {**reword(row), **times}
