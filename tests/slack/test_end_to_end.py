"""The loop with nothing scripted: a real browser, a real Alertmanager, a real process."""

import asyncio
import json
import os
import shutil
import sys

import aiohttp
import pytest
from aiohttp.test_utils import unused_port
from playwright.async_api import expect

from handlers.demo.scenarios import BLOCKED, NEW, REWORDED
from hotstove_sandbox import text_of

RETRY_STORM = (
    "--- a/retry.yaml\n+++ b/retry.yaml\n retry:\n-  backoff: exponential\n-  jitter: true\n"
    "-  maxAttempts: 3\n+  backoff: constant\n+  maxAttempts: 15\n"
)


async def test_the_loop_in_a_browser(team, browser):
    page = await browser.new_page()
    expect.set_options(timeout=30_000)
    await page.goto(team.slack.url)
    thread, form = page.get_by_role("complementary", name="Thread"), page.get_by_role("dialog")

    async def paste(lines):
        await page.get_by_role("textbox", name="Paste an alert").fill("\n".join(lines))
        await page.get_by_role("button", name="Post as Monitoring").click()

    await paste(NEW)
    await expect(thread).to_contain_text("No precedent")
    await thread.get_by_role("button", name="Resolve & teach").click()
    attempts = [("Restarted the pods", "Didn't work"), ("Rebuilt the font cache", "Worked")]
    for row, (action, outcome) in enumerate(attempts):
        await form.get_by_label("What was tried").nth(row).fill(action)
        await form.get_by_label("How it went").nth(row).select_option(label=outcome)
    await form.get_by_label("Root cause").fill("A half-written glyph cache on the shared volume")
    await form.get_by_role("button", name="Save").click()
    await expect(thread).to_contain_text("Resolved")

    await paste(REWORDED)
    await expect(thread).to_contain_text("Seen before")
    warned, _, recommended = (await thread.inner_text()).partition("What worked")
    assert "Restarted the pods" in warned.partition("Don't do this")[2]
    assert "Rebuilt the font cache" in recommended


async def test_a_real_alertmanager_gets_a_card(team, tmp_path):
    if not shutil.which("prometheus-alertmanager"):
        pytest.skip("needs Alertmanager: apt install prometheus-alertmanager")
    config, address = tmp_path / "alertmanager.yml", f"127.0.0.1:{unused_port()}"
    receiver = {
        "name": "slack",
        "slack_configs": [{"api_url": team.slack.webhook_url(team.alerts)}],
    }
    route = {"receiver": "slack", "group_wait": "0s", "group_by": ["alertname"]}
    config.write_text(json.dumps({"route": route, "receivers": [receiver]}))
    alertmanager = await asyncio.create_subprocess_exec(
        *("prometheus-alertmanager", f"--config.file={config}", f"--storage.path={tmp_path}/am"),
        *(f"--web.listen-address={address}", "--cluster.listen-address="),
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        await alertmanager.stderr.readuntil(b"Listening on")
        firing = [{"labels": {"alertname": "DiskFull", "service": "archive"}}]
        async with aiohttp.request("POST", f"http://{address}/api/v2/alerts", json=firing):
            [alert] = await team.slack.until(
                lambda: [message for message in team.alerts.history() if "attachments" in message]
            )
    finally:
        alertmanager.kill()
        await alertmanager.communicate()
    assert alert["text"] == ""
    assert "No precedent" in text_of(await team.card(alert))


async def hotstove(folder, *arguments, given="", **variables):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("GROQ", "HOTSTOVE"))}
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "handlers.cli", *arguments),
        env=inherited | {"HOTSTOVE_DATA_DIR": str(folder)} | variables,
        cwd=folder,
        **dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE),
    )
    out, err = await process.communicate(given.encode())
    return process.returncode, out.decode() + err.decode()


async def test_commands_answer_beside_a_running_bot(seasoned):
    alert = "\n".join(BLOCKED)
    status, card = await hotstove(seasoned.folder, "triage", given=alert)
    assert (status, "Made it worse in INC-4171" in card) == (0, True)
    _, checked = await hotstove(
        seasoned.folder, "check", "--json", "--alert", alert, "bounce the pods"
    )
    assert json.loads(checked)["attempts"][0] == "INC-4171#0"
    lag = "[FIRING:1] KafkaConsumerLagHigh service=tracking-ingest"
    _, open_question = await hotstove(seasoned.folder, "check", "--alert", lag, "add consumers")
    assert "Scaled out the consumers" in open_question.partition("both worked and failed")[2]
    _, compared = await hotstove(seasoned.folder, "compare", alert)
    assert "GROQ_API_KEY" in compared


async def test_review_against_a_server_has_distinct_exit_codes(seasoned, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ci")

    async def review(change, token="s3cret"):
        server = f"http://127.0.0.1:{seasoned.service.port}"
        return await hotstove(
            folder, "review", "--server", server, given=change, HOTSTOVE_API_TOKEN=token
        )

    assert await review(RETRY_STORM) == (
        2,
        "hotstove: That server's API is off. Set HOTSTOVE_API_TOKEN there.\n",
    )
    await seasoned.start(api_token="s3cret")
    assert (await review(RETRY_STORM, token="wrong"))[0] == 2
    status, said = await review(RETRY_STORM)
    assert (status, "INC-4117" in said, "Guardrail" in said) == (1, True, True)
    status, said = await review("Fix a typo in the footer")
    assert (status, "no precedent against it" in said) == (0, True)
    await seasoned.start(api_token="s3cret", hindsight_url=f"http://127.0.0.1:{unused_port()}")
    status, said = await review("Fix a typo in the footer")
    assert (status, "keywords only" in said) == (3, True)


async def test_a_bad_batch_line_is_named(tmp_path):
    (tmp_path / "batch.jsonl").write_text('{"text": "disk full"}\n\n{"txt": "oops"}\n')
    status, said = await hotstove(tmp_path, "triage", "--batch", "batch.jsonl")
    assert (status, said) == (2, "hotstove: batch.jsonl line 3: text: Field required.\n")
