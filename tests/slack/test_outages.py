from contextlib import suppress
from datetime import timedelta

import aiohttp
import pytest
from sqlalchemy import text

from bot.jobs import CatchUp
from handlers.demo.scenarios import BLOCKED, NEW
from handlers.service import serving
from hotstove_sandbox import text_of
from hotstove_sandbox.groq import Failure
from memory.errors import Refused, Unavailable


@pytest.mark.parametrize("fault", ["ratelimited", "server_error", "nonsense", "lost_answer"])
async def test_a_failed_post_ends_in_exactly_one_card(team, fault):
    team.slack.faults.fail("chat.postMessage", fault)
    alert = team.fire(*NEW)
    await team.idle()
    await team.hurry()
    assert len(team.slack.bot_replies(alert)) == 1


async def test_a_post_that_shows_only_after_its_timeout_is_not_repeated(team, monkeypatch):
    client = team.service.workspace.slack.client
    send, held = client.chat_postMessage, []

    async def time_out(**post):
        held.append(post)
        client.chat_postMessage = send
        raise TimeoutError

    client.chat_postMessage = time_out
    monkeypatch.setattr("handlers.slack.api.sleep", lambda _: send(**held.pop()))
    alert = team.fire(*NEW)
    await team.idle()
    await team.hurry()
    assert (held, len(team.slack.bot_replies(alert))) == ([], 1)


@pytest.mark.parametrize(
    ("error", "is_kept"), [("missing_scope", True), ("channel_not_found", False)]
)
async def test_a_channel_is_lost_only_when_slack_no_longer_finds_it(team, error, is_kept):
    channel, workspace = (await team.card(team.fire(*NEW)))["channel"], team.service.workspace
    team.slack.faults.fail("conversations.info", error)
    with suppress(Unavailable):
        await workspace.refresh(channel)
    async with workspace.bot.ledger.read() as tx:
        assert (await tx.channels.get(channel)).watching is is_kept


async def test_a_repeated_delivery_is_one_alert(team):
    team.slack.faults.duplicate_events = True
    card = await team.card(team.fire(*NEW))
    await team.idle()
    assert "fired" not in text_of(card)


async def test_an_event_that_cannot_be_stored_is_not_acknowledged(team, monkeypatch):
    write = team.bot.ledger.write

    def down():
        raise Unavailable("The ledger is unavailable.")

    monkeypatch.setattr(team.bot.ledger, "write", down)
    team.slack.delivery.ack_seconds, team.slack.delivery.retry_delays = 0.2, (0, 1, 3)
    sent = len(team.slack.delivery.envelopes)
    alert = team.fire(*NEW)
    await team.slack.until(lambda: len(team.slack.delivery.envelopes) > sent + 1)
    monkeypatch.setattr(team.bot.ledger, "write", write)
    assert "No precedent" in text_of(await team.card(alert))


async def test_a_lesson_that_cannot_be_stored_keeps_its_form(team):
    await team.open(await team.card(team.fire(*NEW)), "Resolve & teach")
    async with team.bot.ledger.database.exclusive() as connection:
        await connection.execute(text("ALTER TABLE counters RENAME TO elsewhere"))
    answer = await team.on_call.submit({"root_cause": "A bad font"})
    assert "Reference" in answer["errors"]["root_cause"]
    async with team.bot.ledger.database.exclusive() as connection:
        await connection.execute(text("ALTER TABLE elsewhere RENAME TO counters"))
    await team.on_call.submit({})
    assert (await team.bot.ledger.library()).everything()[0].root_cause == "A bad font"


@pytest.fixture
def impatient(team, monkeypatch):
    monkeypatch.setattr("handlers.slack.asker.PATIENCE_SECONDS", 0)


async def test_a_form_that_is_slow_to_build_opens_after_its_trigger_has_expired(team, impatient):
    card = await team.card(team.fire(*NEW))
    await team.idle()
    async with team.bot.ledger.write():  # the form waits for its turn
        assert "One moment" in text_of(await team.open(card, "Resolve & teach"))
        team.ahead += timedelta(seconds=5)
    assert await team.slack.until(lambda: "Root cause" in text_of(team.on_call.modal))


