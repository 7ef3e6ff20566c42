import pytest

from bot.episodes.replay import read_history
from bot.reading import best_match, inherit, read_message
from memory.records.reading import Kind, State, Urgency


def alert(text, **more):
    return read_message({"bot_id": "B1", "ts": "2.0", "text": text, **more})


def reply(text):
    return alert(text, thread_ts="1.0")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("[FIRING:1] SlowDb (prod cart-api warning)", "[FIRING:4] SlowDb (prod cart-api critical)"),
        ("ALERT: Slow\nenv: prod\nservice: a_b", "ALERT: Slow\nenv: production\nservice: a-b"),
        ("ALERT: Slow\nservice: cart\nhost: web-1", "ALERT: Slow\nservice: cart\nhost: web-2"),
        ("Backup failed on db-1: no space", "Backup failed on db-1: timeout after 30s"),
        ("Shop is down (timeout)", "Shop is up (200)"),
    ],
)
def test_messages_about_one_problem_share_a_rule_and_match(first, second):
    assert alert(first).rule == alert(second).rule
    assert best_match(alert(second), [alert(first)]) == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ALERT: Slow\nservice: cart", "ALERT: Slow\nservice: search"),
        ("ALERT: Slow\nenv: prod-eu", "ALERT: Slow\nenv: prod-us"),
        ("ALERT: Disk full\nhost: db-1", "ALERT: Disk full\nhost: db-2"),
        ("ALERT: Lag\ntopic: orders", "ALERT: Lag\ntopic: refunds"),
        ("PROBLEM\nService: Memory\nHost: a1", "PROBLEM\nService: Memory\nHost: a2"),
        ("Job failed: backup", "Job failed: reindex"),
        ("Triggered: Kafka lag orders", "Recovered: Kafka lag refunds"),
    ],
)
def test_different_problems_stay_apart(first, second):
    assert alert(first).kind is alert(second).kind is Kind.ALERT
    assert best_match(alert(second), [alert(first)]) is None


def test_the_newest_of_equal_candidates_wins():
    live = [alert("ALERT: Slow\nservice: cart"), alert("ALERT: Slow\nservice: search")]

    assert best_match(alert("Resolved: Slow"), live) == 1


def test_a_reworded_recovery_finds_its_alert():
    live = [alert("Export of invoices failed with exit code 2"), alert("Import of rates failed")]

    assert best_match(alert("Export of invoices is working again"), live) == 0


def test_a_reply_takes_all_but_its_state_from_the_parent():
    parent = alert("[FIRING:1] SlowDb (prod cart-api warning)")

    assert inherit(reply("Resolved by Mia"), parent) == parent.model_copy(
        update={"state": State.RESOLVED}
    )


def test_a_reply_can_raise_the_severity():
    parent = alert("[FIRING:1] SlowDb (prod cart-api warning)")

    assert inherit(reply("Status: firing\nSeverity: critical"), parent).urgency is Urgency.CRITICAL


def test_a_reply_that_states_no_state_changes_nothing():
    parent = alert("[FIRING:1] SlowDb")

    assert inherit(reply("Paging Tom, as the database is slow"), parent).kind is Kind.CHATTER


def test_closing_something_that_was_no_alert_is_chatter():
    history = read_history(
        [
            {"bot_id": "B1", "ts": "1.0", "text": "Pull request opened by mia"},
            {"bot_id": "B1", "ts": "2.0", "thread_ts": "1.0", "text": "Closed by mia"},
        ]
    )

    assert [(reading.kind, group) for reading, group in history] == [(Kind.CHATTER, None)] * 2
