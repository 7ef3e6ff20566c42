"""The operations, directions and kinds of target that the bot knows by name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

import yaml
from pydantic import BaseModel, ValidationError

from bot.actions.words import LONGEST_PHRASE, Phrase, Word, phrase, phrase_at, stem, words
from memory.errors import Refused

BUILT_IN = Path(__file__).with_name("vocabulary.yml")
LARGEST_FILE = 500_000  # bytes, some thirty times the built-in one
LONGEST_COMPOUND = 24  # letters

# The operations and kinds that the code itself reasons about.
RAISE, LOWER, SCALE, SET = "raise", "lower", "scale", "set"
ADD, DELETE, STOP = "add", "delete", "stop"
ANY_SETTING = "setting"
PERSONAL = "personal"
NO_FIX = frozenset([PERSONAL, "paperwork"])  # what is done to these kinds fixes no incident


class Operation(BaseModel, extra="forbid"):
    words: list[str] = []
    opposite: str | None = None
    usual: list[str] = []
    like: list[str] = []


class Sections(BaseModel, extra="forbid"):
    """One vocabulary file."""

    operations: dict[str, Operation] = {}
    directions: dict[str, list[str]] = {}
    looking: list[str] = []
    things: dict[str, list[str]] = {}
    settings: dict[str, list[str]] = {}
    broad: list[str] = []
    holders: list[str] = []
    loads: list[str] = []
    limits: list[str] = []
    safeguards: list[str] = []
    equivalents: dict[str, str] = {}
    idioms: dict[str, str] = {}
    programs: dict[str, list[str]] = {}


class Vocabulary:
    """The files' words, indexed by their stems. A later file wins a word that two of them claim."""

    def __init__(self, *files: Sections) -> None:
        self.verbs: dict[Phrase, str] = {}
        self.directions: dict[Phrase, str] = {}
        self.looking: dict[Phrase, str] = {}
        self.kinds: dict[Phrase, frozenset[str]] = {}
        self.idioms: dict[Phrase, list[Word]] = {}
        self.plain_verbs: set[str] = set()  # as written, to tell "deploy" from "deployment"
        self.settings: set[str] = set()
        self.holders: set[str] = set()
        self.limits: set[str] = set()
        self.loads: set[str] = set()
        self.broad: set[str] = set()
        self.safeguards: set[str] = set()
        self.equivalents: dict[str, str] = {}
        self.programs: dict[str, str] = {}
        self.usual: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
        self.opposites: set[frozenset[str]] = set()
        self.alike: set[frozenset[str]] = set()
        for file in files:
            self._add(file)

    def _add(self, file: Sections) -> None:
        for name, operation in file.operations.items():
            self.verbs.update(dict.fromkeys(map(_phrase, operation.words), name))
            self.plain_verbs.update(words(verb)[0].text for verb in operation.words)
            self.usual[name] |= set(operation.usual)
            self.alike.update(frozenset((name, other)) for other in operation.like)
            if operation.opposite:
                self.opposites.add(frozenset((name, operation.opposite)))
        self.directions.update((_phrase(word), name) for name, word in _pairs(file.directions))
        self.looking.update((_phrase(verb), verb) for verb in file.looking)
        for kind, word in [*_pairs(file.things), *_pairs(file.settings)]:
            self.kinds[_phrase(word)] = self.kinds.get(_phrase(word), frozenset()) | {kind}
        self.idioms.update((_phrase(idiom), words(plain)) for idiom, plain in file.idioms.items())
        self.settings.update(file.settings)
        self.holders.update(file.holders)
        self.loads.update(file.loads)
        self.broad.update(file.broad)
        self.safeguards.update(file.safeguards)
        self.limits.update(file.limits, map(stem, file.limits))
        self.equivalents.update(file.equivalents)
        self.programs.update((program, kind) for kind, program in _pairs(file.programs))
        self._check_names(file)

    def kinds_at(self, row: Sequence[Word], at: int) -> tuple[frozenset[str], int]:
        """The kinds of the target that is named here, if one is, and where its name ends."""
        return phrase_at(row, at, self.kinds) or (frozenset(), at + 1)

    def spell_out(self, row: Sequence[Word]) -> list[Word]:
        """The words with idioms made plain, and with run-together words taken apart."""
        row = list(self._with_whole_names(row))
        plain: list[Word] = []
        at = 0
        while at < len(row):
            meaning, at = phrase_at(row, at, self.idioms) or (self._parts(row[at]), at + 1)
            plain += meaning
        return plain

    def _with_whole_names(self, row: Sequence[Word]) -> Iterator[Word]:
        """MySQL and CloudFront are not two words each."""
        for name, parts in groupby(row, key=lambda word: word.name):
            if name and (stem(name),) in self.kinds:
                yield Word(name, stem(name))
            else:
                yield from parts

    def _parts(self, word: Word) -> list[Word]:
        """Programs and people drop separators: "purgelogs", "webpool"."""
        text, key = word.text, (word.stem,)
        is_known = key in self.kinds or key in self.verbs or key in self.looking
        if is_known or len(text) > LONGEST_COMPOUND:
            return [word]
        for cut in range(3, len(text) - 1):
            if (stem(text[:cut]), stem(text[cut:])) in self.verbs:
                return [Word(part, stem(part), word.name) for part in (text[:cut], text[cut:])]
            opening, noun = text[:cut], text[cut:]
            is_ending = noun == "table" or noun.endswith(("ed", "ing"))  # executable, keepalived
            if (stem(noun),) not in self.kinds or is_ending:
                continue
            if opening in self.plain_verbs:
                return [Word(part, stem(part)) for part in (opening, noun)]
            if len(noun) > 3 and (cut > 4 or (stem(opening),) in self.kinds):
                return [Word(part, stem(part), text) for part in (opening, noun)]
        return [word]

    def _check_names(self, file: Sections) -> None:
        operations = {*file.directions, *file.broad, *file.equivalents.values()}
        kinds = {*file.holders, *file.loads, *file.safeguards}
        for operation in file.operations.values():
            operations.update(operation.like, filter(None, [operation.opposite]))
            kinds.update(operation.usual)
        if unknown := (operations - set(self.usual)) | kinds.difference(*self.kinds.values()):
            raise ValueError(f"{min(unknown)!r} is no operation or kind of target")


def _pairs(groups: Mapping[str, list[str]]) -> Iterable[tuple[str, str]]:
    return ((name, word) for name, members in groups.items() for word in members)


def _phrase(text: str) -> Phrase:
    stems = phrase(text)
    if not 0 < len(stems) <= LONGEST_PHRASE:
        raise ValueError(f"{text!r} must have 1 to {LONGEST_PHRASE} words")
    return stems


def _sections(path: Path) -> Sections:
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"it is larger than {LARGEST_FILE:,} bytes")
    # A base loader reads every value as text, so that the words "on" and "off" stay words.
    return Sections.model_validate(yaml.load(path.read_text("utf-8"), yaml.CBaseLoader) or {})


_current: Vocabulary | None = None


def load_vocabulary(extra: Path | None = None) -> Vocabulary:
    """Put the built-in vocabulary in force, with a team's own file added to it."""
    global _current
    try:
        _current = Vocabulary(*map(_sections, filter(None, [BUILT_IN, extra])))
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "the top level"
        raise Refused(f"Fix {where} in the vocabulary {extra}: {fault['msg']}.") from error
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        raise Refused(f"Fix the vocabulary {extra}: {' '.join(str(error).split())}") from error
    return _current


def vocabulary() -> Vocabulary:
    return _current or load_vocabulary()
