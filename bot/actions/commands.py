"""Commands in a message: where they stand, and which of them change anything."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from bot.actions import english
from bot.actions.objects import Role, Term
from bot.actions.steps import Step, read_step
from bot.actions.verbs import only_looks, verb_at
from bot.actions.vocabulary import Vocabulary
from bot.actions.words import Word, phrase_at, words

LONGEST_COMMAND = 60  # words

_BARE = r"""(?:[^\s'"]|(?<=\w)'(?=\w))+"""  # an apostrophe inside a word opens no quotation
_QUOTED = r"""(?:'[^'\n]*'|"[^"\n]*")"""
_TOKEN = re.compile(rf"{_BARE}{_QUOTED}?|{_QUOTED}")
# SQL or a request, with no program before it. Most of these are English too, unless in capitals.
_STATEMENT = re.compile(
    r"(?:ALTER|DROP|TRUNCATE|VACUUM|REINDEX|ANALYZE|OPTIMIZE|KILL|CREATE|GRANT|REVOKE|PURGE|SELECT|"
    r"SHOW|EXPLAIN|DBCC|EXEC|CALL|BACKUP|RESTORE|CHECKPOINT|FLUSH\w*|DELETE FROM|UPDATE \S+ SET|"
    r"SET GLOBAL|CONFIG [GS]ET|(?:STOP|START|RESET) (?:SLAVE|REPLICA))\b"
    r"|(?:POST|PUT|PATCH|DELETE|GET) /"
    r"|(?i:dbcc |alter (?:table|system)\b|select (?:pg_|\*|count\())"
)
_FLAG = re.compile(r"--?[A-Za-z]")
_JOINED = re.compile(r"[a-z]+(?:[-_:][a-z]+)+")
# What stands for the verb of a command whose words are unknown: "ceph osd out", "postqueue -f".
_INVOCATION = re.compile(r"\S+ \S+(?: [a-z]+(?!\S))?")
_SCRIPT = re.compile(r"(?:\.|bin)/\S+|\S+\.(?:sh|py)|\w+(?:ctl|cli|cmd|adm|admin)|\S+-cli")
# PowerShell's Verb-Noun
_CMDLET = re.compile(r"[A-Z][a-z]+-(?:[A-Z]+[a-z]|VM|AD)\w*")
# Their values say where a command runs, not what it does.
_PLACE = re.compile(
    r"(?<!\S)(?:-[nUuo]|--(?:namespace|context|profile|region|project|bootstrap-server|"
    r"output))[ =]\S+|https?://[^/\s]+"
)
_CHAIN = re.compile(r"&&|;\s|\|\||\| *xargs")
# These look like searches, and change things.
_WRITING_SEARCH = re.compile(
    r"select\s+(?=pg_(?:terminate|cancel|drop|promote|reload)|setval)"
    r"|^find (?=.* -(?:delete|exec rm))",
    re.IGNORECASE,
)
_WRITING_REQUEST = re.compile(r"-X ?(?:POST|PUT|PATCH|DELETE|PURGE)|--data|\s-d\s")
# At one of these words a command has ended, and the sentence goes on.
_PROSE = (
    english.DETERMINERS
    | english.AUXILIARIES
    | english.SUBORDINATORS
    | {"and", "then", "now", "it", "to", "for", "on", "in", "again", "please", "i", "we", "-", "—"}
    | {"says", "shows", "looks", "failed", "finished", "returned", "worked", "hung", "ran", "just"}
    | {"going", "running", "incoming", "next", "first", "or", "with", "as", "done"}
) - {"all"}


def find_commands(line: str, known: Vocabulary) -> Iterator[tuple[int, int]]:
    """The start and end of each command in a line of prose."""
    tokens = list(_TOKEN.finditer(line))
    at = 0
    while at < len(tokens):
        end = _command_end(line, tokens, at, known)
        if end > at:
            text = line[tokens[at].start() : tokens[end - 1].end()].rstrip(",.?!")
            yield tokens[at].start(), tokens[at].start() + len(text)
        at = max(end, at + 1)


def _command_end(line: str, tokens: list[re.Match[str]], at: int, known: Vocabulary) -> int:
    """Where the command that starts at this token ends, or `at` if none starts there."""
    first = tokens[at][0]
    if _STATEMENT.match(line, tokens[at].start()):
        return _run_end(tokens, at, is_statement=True)
    if _CMDLET.fullmatch(first) and _is_subcommand(first, known):
        return _run_end(tokens, at, is_statement=False)
    if _is_program(first, known) or (at == 0 and _opens_with_program(tokens, known)):
        end = _run_end(tokens, at, is_statement=False)
        return end if _is_invoked(tokens, at, end, known) else at
    return at


def _run_end(tokens: list[re.Match[str]], at: int, is_statement: bool) -> int:
    """Where prose takes over again."""
    end, last = at + 1, min(len(tokens), at + LONGEST_COMMAND)
    while end < last and _goes_on(tokens[end - 1][0], tokens[end][0], is_statement):
        end += 1
    return end


def _is_program(token: str, known: Vocabulary) -> bool:
    return token in known.programs or _SCRIPT.fullmatch(token) is not None


def _is_invoked(tokens: list[re.Match[str]], at: int, end: int, known: Vocabulary) -> bool:
    """Whether a program's name is run, and not just an English word: "kill it", "the service"."""
    program, *arguments = (token[0] for token in tokens[at:end])
    if any(_FLAG.match(argument) or "/" in argument for argument in arguments):
        return True
    follows_article = at > 0 and tokens[at - 1][0].lower() in english.DETERMINERS
    is_noun = follows_article and not _SCRIPT.fullmatch(program)  # "a systemctl restart" is run
    if is_noun or program in known.plain_verbs:
        return False
    is_whole_line = at == 0 and end == len(tokens) and len(arguments) > 2
    return is_whole_line or any(_is_subcommand(word, known) for word in arguments[:5])


def _is_subcommand(token: str, known: Vocabulary) -> bool:
    row = words(token)
    if not row:
        return False
    opening = row[0].text
    is_verb = opening in known.plain_verbs and phrase_at(row, 0, known.verbs)
    only_reads = known.looking.get((row[0].stem,)) in (opening, opening.removesuffix("s"))
    return bool(is_verb or only_reads or phrase_at(row, 0, known.idioms))


def _opens_with_program(tokens: list[re.Match[str]], known: Vocabulary) -> bool:
    """An unknown program shows by an option or a joined subcommand (force-unlock) soon after."""
    first, *rest = (token[0] for token in tokens[:5])
    if not first.islower() or first.endswith(("ing", "ed")) or first in english.FILLER | _PROSE:
        return False
    arguments = list(takewhile(lambda token: token.lower() not in _PROSE, rest))
    is_whole_line = arguments == rest and first not in known.plain_verbs
    joined = (token for token in arguments[:2] if is_whole_line and _JOINED.fullmatch(token))
    return any(map(_FLAG.match, arguments)) or any(_is_subcommand(t, known) for t in joined)


def _goes_on(previous: str, token: str, is_statement: bool) -> bool:
    if previous.endswith((",", ".", "?", "!")) or (is_statement and previous.endswith(";")):
        return False
    if is_statement:
        return token not in _PROSE
    return token.lower() not in _PROSE and not token.startswith(("(", "#"))


def is_command(text: str, known: Vocabulary) -> bool:
    first = next(find_commands(text, known), None)
    return first is not None and first[0] == 0


def command_steps(command: str, known: Vocabulary) -> list[Step]:
    """What a command changes. One that only reads has no steps."""
    steps = (_step(part.strip(), known) for part in _CHAIN.split(command))
    return [step for step in steps if step]


def _unjoined(token: str, known: Vocabulary) -> str:
    """Options, scripts and subcommands are words joined by hyphens. Other such tokens are names."""
    option, equals, value = token.partition("=")
    is_subcommand = not equals and _is_subcommand(option, known)
    if token.startswith("-") or token.endswith(".sh") or is_subcommand:
        return re.sub(r"[-_]|\.sh$", " ", option) + equals + value
    return token


def _step(command: str, known: Vocabulary) -> Step | None:
    command = _WRITING_SEARCH.sub("", _PLACE.sub(" ", command.removeprefix("sudo ")))
    program, _, arguments = command.partition(" ")
    if program in ("POST", "PUT", "PATCH", "EXEC", "CALL"):
        command = arguments
    if "dry-run" in command or (program == "curl" and not _WRITING_REQUEST.search(command)):
        return None
    telling = arguments if _is_only_a_tool(program, known) else command
    row = known.spell_out(words(_TOKEN.sub(lambda token: _unjoined(token[0], known), telling)))
    if _only_reads(row, known):
        return None
    step = read_step(row, known, prose=False)
    if not step.operation and (invocation := _INVOCATION.match(command)):
        step = replace(step, verb=f"$ {invocation[0]}")
    if kind := known.programs.get(program):
        implied = Term(kind, frozenset([kind]), None, Role.DETAIL)
        return replace(step, terms=(*step.terms, implied))
    return step if step.operation or step.terms or step.verb else None


def _is_only_a_tool(program: str, known: Vocabulary) -> bool:
    """The name kubectl says nothing of what is done, but rm and flush-cache.sh do."""
    is_verb = program in known.plain_verbs or (program,) in known.looking
    return _is_program(program, known) and not is_verb and not program.endswith(".sh")


def _only_reads(row: list[Word], known: Vocabulary) -> bool:
    """The first verb decides: `get deploy` deploys nothing."""
    for at, word in enumerate(row):
        if only_looks(row, at, known) and word.name is None:
            return True
        if verb_at(row, at, known):
            break
    return False
