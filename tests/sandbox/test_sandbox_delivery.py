import asyncio
import shutil

import aiohttp
import pytest
from aiohttp.test_utils import TestServer as Server
from aiohttp.test_utils import unused_port
from slack_bolt import BoltResponse

from hotstove_sandbox import NotPossible


def kinds(events):
    return [event.get("subtype", event["type"]) for event in events]


def tries(slack):
    return [(sent.retry, sent.latency is not None) for sent in slack.delivery.envelopes]


async def test_the_apps_posts_its_edits_and_reply_counts_come_back(
    slack, client, alerts, heard, online
):
    alert = slack.post_as_bot(alerts, "disk full")
    card = await client.chat_postMessage(channel=alerts.id, thread_ts=alert["ts"], text="card")
    await client.chat_update(channel=alerts.id, ts=card["ts"], text="better card")
    slack.delete(slack.bot_replies(alert)[0])
    await slack.delivered()
    heard.sort(key=lambda event: event["event_ts"])
    changed = "message_changed"
    assert kinds(heard) == ["bot_message", "message", changed, changed, "message_deleted", changed]
    assert heard[2]["message"]["reply_count"] == 1
    assert heard[3]["previous_message"]["text"] == "card"
    assert "reply_count" not in alert
    assert len(slack.ack_latencies) == 6


async def test_a_deleted_parent_stays_as_a_tombstone(slack, alerts, person, heard, online):
    alert = slack.post_as_bot(alerts, attachments=[{"title": "disk full"}])
    reply = person.reply(alert, "looking")
    slack.delete(alert)
    await slack.delivered()
    left = max(heard, key=lambda event: event["event_ts"])["message"]
    assert (left["subtype"], left["reply_count"]) == ("tombstone", 1)
    assert "attachments" not in left
    assert slack.replies(alert) == [reply]


async def test_only_subscribed_events_of_joined_channels_are_sent(slack, alerts):
    slack.post_as_bot(slack.add_channel("elsewhere", bot=False), "not a member")
    slack.archive(alerts, archived=False)
    slack.app.scopes.remove("channels:history")
    slack.post_as_bot(alerts, "no scope")
    await slack.delivered()
    assert slack.delivery.envelopes == []


async def test_a_channels_life_is_told(slack, heard, online):
    channel = slack.add_channel("ops", bot=False)
    slack.invite(channel)
    slack.connect(channel)
    slack.convert(channel, private=True)
    slack.archive(channel)
    slack.convert(slack.add_channel("was-secret", private=True), private=False)
    slack.remove(slack.add_channel("left"))
    slack.delete_channel(slack.add_channel("gone"))
    await slack.delivered()
    assert set(kinds(heard)) == {
        *("member_joined_channel", "channel_join", "channel_shared", "group_archive"),
        *("channel_convert_to_private", "channel_convert_to_public"),
        *("channel_left", "channel_deleted"),
    }


async def test_a_shared_message_arrives_as_an_attachment(slack, alerts, person):
    alert = slack.post_as_bot(alerts, attachments=[{"title": "disk full"}])
    [attachment] = person.share(alert, slack.add_channel("ops"), "seen it?")["attachments"]
    assert attachment["title"] == "disk full"
    assert attachment["from_url"] == slack.permalink(alert)


async def test_with_no_app_an_event_is_retried_three_times(slack, alerts):
    slack.post_as_bot(alerts, "disk full")
    await slack.delivered()
    assert tries(slack) == [(0, False), (1, False), (2, False), (3, False)]


async def test_what_a_deaf_socket_held_is_retried_on_another(slack, alerts, heard, connect):
    async with connect():
        [deaf] = slack.delivery.connections
        async with connect():
            deaf.deaf = True
            slack.delivery.ack_seconds = 0.2
            slack.post_as_bot(alerts, "disk full")
            await slack.until(lambda: heard)
    assert tries(slack)[0] == (0, False)
    assert heard[0]["text"] == "disk full"


async def test_duplicates_share_an_event_id(slack, alerts, heard, online):
    slack.faults.duplicate_events = True
    slack.post_as_bot(alerts, "disk full")
    await slack.delivered()
    assert tries(slack) == [(0, True), (1, True)]
    assert len({sent.payload["event_id"] for sent in slack.delivery.envelopes}) == 1


