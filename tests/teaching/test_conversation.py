import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.teaching.conversation import read_conversation
from memory.records.episode import Message

RESTART = "kubectl -n prod rollout restart deploy/cart"


def read(*lines, gap=60):
    """A line is Ann's, unless it opens with "bo> "."""
    messages = [
        Message(
            channel="C1",
            ts=str(1_700_000_000 + gap * number),
            episode="e",
            audience="workspace",
            by="bo" if line.startswith("bo> ") else "ann",
            text=line.removeprefix("bo> "),
        )
        for number, line in enumerate(lines)
    ]
    return read_conversation(messages, "cart")


def outcomes(*lines, **options):
    return [(one.action, one.outcome) for one in read(*lines, **options).tries if one.outcome]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["restarted the pods", "bo> thanks", "no change"], "failed"),
        (["restarting the pods", "bo> nope, still 500s"], "failed"),
        (["restarted the pods", "same thing"], "failed"),
        (["restarted the pods", "ugh that made it worse"], "made_worse"),
        (["restarted the pods", "no change", "actually that made it worse"], "made_worse"),
        (["restarted the pods", "bo> back to normal"], "worked"),
        (["restarted the pods", "recovered", "errors are back"], "helped_briefly"),
        (["restarted the pods", "seems to help", "errors are back"], "helped_briefly"),
        (["restarted the pods", "that helped a little", "back to normal"], "worked"),
        (["gonna restart the pods", "that did it"], "worked"),
        (["bo> can you restart the pods", "done", "that fixed it :tada:"], "worked"),
        (["bo> should we restart the pods?", "tried that, didn't help"], "failed"),
        (["tried restarting the pods, no luck"], "failed"),
    ],
)
def test_an_outcome_is_taken_from_the_message_that_reports_it(lines, expected):
    assert outcomes(*lines) == [("Restart the pods", expected)]


@pytest.mark.parametrize(
    "lines",
    [
        ["restarted the pods"],
        ["restarted the pods", "bo> is it fixed?"],
        ["restarted the pods", "bo> that won't help"],
        ["restarted the pods", "bo> that made it worse last time"],
        ["restarted the pods", "hopefully that fixed it"],
        ["restarted the pods", "some of them are still failing"],
        ["restarted the pods", "that helped a little"],
        ["restarted the pods", "it recovered on its own before they came up"],
        ["restarted the pods", "still 500s", "back to normal"],
        ["restarted the pods", "```\nINFO connection recovered\n```"],
        ["restarted the pods", "bo> flushed the cache", "back to normal"],
        ["should we restart the pods?", "bo> back to normal"],
        ["restart the pods", "back to normal"],
        ["gonna restart the pods", "bo> back to normal"],
        ["gonna restart the pods", "nvm, looks fine now"],
        ["gonna restart the pods", "bo> don't restart the pods", "ok, recovered"],
        ["gonna bounce the pods, sorted it last time"],
        ["restart hat nicht geholfen, das ist nicht fixed"],
    ],
)
def test_no_outcome_is_taken_that_the_words_do_not_give(lines):
    assert outcomes(*lines) == []


def test_a_recovery_hours_later_is_not_the_steps_doing():
    assert outcomes("restarted the pods", "back to normal", gap=5 * 3600) == []


def test_each_step_gets_its_own_outcome_and_its_own_person():
    account = read(
        "restarted the pods",
        "no change",
        "bo> rolling back to 7.30",
        "bo> that did it, errors gone",
    )
    assert [(one.action, one.outcome, one.by, one.why) for one in account.tries] == [
        ("Restart the pods", "failed", "ann", "no change"),
        ("Roll back to 7.30", "worked", "bo", "that did it, errors gone"),
    ]


def test_one_sentence_can_tell_the_whole_story():
    account = read("restarted the pods but it didn't help so I rolled back and that fixed it")
    told = [(one.action, one.outcome) for one in account.tries]
    assert told == [("Restart the pods", "failed"), ("Roll back", "worked")]


def test_a_step_that_the_trouble_outlasted_has_no_claim_on_a_recovery():
    lines = ["restarted the pods", "flushed the cache", "no change", "rolled back", "recovered"]
    assert outcomes(*lines) == [("Flush the cache", "failed"), ("Roll back", "worked")]


def test_a_report_that_names_its_step_finds_it_past_a_later_one():
    lines = ["restarted the pods", "bo> flushed the cache", "the restart didn't help"]
    assert outcomes(*lines) == [("Restart the pods", "failed")]


def test_a_step_that_is_announced_pasted_and_reported_is_one_try():
    [one] = read("gonna bounce the pods, sorted it last time", f"```{RESTART}```", "no luck").tries
    assert (one.action, one.command, one.outcome) == ("Bounce the pods", RESTART, "failed")


def test_a_command_in_a_sentence_stays_with_its_step():
    [one] = read("killed the migration with `select pg_cancel_backend(41)`", "recovered").tries
    assert (one.action, one.command) == ("Kill the migration", "select pg_cancel_backend(41)")


def test_a_command_that_only_looks_is_no_step():
    assert read("```kubectl get pods -n prod```", "recovered").tries == []


def test_steps_that_were_taken_at_once_are_one_attempt():
    lines = ["restarted the pods and flushed the cache", "that fixed it"]
    assert outcomes(*lines) == [("Restart the pods and flush the cache", "worked")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("root cause was a migration holding a lock", "A migration holding a lock"),
        ("turns out the cert had expired", "The cert had expired"),
        ("the new index was the culprit", "The new index was the culprit"),
        ("root cause is still unknown", ""),
        ("maybe the root cause is the migration", ""),
        ("is the root cause the migration?", ""),
        ("last time the root cause was a full disk", ""),
        ("the deploy was not the cause", ""),
        ("the issue is happening in eu too", ""),
    ],
)
def test_only_a_stated_cause_is_taken(line, cause):
    assert read(line).cause == cause


PIECES = ["restarted the pods", "no change", "```", RESTART, "done", ", ", "\n", "fixed", "and"]


@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=9)).map(" ".join), max_size=6))
def test_any_thread_gives_steps_that_have_words(lines):
    assert all(one.action for one in read(*lines).tries)
