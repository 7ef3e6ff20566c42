import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.actions import Proposal, proposed_actions
from bot.actions.evidence import evidence_in


def texts(message):
    return [proposal.text for proposal in proposed_actions(message)]


@pytest.mark.parametrize(
    ("message", "action"),
    [
        ("gonna bounce the pods", "bounce the pods"),
        ("I think we should just fail over", "fail over"),
        ("why don't we flush the cache?", "flush the cache"),
        ("what if we turn off the cron", "turn off the cron"),
        ("any objections to restarting it?", "restarting it"),
        ("Check the lock table, then restart the pods.", "restart the pods"),
        ("if it doesn't recover in five, I'll roll back", "roll back"),
        ("don't restart, scale up instead", "scale up instead"),
        ("a quick restart should fix it", "a quick restart should fix it"),
        ("<@U1> please drain the node", "drain the node"),
        ("pool size to 50", "pool size to 50"),
        ("let's recalibrate the scanner", "recalibrate the scanner"),
    ],
)
def test_finds_the_action_however_it_is_put(message, action):
    assert texts(message) == [action]


@pytest.mark.parametrize(
    "message",
    [
        "Do not restart the pods.",
        "nobody restart or scale anything",
        "we shouldn't fail over",
        "I was going to restart but changed my mind",
        "did anyone restart it?",
        "what happens if we restart?",
        "if we have to restart we lose the queue",
        "restarted it last week and it got worse",
        "the rollback is taking ages",
        "restart count is 14",
        "increase in errors lines up with the deploy",
        "we're blocked",
        "checking the slow query log",
        "kubectl get pods -n prod",
        "kubectl delete pod web-1 --dry-run=client",
        "SELECT * FROM pg_stat_activity;",
        "don't run `kubectl delete pod web-1`",
        "> gonna restart the pods",
        "2026-03-01 10:00:01 INFO Restarting the worker",
        "```\nKilling container web\n```",
    ],
)
def test_talk_about_an_action_is_no_proposal(message):
    assert texts(message) == []


@pytest.mark.parametrize(
    ("message", "command"),
    [
        ("running `helm rollback web 4` now", "helm rollback web 4"),
        ("helm rollback web, shout if not", "helm rollback web"),
        ("```\n$ systemctl restart nginx\n```", "systemctl restart nginx"),
        ("kubectl delete pod \\\n web-1", "kubectl delete pod   web-1"),
        ("select pg_terminate_backend(42)", "select pg_terminate_backend(42)"),
        ("Restart-Service Spooler", "Restart-Service Spooler"),
    ],
)
def test_keeps_a_command_as_it_was_typed(message, command):
    assert [proposal.command for proposal in proposed_actions(message)] == [command]


def test_notes_what_was_just_done():
    assert proposed_actions("just restarted nginx") == [Proposal("restarted nginx", done=True)]


def test_infers_no_negation_in_another_language():
    assert texts("bitte nicht `systemctl restart nginx`") == ["systemctl restart nginx"]


@pytest.mark.parametrize(
    ("message", "evidence"),
    [
        ("lock_waiters=204 on the primary", "lock_waiters=204 on the primary"),
        ("disk is at 92%, maybe it's the WAL?", "disk is at 92%"),
        ("look:\n```\nERROR deadlock detected\n```\nrestarting", "ERROR deadlock detected"),
        ("```\n$ df -h\n/dev/sda1 100% /\n```", "/dev/sda1 100% /"),
        ('seeing "too many clients" in the logs', 'seeing "too many clients" in the logs'),
        ("no lock waits, lock_waiters=0", "lock_waiters=0"),
        ("probably a leak", None),
        ("is the disk at 90%?", None),
        ("setting max_connections=900", None),
        ("last time cpu was at 100%", None),
        ("next update at 14:30", None),
    ],
)
def test_only_logs_and_readings_are_evidence(message, evidence):
    assert evidence_in(message) == evidence


PIECES = "let's not restart the pods , . ? ``` ` kubectl -n ' \" \n and if to = 5 \ufffc : ( ; my"


@given(st.text() | st.lists(st.sampled_from(PIECES.split(" "))).map(" ".join))
def test_reads_any_message(message):
    assert all(proposal.text.strip() for proposal in proposed_actions(message))
    assert evidence_in(message) != ""
