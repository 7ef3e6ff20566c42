"""Tells the lines that a person wrote from those that they pasted or quoted."""

import re
from collections.abc import Iterator
from enum import Enum, auto

LONGEST_MESSAGE = 40_000  # characters; Slack cuts messages here
LOG_PREFIX = 200  # characters, within which a log line shows itself

_QUOTED = re.compile(r"\s*(?:>|&gt;)")
_TIMESTAMP = r"\d{4}[-/]\d\d[-/]\d\d[T ]\d|\d\d:\d\d:\d\d|[A-Z][a-z]{2} +\d+ \d\d:\d\d:"
_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|LOG|WARN|WARNING|ERROR|FATAL|PANIC|HINT|DETAIL)\b"
_STACK_TRACE = (
    r'[Ee]rror:|panic:|Caused by:|Traceback |at [\w.$]+\(|File "|[\w.$]+(?:Exception|Error)\b'
)
_KUBERNETES = r"(?:Normal|Warning)  |[IWEF]\d{4} "  # an event, or a line of klog
_STRUCTURED = r'^\s*\{"|\slevel=\w'  # JSON, or logfmt
_LOG_LINE = re.compile(
    rf"^\W{{0,3}}(?:{_TIMESTAMP}|{_LEVEL})|^\s*(?:{_STACK_TRACE}|{_KUBERNETES})|{_STRUCTURED}"
)


class Origin(Enum):
    WRITTEN = auto()
    PASTED = auto()
    QUOTED = auto()


def lines(text: str) -> Iterator[tuple[str, Origin]]:
    text = text[:LONGEST_MESSAGE].replace("’", "'").replace("\\\n", " ")  # a continued command
    for index, block in enumerate(text.split("```")):
        is_fenced = index % 2
        for line in filter(str.strip, block.splitlines()):
            if is_fenced or _LOG_LINE.search(line[:LOG_PREFIX]):
                yield line, Origin.PASTED
            else:
                yield line, Origin.QUOTED if _QUOTED.match(line) else Origin.WRITTEN
