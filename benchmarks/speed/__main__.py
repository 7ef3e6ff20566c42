"""Times every path that users wait on, beside the usual Hindsight recall pattern.

python -m benchmarks.speed --keep FOLDER
"""

import argparse
import asyncio
import json
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.speed import answers, loads
from benchmarks.speed.diagnoses import diagnoses, groq_settings
from benchmarks.speed.history import Row
from benchmarks.speed.rig import running_rig
from hotstove_sandbox.groq import PAID_PLAN, Groq

PARTS = ("cards", "api", "warnings", "storm", "views", "commands", "memory", "llm", "import")


def report(size: int, figures: Row) -> None:
    print(json.dumps({"incidents": size, **figures}), flush=True)


async def main(options: argparse.Namespace, scratch: Path) -> None:
    measures = {
        "cards": answers.cards,
        "api": answers.api,
        "warnings": answers.warnings,
        "storm": loads.storm,
        "views": answers.views,
        "commands": loads.commands,
        "memory": partial(loads.memory, events=options.events),
    }
    chosen = [measure for name, measure in measures.items() if name in options.only]
    for size in options.sizes:
        folder = (options.keep or scratch) / str(size)
        if chosen:
            async with running_rig(folder, size) as rig:
                for measure in chosen:
                    report(size, await measure(rig))
        if "llm" in options.only:
            async with (
                Groq(PAID_PLAN) as groq,
                running_rig(folder, size, **groq_settings(groq)) as rig,
            ):
                report(size, await diagnoses(rig, groq))
    if "import" in options.only:
        report(loads.IMPORTED, await loads.importing(scratch))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[300, 3000])
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--events", type=int, default=5000, help="for the memory figure")
    parser.add_argument("--keep", type=Path, help="keep the filled stores here, for the next run")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(parser.parse_args(), Path(folder)))
