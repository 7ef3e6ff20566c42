import asyncio
import json

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from hotstove_sandbox import text_of


async def get(hotstove, path):
    async with aiohttp.request("GET", f"http://127.0.0.1:{hotstove.port}{path}") as response:
        return response.status, await response.text()


async def test_it_waits_for_slack_and_answers_its_probes_meanwhile(hotstove):
    slack = hotstove.slack
    slack.faults.fail("auth.test", "server_error", times=None)
    slack.faults.fail("apps.connections.open", "nonsense", times=None)
    await hotstove.start("serve")
    await slack.until(lambda: len(slack.calls_to("auth.test")) > 1, 120)
    assert (await get(hotstove, "/healthz"))[0] == 200
    status, body = await get(hotstove, "/readyz")
    assert (status, json.loads(body)["waiting_for"]) == (503, ["slack"])
    slack.faults.lift()
    slack.faults.fail("apps.connections.open", "nonsense")
    await slack.connected()
    assert "No precedent" in text_of(await hotstove.card(hotstove.fire()))


async def test_a_wrong_token_is_one_line(hotstove):
    outcome = await hotstove.run("serve", SLACK_APP_TOKEN="xapp-wrong")
    [line] = outcome.err.splitlines()
    assert (outcome.status, "SLACK_APP_TOKEN" in line) == (2, True)


async def test_metrics_count_a_card_and_name_nothing(hotstove):
    process = await hotstove.serve(HINDSIGHT_URL=hotstove.slack.url)  # which is no Hindsight
    card = await hotstove.card(hotstove.fire("SecretProject"))
    await hotstove.on_call.click(card, "Resolve & teach")
    await hotstove.slack.until(lambda: hotstove.on_call.modal)
    _, page = await get(hotstove, "/metrics")
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(page)
        for sample in family.samples
    }
    assert samples["hotstove_events_total", "message"] >= 1
    assert samples["hotstove_cards_total", "none"] == samples["hotstove_card_seconds_count",] == 1
    assert samples["hotstove_recalls_total", "keywords"] >= 1
    assert samples["hotstove_jobs", "AwaitHindsight", "waiting"] == 1
    assert samples["hotstove_llm_tokens_today",] == 0
    process.terminate()
    log = (await process.communicate())[1].decode()
    assert all(json.loads(line)["level"] for line in log.splitlines())
    assert "SecretProject" not in page + log
    assert hotstove.alerts.id not in page


async def test_sigterm_answers_a_form_that_is_being_saved(hotstove, ledger):
    process, person = await hotstove.serve(), hotstove.on_call
    await person.click(await hotstove.card(hotstove.fire()), "Resolve & teach")
    await hotstove.slack.until(lambda: person.modal and "Root cause" in text_of(person.modal))
    hotstove.slack.delivery.ack_seconds = 30
    async with ledger.write():  # the bot can't save until this ends
        saving = asyncio.create_task(person.submit({"root_cause": "Logs filled it"}))
        await person.command(hotstove.alerts, "/hotstove help")  # it came after the form
        process.terminate()
        while json.loads(await process.stderr.readline())["message"] != "stopping":
            pass
    assert (await saving, await process.wait()) == ({}, 0)
    assert (await ledger.library()).everything()[0].root_cause == "Logs filled it"


async def test_a_reply_waits_for_a_parent_that_comes_late(hotstove, ledger):
    await hotstove.serve()
    slack = hotstove.slack
    slack.faults.discard_events = True
    alert = hotstove.fire()
    slack.faults.lift()
    reply = hotstove.on_call.reply(alert, "looking")
    await slack.delivered()
    slack.delivery.emit(alert | {"type": "message", "event_ts": alert["ts"]})
    async with asyncio.timeout(60):
        while True:
            async with ledger.read() as tx:
                if message := await tx.messages.get(reply["channel"], reply["ts"]):
                    break
            await asyncio.sleep(0.05)  # the ledger has nothing to wait on
    assert message.text == "looking"
