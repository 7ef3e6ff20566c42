"""Scores the reader on folders of Slack events, each read as one channel's history.

python -m benchmarks.reading tests/reading/messages
"""

import argparse
import json
import statistics
import time
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from bot.episodes.replay import read_history
from bot.reading import read_message
from memory.records.reading import Reading

FIELDS = ("name", "service", "severity", "environment", "host", "outcome")


class Case(NamedTuple):
    name: str
    event: dict[str, Any]
    expect: dict[str, Any]


class Check(NamedTuple):
    measure: str
    passed: bool
    detail: str


def load(folder: Path) -> list[Case]:
    cases = []
    for path in folder.glob("*.json"):
        fixture = json.loads(path.read_text("utf-8"))
        cases.append(Case(path.stem, fixture["event"], fixture["expect"]))
    return sorted(cases, key=lambda case: float(case.event["ts"]))


def check(cases: list[Case]) -> Iterator[Check]:
    history = read_history(case.event for case in cases)
    grouped = []
    for case, (reading, group) in zip(cases, history, strict=True):
        yield from _check_reading(case, reading)
        if "same_as" in case.expect:
            grouped.append((case.name, case.expect["same_as"], group))
    for (name, label, group), (other, other_label, other_group) in combinations(grouped, 2):
        together = group is not None and group == other_group
        if label == other_label:
            yield Check("pairs kept together", together, f"{name} + {other}")
        # Two senders' views of one problem share the part after the slash, and may be merged.
        elif label.partition("/")[2] != other_label.partition("/")[2]:
            yield Check("pairs kept apart", not together, f"{name} + {other}")


def _check_reading(case: Case, reading: Reading) -> Iterator[Check]:
    expect = case.expect
    right = reading.kind == expect["kind"] and reading.state == expect.get("state", reading.state)
    yield Check("kind and state", right, f"{case.name}: {reading.kind}, {reading.state}")
    for measure, wanted in (("fields", expect), ("unlabelled fields", expect.get("hints", {}))):
        for field in FIELDS:
            if field in wanted:
                found = getattr(reading, field) or ""
                detail = f"{case.name}: {field} is {found!r}, not {wanted[field]!r}"
                yield Check(measure, wanted[field].lower() in found.lower(), detail)


def milliseconds_to_read(case: Case) -> float:
    start = time.perf_counter()
    read_message(case.event)
    return (time.perf_counter() - start) * 1000


def report(folder: Path) -> None:
    cases = load(folder)
    checks = list(check(cases))
    print(folder)
    for measure in sorted({check.measure for check in checks}):
        results = [check for check in checks if check.measure == measure]
        misses = [check.detail for check in results if not check.passed]
        print(f"  {measure}: {len(results) - len(misses)} of {len(results)}")
        for miss in misses:
            print(f"      {miss}")
    times = [milliseconds_to_read(case) for case in cases]
    print(f"  one read: median {statistics.median(times):.2f} ms, slowest {max(times):.2f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    for folder in parser.parse_args().folders:
        report(folder)
