import pytest

from bot.actions import load_vocabulary, proposed_actions, same_action
from memory.errors import Refused


@pytest.fixture
def extra(tmp_path):
    yield tmp_path / "vocabulary.yml"
    load_vocabulary(None)


def test_a_team_adds_its_own_words(extra):
    assert not same_action("thump the mothership", "Restarted the database")
    extra.write_text(
        "operations: {restart: {words: [thump]}}\n"
        "things: {database: [mothership]}\n"
        "programs: {database: [shipyard]}\n"
    )
    load_vocabulary(extra)
    assert same_action("thump the mothership", "Restarted the database")
    assert same_action("bounce postgres", "Restarted the database")
    assert proposed_actions("shipyard thump")[0].command == "shipyard thump"


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("operations: [", "expected"),
        ("verbs: {}", "verbs"),
        ("things: {database: mothership}", "things.database"),
        ("operations: {thump: {opposite: soothe}}", "'soothe' is no operation"),
        ("things: {database: ['']}", "1 to 6 words"),
        ("#" * 600_000, "larger than"),
        ("[" * 200_000, "Fix the vocabulary"),
    ],
    ids=["syntax", "section", "shape", "reference", "empty word", "size", "nesting"],
)
def test_a_bad_file_is_refused_and_changes_nothing(extra, content, fault):
    extra.write_text(content)
    with pytest.raises(Refused, match=fault):
        load_vocabulary(extra)
    assert same_action("bounce the pods", "Restarted the pods")


def test_a_missing_file_is_refused(extra):
    with pytest.raises(Refused, match="No such file"):
        load_vocabulary(extra)