async def test_a_discarded_event_is_still_in_history(slack, client, alerts):
    slack.faults.discard_events = True
    slack.post_as_bot(alerts, "disk full")
    assert len((await client.conversations_history(channel=alerts.id))["messages"]) == 1
    assert slack.delivery.envelopes == []


async def test_each_event_goes_to_one_of_the_connections(slack, alerts, heard, connect):
    async with connect(), connect():
        for n in range(4):
            slack.post_as_bot(alerts, str(n))
        await slack.delivered()
    assert sorted(event["text"] for event in heard) == ["0", "1", "2", "3"]


async def test_a_deaf_socket_hears_nothing(slack, alerts, person, heard, online):
    slack.delivery.deafen()
    slack.delivery.ack_seconds = 0.01
    slack.post_as_bot(alerts, "disk full")
    await slack.delivered()
    assert heard == []
    with pytest.raises(NotPossible, match="did not respond"):
        await person.command(alerts, "/stove")


async def test_the_sdk_reconnects_after_a_disconnect_frame(slack, alerts, heard, online):
    await slack.delivery.disconnect()
    await slack.connected()
    slack.post_as_bot(alerts, "disk full")
    await slack.delivered()
    assert len(slack.calls_to("apps.connections.open")) >= 2
    assert kinds(heard) == ["bot_message"]


@pytest.fixture
async def over_http(slack, app):
    async with Server(app.web_app()) as server:
        slack.delivery.request_url = str(server.make_url("/slack/events"))
        yield


async def test_bolt_accepts_signed_events_and_commands(
    slack, app, alerts, person, heard, over_http
):
    @app.command("/stove")
    async def status(ack):
        await ack("all quiet")

    person.post(alerts, "naïve & bold")
    await slack.delivered()
    assert heard[0]["text"] == "naïve &amp; bold"
    assert await person.command(alerts, "/stove") == {"text": "all quiet"}


async def test_an_http_error_is_retried_with_its_number(slack, app, alerts, heard, over_http):
    @app.middleware
    async def fail_at_first(request, next):
        if "x-slack-retry-num" not in request.headers:
            return BoltResponse(status=500)
        return await next()

    slack.post_as_bot(alerts, "disk full")
    await slack.delivered()
    assert tries(slack) == [(0, False), (1, True)]


async def test_a_timeout_names_the_refused_calls(slack, client, refusal):
    await refusal(client.chat_postMessage(channel="C404", text="x"))
    with pytest.raises(TimeoutError, match="channel_not_found"):
        await slack.until(lambda: False, timeout=0)


async def test_real_alertmanager_posts_through_a_webhook(slack, alerts, tmp_path):
    if not shutil.which("prometheus-alertmanager"):
        pytest.skip("needs Alertmanager: apt install prometheus-alertmanager")
    config, address = tmp_path / "config.yml", f"127.0.0.1:{unused_port()}"
    config.write_text(
        "route: {receiver: slack, group_wait: 0s, group_by: [alertname]}\n"
        f"receivers: [{{name: slack, slack_configs: [{{api_url: '{slack.webhook_url(alerts)}'}}]}}]"
    )
    alertmanager = await asyncio.create_subprocess_exec(
        *("prometheus-alertmanager", f"--config.file={config}", f"--storage.path={tmp_path}"),
        *(f"--web.listen-address={address}", "--cluster.listen-address="),
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        await alertmanager.stderr.readuntil(b"Listening on")
        alert = {"labels": {"alertname": "DiskFull", "used": ">90%"}}
        async with aiohttp.request("POST", f"http://{address}/api/v2/alerts", json=[alert]):
            [message] = await slack.until(alerts.history)
    finally:
        alertmanager.kill()
        await alertmanager.communicate()
    assert (message["text"], message["username"]) == ("", "Alertmanager")
    [attachment] = message["attachments"]
    assert attachment["title"] == "[FIRING:1] DiskFull (&gt;90%)"
    assert attachment["color"] == "a30200"
    assert set(attachment) == {"id", "title", "title_link", "fallback", "color", "mrkdwn_in"}
