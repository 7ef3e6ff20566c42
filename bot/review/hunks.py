"""A diff or a description, cut into the pieces that are judged one by one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby

from bot.text import sentences
from memory.errors import Refused

LARGEST_CHANGE = 2_000_000  # characters: some 40,000 lines of diff
MOST_HUNKS = 1_000  # each costs a search of memory
HUNK_LINES = 40  # a longer hunk, such as a new file, is judged in pieces
LONGEST_LINE = 500  # characters; past them a line of a diff is data
DESCRIPTION_LENGTH = 1_200  # characters: a few paragraphs, which are judged together

# A header, or a changed line. "+1" and a list's "- item" are prose.
_DIFF = re.compile(r"^(?:diff --git |@@ |--- \S|\+\+\+ \S|\+(?!1\b)|-(?![ -])|- {2})", re.MULTILINE)
_FILE = re.compile(r"(?:--- |\+\+\+ |diff --git \S+ )(?:[ab]/)?(\S+)(.*)")
_BOOKKEEPING = re.compile(
    r"index \w+\.\.|(?:new|deleted) file mode|similarity index|rename (?:from|to) |```|"
    r"\\ No newline"
)
# Tests, documents and generated files change nothing that runs in production.
_INERT = re.compile(
    r"(?:^|/)(?:tests?|__tests__|testdata|fixtures|docs?)/|(?:^|/)test_|[._](?:test|spec)\.\w+$"
    r"|(?:\.lock|-lock\.(?:json|yaml)|\.sum|\.min\.js|\.map|\.snap|\.svg|\.md|\.rst)$"
)


@dataclass(frozen=True)
class Hunk:
    lines: tuple[str, ...]
    is_diff: bool
    file: str | None = None

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def hunks_of(text: str) -> list[Hunk]:
    if not text.strip():
        raise Refused("There is nothing to review. Give a diff or a description of the change.")
    if len(text) > LARGEST_CHANGE:
        raise Refused(f"The change is over {LARGEST_CHANGE:,} characters. Review it in parts.")
    hunks = list(_of_diff(text) if _DIFF.search(text) else _of_description(text))
    if len(hunks) > MOST_HUNKS:
        raise Refused(f"The change has over {MOST_HUNKS:,} hunks. Review it in parts.")
    return hunks


def _of_diff(text: str) -> Iterator[Hunk]:
    for (file, _), group in groupby(_placed_lines(text), key=lambda line: line[0]):
        lines = [line for _, line in group]
        if file and _INERT.search(file):
            continue
        for start in range(0, len(lines), HUNK_LINES):
            yield Hunk(tuple(lines[start : start + HUNK_LINES]), is_diff=True, file=file)


def _placed_lines(text: str) -> Iterator[tuple[tuple[str | None, int], str]]:
    """Each line, with its file and the number of its hunk."""
    file, number, in_git_hunk = None, 0, False
    lines = text.splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        # Inside a hunk, "--- x" is a removed SQL comment, unless "+++" follows.
        is_comment = in_git_hunk and line.startswith("--- ") and not following.startswith("+++ ")
        if (header := _FILE.match(line)) and not is_comment:
            file = file if header[1] == "/dev/null" else header[1]
            line = header[2]
        elif line.startswith("@@"):
            number, in_git_hunk = number + 1, True
            line = line.rpartition("@@")[2]
        if line.strip() and not _BOOKKEEPING.match(line):
            yield (file, number), line[:LONGEST_LINE]


def _of_description(text: str) -> Iterator[Hunk]:
    pieces: list[str] = []
    length = 0
    for sentence in chain.from_iterable(map(sentences, text.splitlines())):
        for start in range(0, len(sentence), DESCRIPTION_LENGTH):
            if length >= DESCRIPTION_LENGTH:
                yield Hunk(tuple(pieces), is_diff=False)
                pieces, length = [], 0
            pieces.append(sentence[start : start + DESCRIPTION_LENGTH].strip())
            length += len(pieces[-1])
    yield Hunk(tuple(pieces), is_diff=False)
