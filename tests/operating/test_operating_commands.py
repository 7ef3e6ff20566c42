import json
from datetime import UTC, datetime

import pytest
import yaml
from yarl import URL

from bot.jobs import Greet
from handlers.slack.manifest import manifest, tailored
from memory.errors import Refused
from memory.records.incident import Incident

LESSON = Incident(id="INC-1", title="The disk was full")


async def test_a_running_bot_is_backed_up_and_restored_elsewhere(hotstove, ledger, tmp_path):
    async with ledger.write() as tx:
        await tx.records.put(LESSON)
    await hotstove.serve()
    assert (await hotstove.run("backup", "copy.db")).status == 0
    assert "--force" in (await hotstove.run("backup", "copy.db")).err
    restored = await hotstove.run("restore", "copy.db", "--json", HOTSTOVE_DATA_DIR="new")
    assert restored.json == {"ledger": ledger.id, "records": 1}


async def test_a_bot_that_is_not_ready_still_counts_as_running(hotstove, tmp_path):
    (tmp_path / "copy.db").touch()
    hotstove.slack.faults.fail("apps.connections.open", "server_error", times=None)
    await hotstove.start("serve")
    await hotstove.slack.until(lambda: hotstove.slack.calls_to("apps.connections.open"), 120)
    assert "Stop the bot" in (await hotstove.run("restore", "copy.db")).err


async def test_a_mistyped_folder_is_not_backed_up(hotstove):
    outcome = await hotstove.run("backup", "copy.db", HOTSTOVE_DATA_DIR="typo")
    assert (outcome.status, "no ledger" in outcome.err) == (2, True)


async def test_migrate_moves_the_ledger_once(hotstove, ledger, postgres_url):
    async with ledger.write() as tx:
        await tx.records.put(LESSON)
    hotstove.settings["HOTSTOVE_DATABASE_URL"] = postgres_url
    assert (await hotstove.run("migrate", "--json")).json == {"ledger": ledger.id, "records": 1}
    assert "isn't empty" in (await hotstove.run("migrate")).err
    assert (await hotstove.run("export")).json["title"] == LESSON.title


async def test_doctor_names_a_job_that_retry_gives_back(hotstove, ledger):
    async with ledger.write() as tx:
        await tx.jobs.add(Greet(channel="C1"))
        await tx.jobs.set_aside(await tx.jobs.claim(["Greet"], 9), "KeyError")
    sick = await hotstove.run("doctor")
    assert sick.status == 1
    assert "Greet:C1 (KeyError)" in sick.out
    assert (await hotstove.run("retry", "Greet:C1", "--json")).json == {"retried": 1}
    well = await hotstove.run("doctor", "--json")
    assert (well.status, well.json["healthy"]) == (0, True)


async def test_audit_prints_who_did_what_as_text(hotstove, ledger):
    async with ledger.write() as tx:
        await tx.audit.add(
            "U1", "forgot \x1b[2JINC-1", "workspace", datetime(2026, 3, 1, tzinfo=UTC)
        )
    assert (await hotstove.run("audit")).out == "2026-03-01 00:00:00 UTC  U1  forgot [2JINC-1\n"


async def test_the_manifest_and_its_link_carry_the_configured_command(hotstove):
    outcome = await hotstove.run("manifest", HOTSTOVE_COMMAND="/stove")
    printed = yaml.safe_load(outcome.out)
    assert printed["features"]["slash_commands"][0]["command"] == "/stove"
    assert json.loads(URL(outcome.err.split()[-1]).query["manifest_json"]) == printed


@pytest.mark.parametrize("given", ["https://bot.test", "https://bot.test/slack/events/"])
def test_a_url_turns_socket_mode_off(given):
    app = tailored("/hotstove", given)
    assert json.dumps(app).count('"https://bot.test/slack/events"') == 3
    assert not app["settings"]["socket_mode_enabled"]
    assert tailored("/hotstove", None) == manifest()


@pytest.mark.parametrize("given", ["bot.test", "http://bot.test", "https://", "https://a/?b"])
def test_an_address_that_slack_cannot_use_is_refused(given):
    with pytest.raises(Refused, match="https://"):
        tailored("/hotstove", given)