async def test_closing_a_form_that_was_on_its_way_is_no_failure(team, impatient):
    card = await team.card(team.fire(*NEW))
    await team.idle()
    async with team.bot.ledger.write():
        await team.open(card, "Resolve & teach")
        await team.on_call.close_modal()
    await team.slack.until(lambda: team.slack.calls_to("views.update"))
    await team.stop()  # which waits for the listener
    assert team.on_call.ephemerals == []


async def test_a_failure_takes_the_place_of_a_form_that_was_on_its_way(team, impatient):
    card = await team.card(team.fire(*NEW))
    await team.idle()
    async with team.bot.ledger.database.exclusive() as connection:
        await connection.execute(text("ALTER TABLE forms RENAME TO elsewhere"))
        await team.open(card, "Resolve & teach")
    assert await team.slack.until(lambda: "Reference" in text_of(team.on_call.modal))


async def test_after_downtime_it_catches_up_with_no_duplicate(seasoned):
    before = seasoned.fire(*BLOCKED)
    await seasoned.card(before)
    await seasoned.idle()
    await seasoned.stop()
    seasoned.slack.faults.discard_events = True
    missed = seasoned.fire(*NEW)
    seasoned.on_call.reply(before, "gonna bounce the pods")
    seasoned.slack.faults.discard_events = False
    await seasoned.start()
    await seasoned.card(missed)
    await seasoned.slack.until(lambda: len(seasoned.slack.bot_replies(before)) == 2)
    await seasoned.start()
    assert [len(seasoned.slack.bot_replies(m)) for m in (before, missed)] == [2, 1]


async def test_a_deaf_socket_is_noticed(team):
    team.slack.delivery.deafen()
    team.slack.faults.discard_events = True
    alert = team.fire(*NEW)
    team.slack.faults.discard_events = False
    team.ahead = timedelta(seconds=20)
    async with team.bot.ledger.write() as tx:
        await tx.jobs.add(CatchUp(channel=team.alerts.id))
    await team.slack.connected()
    assert "No precedent" in text_of(await team.card(alert))


async def test_a_keywords_only_card_is_redone_when_hindsight_returns(seasoned, monkeypatch):
    hindsight = seasoned.bot.memory.hindsight
    with monkeypatch.context() as down:
        down.setattr(hindsight, "_locate", lambda: None)
        card = await seasoned.card(seasoned.fire(*BLOCKED))
        assert "keywords only" in text_of(card)
        assert "INC-4171" in text_of(card)
    await seasoned.slack.until(lambda: "keywords only" not in text_of(card))


async def test_the_diagnosis_edits_the_card(seasoned, groq):
    await seasoned.start(groq_api_key=groq.key, groq_base_url=groq.url)
    alert = seasoned.fire(*BLOCKED)
    card = await seasoned.card(alert)
    await seasoned.slack.until(lambda: "A lock is held" in text_of(card))
    assert "Made it worse in INC-4171" in text_of(card)
    assert len(seasoned.slack.bot_replies(alert)) == 1


async def test_the_card_stands_when_groq_fails(seasoned, groq):
    groq.default = Failure(503)
    await seasoned.start(groq_api_key=groq.key, groq_base_url=groq.url)
    card = await seasoned.card(seasoned.fire(*BLOCKED))
    await seasoned.idle()
    assert groq.requests
    assert "Made it worse in INC-4171" in text_of(card)


async def test_http_events_need_a_signature(team):
    await team.start(slack_app_token=None, slack_signing_secret=team.slack.signing_secret)
    url = f"http://127.0.0.1:{team.service.port}"
    team.slack.delivery.request_url = f"{url}/slack/events"
    assert "No precedent" in text_of(await team.card(team.fire(*NEW)))
    async with aiohttp.ClientSession() as http:
        assert (await http.post(f"{url}/slack/events", json={"type": "x"})).status == 401
        assert (await http.get(f"{url}/readyz")).status == 200


@pytest.mark.parametrize("name", ["slack_bot_token", "slack_app_token"])
@pytest.mark.parametrize("value", [None, "wrong"])
async def test_a_missing_or_wrong_token_names_the_fix(team, name, value):
    with pytest.raises(Refused, match=name.upper()):
        async with serving(team.settings(**{name: value})):
            pass
