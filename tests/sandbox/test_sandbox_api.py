import aiohttp
import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.webhook.async_client import AsyncWebhookClient

from hotstove_sandbox import text_of

BLOCKS = [{"type": "section", "text": {"type": "mrkdwn", "text": "*card*"}}]
METADATA = {"event_type": "card", "event_payload": {"key": "k1"}}


def texts(page):
    return [message["text"] for message in page["messages"]]


async def test_auth_test_names_the_bot_and_its_scopes(slack, client):
    answer = await client.auth_test()
    assert (answer["user_id"], answer["url"]) == (slack.bot_user_id, slack.url)
    assert "chat:write" in answer.headers["x-oauth-scopes"].split(",")


async def test_wrong_tokens_are_refused(slack, client, refusal):
    assert await refusal(client.auth_test(token="xoxb-wrong")) == "invalid_auth"
    swapped = client.apps_connections_open(app_token=slack.bot_token)
    assert await refusal(swapped) == "not_allowed_token_type"
    client.token = None
    assert await refusal(client.auth_test()) == "not_authed"


async def test_a_missing_scope_is_refused_and_recorded(slack, client, alerts, refusal):
    slack.app.scopes -= {"chat:write", "groups:history"}
    private = slack.add_channel("security", private=True)
    await refusal(client.chat_postMessage(channel=alerts.id, text="x"))
    await refusal(client.conversations_history(channel=private.id))
    assert [(call.error, call.detail) for call in slack.refusals] == [
        ("missing_scope", "chat:write"),
        ("missing_scope", "groups:history"),
    ]


async def test_the_bot_writes_only_where_it_may(slack, client, alerts, person, refusal):
    def post(channel):
        return refusal(client.chat_postMessage(channel=channel.id, text="x"))

    assert await post(slack.add_channel("open", bot=False)) == "not_in_channel"
    assert await post(slack.add_channel("closed", private=True, bot=False)) == "channel_not_found"
    whisper = client.chat_postEphemeral(channel=alerts.id, user=person.id, text="x")
    assert await refusal(whisper) == "user_not_in_channel"
    foreign = client.chat_update(channel=alerts.id, ts=person.post(alerts, "hi")["ts"], text="x")
    assert await refusal(foreign) == "cant_update_message"
    slack.archive(alerts)
    assert await post(alerts) == "is_archived"


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ({"text": ""}, "no_text"),
        ({"blocks": [*BLOCKS, {"type": "section"}]}, "invalid_blocks"),
        ({"blocks": "not JSON"}, "invalid_blocks"),
        ({"attachments": ["text"]}, "invalid_attachments"),
        ({"metadata": {"event_type": "card"}}, "invalid_metadata_format"),
    ],
)
async def test_bad_content_loses_the_whole_post(client, alerts, refusal, content, error):
    arguments = {"channel": alerts.id, "text": "x"} | content
    assert await refusal(client.api_call("chat.postMessage", json=arguments)) == error
    assert alerts.history() == []


async def test_an_update_with_only_text_drops_blocks_and_keeps_metadata(client, alerts):
    post = await client.chat_postMessage(
        channel=alerts.id, text="notice", blocks=BLOCKS, metadata=METADATA
    )
    [message] = alerts.history()
    assert text_of(message) == "*card*"
    await client.chat_update(channel=alerts.id, ts=post["ts"], text="plain")
    assert (text_of(message), message["metadata"]) == ("plain", METADATA)


async def test_history_gives_a_metadata_payload_only_on_request(client, alerts):
    await client.chat_postMessage(channel=alerts.id, text="x", metadata=METADATA)
    brief = await client.conversations_history(channel=alerts.id)
    full = await client.conversations_history(channel=alerts.id, include_all_metadata=True)
    assert brief["messages"][0]["metadata"] == {"event_type": "card"}
    assert full["messages"][0]["metadata"] == METADATA


async def test_history_pages_newest_first_undisturbed_by_new_posts(slack, client, alerts):
    for n in range(5):
        slack.post_as_bot(alerts, str(n))
    pages = []
    async for page in await client.conversations_history(channel=alerts.id, limit=2):
        pages.append(texts(page))
        slack.post_as_bot(alerts, "newer")
    assert pages == [["4", "3"], ["2", "1"], ["0"]]


async def test_bounds_are_exclusive_unless_asked(slack, client, alerts):
    first, _, last = [slack.post_as_bot(alerts, str(n)) for n in range(3)]
    bounds = {"channel": alerts.id, "oldest": first["ts"], "latest": last["ts"]}
    assert texts(await client.conversations_history(**bounds)) == ["1"]
    assert texts(await client.conversations_history(**bounds, inclusive=True)) == ["2", "1", "0"]


