import functools
import inspect
import sys
from collections.abc import Callable, Coroutine
from importlib import import_module
from typing import Annotated, Any

import typer

from memory.errors import Refused, Unavailable

# Name, where it lives under handlers.cli, and its line of help. Only the one that was asked for
# is imported, so that each command pays for its own libraries alone.
COMMANDS = {
    "serve": ("serving:serve", "Run the bot."),
    "demo": ("serving:demo", "Run the bot in a local stand-in for Slack, with a sample history."),
    "import": ("importing:import_", "Import incidents, postmortems and runbooks."),
    "export": ("importing:export", "Print everything that is remembered, as JSON Lines."),
    "backfill": ("backfill:backfill", "Read a channel's past alerts into draft incidents."),
    "backtest": ("backtest:backtest", "Replay the team's history, and score the advice on it."),
    "list": ("incidents:list_", "List incidents, newest first."),
    "search": ("incidents:search", "Find incidents by word or by meaning."),
    "show": ("incidents:show", "Show one incident, with who recorded what."),
    "edit": ("correcting:edit", "Correct an incident."),
    "forget": ("correcting:forget", "Erase an incident for good."),
    "duplicates": ("incidents:duplicates", "List outages that may be recorded twice."),
    "merge": ("correcting:merge", "Fold one incident into another."),
    "reindex": ("operating:reindex", "Rebuild Hindsight from the ledger."),
    "triage": ("advising:triage", "Say what history knows about an alert."),
    "check": (
        "advising:check",
        "Say whether a proposed action backfired under an alert like this.",
    ),
    "review": ("advising:review", "Check a diff or a described change against past incidents."),
    "compare": ("advising:compare", "Show the answer with and without memory, side by side."),
    "postmortem": ("postmortem:postmortem", "Print a Markdown draft of a postmortem."),
    "stats": ("reporting:stats", "Show how the bot's advice has fared."),
    "digest": ("reporting:digest", "Preview a digest."),
    "read": ("reading:read", "Show how a Slack message is read."),
    "manifest": ("manifest:manifest", "Print the Slack app's manifest, and a link to create it."),
    "doctor": ("doctor:doctor", "Check the whole installation, and name each fix."),
    "retry": ("operating:retry", "Run the jobs that were set aside again."),
    "audit": ("operating:audit", "Show who changed what."),
    "backup": ("operating:backup", "Copy the ledger into one file, even while the bot runs."),
    "restore": ("operating:restore", "Fill an empty ledger from a backup."),
    "migrate": ("operating:migrate", "Move the ledger from SQLite to Postgres."),
}

ERROR_STATUS = 2  # 1 is a blocked review


def build(asked: str | None) -> typer.Typer:
    app = typer.Typer(
        help="Remembers which fixes backfired, and says so under the next alert.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for name, (place, summary) in COMMANDS.items():
        app.command(name, short_help=summary)(_load(place) if name == asked else lambda: None)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"hotstove {version('hotstove')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _load(place: str) -> Callable[..., None]:
    module, name = place.split(":")
    command = getattr(import_module(f"handlers.cli.{module}"), name)

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        result = command(**arguments)
        if inspect.iscoroutine(result):
            _run_until_stopped(result)

    return run


def _run_until_stopped(command: Coroutine[Any, Any, None]) -> None:
    """SIGTERM and a closed terminal cancel the command as Ctrl-C does, so that it cleans up."""
    import asyncio
    import signal

    with asyncio.Runner() as runner:
        task = runner.get_loop().create_task(command)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            runner.get_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())
        try:
            runner.get_loop().run_until_complete(task)
        except asyncio.CancelledError:
            raise typer.Exit(128 + signal.SIGINT) from None


def main() -> None:
    try:
        build(next(iter(sys.argv[1:]), None))()
    except (Refused, Unavailable) as error:
        print(f"hotstove: {error}", file=sys.stderr)
        sys.exit(ERROR_STATUS)
    except Exception:
        sys.excepthook(*sys.exc_info())
        sys.exit(ERROR_STATUS)
