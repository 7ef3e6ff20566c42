from datetime import timedelta

import pytest

from bot.actions import load_vocabulary
from bot.reading import read_text
from bot.triage.citing import LONGEST_CAUSE
from bot.triage.mismatch import mismatch
from memory.records.incident import ActionItem
from memory.records.record import Rule, Runbook
from tests.triage.histories import LEAK, NOW, RESTART, leak, refs

WORKED, FAILED = (RESTART, "worked"), (RESTART, "failed")


async def test_newer_evidence_on_an_action_leads(ask, remember):
    await remember(leak("OLD", WORKED, days_ago=200), leak("NEW", FAILED, days_ago=3))
    advice = await ask(LEAK)
    assert (refs(advice.dont), advice.steps) == (["NEW#0"], ())
    assert [proof.ref for proof in advice.dont[0].counter] == ["OLD#0"]


async def test_an_action_is_counted_by_incident_however_it_is_worded(ask, remember):
    twice = leak("TWICE", FAILED, ("Bounced the tile-server pods", "failed"))
    await remember(twice, leak("ONCE", ("Rolling restart of tile-server", "failed")))
    (restart,) = (await ask(LEAK)).dont
    assert (restart.failed, len(restart.proofs)) == (2, 3)


async def test_a_teams_own_word_joins_actions_that_were_apart(ask, remember, tmp_path):
    await remember(leak("ONE", FAILED), leak("TWO", ("Thumped tile-server", "failed")))
    assert len((await ask(LEAK)).dont) == 2
    (extra := tmp_path / "vocabulary.yml").write_text("operations: {restart: {words: [thump]}}")
    load_vocabulary(extra)
    try:
        assert len((await ask(LEAK)).dont) == 1
    finally:
        load_vocabulary()


async def test_a_long_cause_with_few_spaces_is_cut_at_its_limit(ask, remember):
    await remember(leak(root_cause="DB " + "连接池耗尽" * 200))
    assert len((await ask(LEAK)).likely_cause) == LONGEST_CAUSE


async def test_opposite_directions_are_different_actions(ask, remember):
    up, down = ("Scaled tile-server up", "made_worse"), ("Scaled tile-server down", "worked")
    await remember(leak("UP", up), leak("DOWN", down))
    advice = await ask(LEAK)
    assert (refs(advice.dont), refs(advice.steps)) == (["UP#0"], ["DOWN#0"])


async def test_an_action_that_failed_and_worked_in_one_incident_depends(ask, remember):
    await remember(leak("BOTH", FAILED, WORKED))
    advice = await ask(LEAK)
    assert (advice.dont, advice.steps, refs(advice.depends)) == ((), (), ["BOTH#1", "BOTH#0"])


async def test_outdated_retires_a_step_and_its_older_record(ask, remember):
    retired = (RESTART, "worked", {"outdated": True})
    await remember(leak("OLD", WORKED, days_ago=200), leak("NEW", retired, days_ago=3))
    assert (await ask(LEAK)).steps == ()


async def test_a_success_in_staging_never_outweighs_a_failure_in_production(ask, remember):
    await remember(
        leak("PROD", FAILED, environment="prod", days_ago=200),
        leak("STAGE", WORKED, environment="staging", days_ago=3),
    )
    for text in (LEAK, f"{LEAK} env=staging"):
        advice = await ask(text)
        assert (refs(advice.dont), advice.steps) == (["PROD#0"], ())


async def test_making_it_worse_comes_before_not_helping(ask, remember):
    attempts = [("Purged the CDN", "helped_briefly"), FAILED, ("Rolled back", "made_worse")]
    await remember(leak("ONE", *attempts))
    assert refs((await ask(LEAK)).dont) == ["ONE#2", "ONE#1", "ONE#0"]


async def test_a_step_keeps_its_command_caveat_and_provenance(ask, remember):
    recorded = {"command": "kubectl -n old rollout restart deploy/x", "caveat": "drops renders"}
    await remember(leak("ONE", (RESTART, "worked", recorded | {"quote": "We restarted it."})))
    (step,) = (await ask(LEAK)).steps
    assert (step.command, step.caveat, step.proofs[0].quoted) == (*recorded.values(), True)
    assert step.mismatch == "names namespace old, but this alert is about maps"


@pytest.mark.parametrize(
    ("command", "alert", "expected"),
    [
        ("ssh db02 reboot", "Disk full on db03", "names db02, but this alert is about db03"),
        ("ssh db02 reboot", "Disk full on db02 and db03", None),
        ("helm --kube-context staging rollback x", "Down env=prod", "names staging"),
        ("systemctl restart tile-server", "Down service=geocoder", "names tile-server"),
        ("tail -n 50 error.log", "Down ns=maps", None),
    ],
)
def test_a_command_aimed_elsewhere_is_flagged(command, alert, expected):
    found = mismatch(command, leak(), read_text(alert))
    assert found.startswith(expected) if expected else found is None


async def test_the_card_gets_wrong_diagnoses_open_items_and_the_time_it_took(ask, remember):
    todo = [ActionItem(text="Add a render deadline"), ActionItem(text="Alert on busy workers")]
    await remember(
        leak("OLD", days_ago=90, wrong_diagnoses=["A traffic spike"], action_items=todo),
        leak(
            "NEW",
            resolved_at=NOW - timedelta(days=30) + timedelta(minutes=42),
            action_items=[ActionItem(text="alert on busy workers", done=True)],
        ),
    )
    advice = await ask(LEAK)
    notes = [(note.text, note.incident.id) for note in advice.wrong_diagnoses + advice.open_items]
    assert notes == [("A traffic spike", "OLD"), ("Add a render deadline", "OLD")]
    assert advice.minutes_to_resolve == 42


async def test_a_rule_overrules_a_step_that_worked(ask, remember):
    rule = Rule(id="R1", text="Never restart tile-server during office hours")
    await remember(leak("ONE", WORKED), rule, Rule(id="R2", text="Never fail over billing-db"))
    advice = await ask(LEAK)
    assert (advice.rules, advice.steps) == ((rule.text,), ())
    assert (advice.dont[0].rule, advice.dont[0].proofs) == (rule.text, ())


async def test_rules_and_runbooks_apply_without_a_precedent(ask, remember):
    await remember(
        Rule(id="R1", text="Page the maps team first", service="tile-server"),
        Runbook(id="pool", title="Busy workers", alerts=["WorkerPoolSaturated"]),
        Runbook(id="disk", title="Full disks", alerts=["WorkerDiskFull"]),
    )
    advice = await ask(LEAK)
    assert (advice.rules, advice.runbook.id) == (("Page the maps team first",), "pool")


async def test_a_precedents_own_runbook_comes_first(ask, remember):
    general = Runbook(id="pool", title="Busy workers", alerts=["WorkerPoolSaturated"])
    await remember(leak(runbook="https://wiki.example.com/leak"), general)
    assert (await ask(LEAK)).runbook.link == "https://wiki.example.com/leak"