@pytest.mark.parametrize(
    ("argument", "error"),
    [("cursor", "invalid_cursor"), ("oldest", "invalid_ts_oldest"), ("limit", "invalid_limit")],
)
async def test_bad_paging_is_refused(client, alerts, refusal, argument, error):
    history = client.conversations_history(channel=alerts.id, **{argument: "junk"})
    assert await refusal(history) == error


async def test_replies_follow_their_root_and_stay_out_of_history(slack, client, alerts, person):
    root = slack.post_as_bot(alerts, "disk full")
    person.reply(person.reply(root, "first"), "second")
    thread = await client.conversations_replies(channel=alerts.id, ts=root["ts"])
    assert texts(thread) == ["disk full", "first", "second"]
    assert texts(await client.conversations_history(channel=alerts.id)) == ["disk full"]


async def test_a_users_private_channels_show_only_where_the_bot_is(slack, client, person):
    both = slack.add_channel("both", private=True, shared=True, members=[person])
    slack.add_channel("theirs", private=True, members=[person], bot=False)
    slack.add_channel("the-bots", private=True)
    listed = await client.users_conversations(user=person.id, types="private_channel")
    assert [channel["name"] for channel in listed["channels"]] == ["both"]
    assert (await client.users_conversations())["channels"] == []
    assert (await client.conversations_info(channel=both.id))["channel"]["is_ext_shared"]


async def test_guests_and_outsiders_can_be_told_apart(slack, client):
    guest = await client.users_info(user=slack.person("contractor", "guest").id)
    outsider = await client.users_info(user=slack.person("partner", "outsider").id)
    assert guest["user"]["is_restricted"]
    assert outsider["user"]["team_id"] != slack.team_id


async def test_a_webhook_escapes_text_but_not_links(slack, alerts):
    webhook = AsyncWebhookClient(slack.webhook_url(alerts))
    await webhook.send(text="a < b &amp; c > d <https://graphs.test/?x=1&y=2|graph>")
    expected = "a &lt; b &amp; c &gt; d <https://graphs.test/?x=1&amp;y=2|graph>"
    assert alerts.history()[0]["text"] == expected
    assert (await webhook.send(text="")).status_code == 400


async def test_posts_are_limited_by_channel_after_a_burst(slack, client, alerts):
    slack.faults.rate_limits = True
    for _ in range(5):
        await client.chat_postMessage(channel=alerts.id, text="x")
    with pytest.raises(SlackApiError) as caught:
        await client.chat_postMessage(channel=alerts.id, text="x")
    response = caught.value.response
    assert (response.status_code, response.headers["Retry-After"]) == (429, "1")
    await client.chat_postMessage(channel=slack.add_channel("other").id, text="x")
    slack.clock.now += 1
    await client.chat_postMessage(channel=alerts.id, text="x")
    assert [call.error for call in slack.refusals] == ["ratelimited"]


@pytest.mark.parametrize(
    ("error", "status"),
    [("ratelimited", 429), ("server_error", 503), ("nonsense", 200), ("fatal_error", 200)],
)
async def test_a_fault_strikes_the_next_calls_only(slack, client, alerts, error, status):
    slack.faults.fail("chat.*", error, times=2)
    for _ in range(2):
        with pytest.raises(SlackApiError) as caught:
            await client.chat_postMessage(channel=alerts.id, text="lost")
        response = caught.value.response
        assert (getattr(response, "status_code", None) or response.status) == status
    await client.chat_postMessage(channel=alerts.id, text="kept")
    assert [message["text"] for message in alerts.history()] == ["kept"]
    assert slack.refusals == []


async def test_a_fault_can_last_until_lifted(slack, client, alerts, refusal):
    thread = {"channel": alerts.id, "ts": slack.post_as_bot(alerts, "x")["ts"]}
    slack.faults.fail("conversations.replies", "not_allowed_token_type", times=None)
    for _ in range(3):
        assert await refusal(client.conversations_replies(**thread)) == "not_allowed_token_type"
    slack.faults.lift()
    assert texts(await client.conversations_replies(**thread)) == ["x"]


async def test_a_post_can_be_stored_and_its_answer_lost(slack, client, alerts):
    slack.faults.fail("chat.postMessage", "lost_answer")
    with pytest.raises(aiohttp.ClientError):
        await client.chat_postMessage(channel=alerts.id, text="x")
    assert len(slack.bot_posts(alerts)) == 1
