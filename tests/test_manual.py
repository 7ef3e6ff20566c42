import re
from pathlib import Path

import pytest
import typer

from handlers.cli.main import COMMANDS, build
from handlers.settings import Settings, load_settings, variable
from memory.errors import Refused

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = (ROOT / "docs/reference.md").read_text()


def rows(heading):
    section = REFERENCE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return dict(re.findall(r"^\| `([\w-]+)` \|(.*?)\|", section, re.MULTILINE))


def as_typed(default):
    return (
        ",".join(default) if isinstance(default, tuple | dict) else str(default).replace("None", "")
    )


def test_the_reference_has_every_setting_with_its_default():
    documented = {name: default.strip(" `") for name, default in rows("Settings").items()}
    fields = Settings.model_fields
    assert documented == {variable(name): as_typed(fields[name].default) for name in fields}


def test_the_reference_has_every_command():
    documented = {name: f"{summary.strip()}." for name, summary in rows("Commands").items()}
    assert documented == {name: summary for name, (_, summary) in COMMANDS.items()}


def test_the_manuals_secret_patterns_work_in_a_dotenv_file(tmp_path):
    [example] = re.findall("HOTSTOVE_SECRET_PATTERNS=.*", (ROOT / "docs/security.md").read_text())
    (tmp_path / ".env").write_text(example)
    assert Settings(_env_file=tmp_path / ".env").secret_patterns.search("card 4111111111111111")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_the_options_that_the_manual_gives_it(name):
    command = typer.main.get_command(build(name)).commands[name]
    known = {option for each in command.params for option in each.opts + each.secondary_opts}
    manual = "\n".join(page.read_text() for page in PAGES)
    lines = re.findall(rf"(?<![/\w])hotstove {name}\b([^`|\n]*)", manual)
    assert command.help
    assert {option for line in lines for option in re.findall(r"--[a-z-]+", line)} <= known


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_source_paths_exist(page):
    text = page.read_text()
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    paths = re.findall(r"`((?:handlers|bot|memory|benchmarks|tests)/[\w./-]+)`", text)
    missing = [link for link in links if not (page.parent / link).exists()]
    assert missing + [path for path in paths if not (ROOT / path).exists()] == []


def test_a_list_of_secret_patterns_is_refused(monkeypatch):
    monkeypatch.setenv("HOTSTOVE_SECRET_PATTERNS", '["ACME-[0-9]+"]')
    with pytest.raises(Refused, match=r"HOTSTOVE_SECRET_PATTERNS.*one regular expression"):
        load_settings()
