"""Who sees what when a channel changes, when a guest speaks, and when a request is forged."""

import copy
import json
import time
from datetime import UTC, datetime, timedelta

import aiohttp
from slack_sdk.signature import SignatureVerifier

from bot.episodes.joining import new_episode
from bot.reading import read_text
from bot.reports.scheduling import ask_for_digests
from bot.upkeep import end_stale_episodes
from handlers.demo.scenarios import NEW, REWORDED
from handlers.slack.ids import Action
from hotstove_sandbox import text_of
from memory.ledger.engine import database_url
from memory.ledger.ledger import open_ledger
from memory.masking import Masker
from memory.records.audience import PUBLIC
from memory.records.channel import Channel
from memory.records.incident import ActionItem, Attempt, Incident

BACKFIRE = "Restarted the invoice-pdf pods"
PASTE = "```ERROR FontLoadError: glyph cache is corrupt\nERROR render failed pool=0```"


async def remember(team, **fields):
    attempt = Attempt(number=0, action=BACKFIRE, outcome="made_worse")
    told = {"title": "Wombat", "service": "invoice-pdf", "alert": "\n".join(NEW)}
    incident = Incident(id="INC-1", attempts=[attempt], **told | fields)
    await team.put(incident)


async def teach(team, card):
    await team.open(card, "Resolve & teach")
    await team.on_call.submit({"root_cause": "A wombat"})
    await team.slack.until(lambda: "Edit lesson" in text_of(card))


def value_of(card):
    return card["blocks"][-1]["elements"][0]["value"]


def forged(card, action, value):
    """A card as a tampered client could send it back."""
    card = copy.deepcopy(card)
    card["blocks"][-1]["elements"][0] |= {"action_id": action, "value": value}
    return card


async def test_going_private_hides_the_channels_past_episodes_and_what_is_taught_of_them(team):
    channel = team.slack.add_channel("billing", members=[team.on_call])
    card = await team.card(team.fire(*NEW, channel=channel))
    id = value_of(card)
    await team.open(await team.open(card, "Resolve & teach"), "False alarm")
    await team.on_call.close_modal()
    await team.slack.until(lambda: "False alarm" in text_of(card))
    team.slack.convert(channel, private=True)
    await team.idle()
    await teach(team, card)

    colleague, public = team.slack.person("colleague"), await team.card(team.fire(*REWORDED))
    assert "No precedent" in text_of(public)
    assert "no such alert" in text_of(await team.run(f"brief {id}", person=colleague))
    click = colleague.click(forged(public, Action.TEACH, id), "Resolve & teach")
    assert "isn't yours to see" in text_of(await team.answer(click, colleague))


async def test_only_that_channels_episodes_are_made_private(tmp_path, configured_url):
    reading, now = read_text('Saw "audience":"workspace" in a log'), datetime.now(UTC)
    ours, theirs = (new_episode(Channel(id=id, private=False), "1.0", reading, now) for id in "AB")
    async with open_ledger(database_url(tmp_path, configured_url), Masker()) as ledger:
        async with ledger.write() as tx:
            await tx.episodes.put(ours)
            await tx.episodes.put(theirs)
            await tx.episodes.make_private("A")
        async with ledger.read() as tx:
            assert await tx.episodes.get(ours.id) == ours.model_copy(update={"audience": "A"})
            assert await tx.episodes.open_ids(PUBLIC) == [theirs.id]


async def test_going_public_publishes_nothing(team):
    channel = team.slack.add_channel("billing", private=True, members=[team.on_call])
    taught = await team.card(team.fire("[FIRING:1] LedgerDrift service=books", channel=channel))
    await teach(team, taught)
    await remember(team, audience=channel.id)
    live = await team.card(team.fire(*NEW, channel=channel))
    assert BACKFIRE in text_of(live)

    team.slack.convert(channel, private=False)
    await team.slack.until(lambda: "No precedent" in text_of(live))
    newcomer = team.slack.person("newcomer")
    assert "INC-1" not in text_of(live)
    assert "No incident" in text_of(await team.run("list", channel, newcomer))
    refusal = await team.answer(newcomer.click(taught, "Edit lesson"), newcomer)
    assert "isn't yours to see" in text_of(refusal)


async def test_advice_that_was_never_shown_in_private_is_not_shown_in_public(team):
    channel = team.slack.add_channel("billing", private=True, members=[team.on_call])
    await remember(team, audience=channel.id)
    await team.run("channel shadow", channel)
    alert = team.fire(*NEW, channel=channel)
    await team.idle()
    team.ahead = timedelta(days=2)
    await end_stale_episodes(team.bot)
    assert BACKFIRE in text_of(await team.run("channel log", channel))

    team.slack.convert(channel, private=False)
    await team.idle()
    await team.on_call.shortcut(alert, "Triage this")
    assert "was private" in text_of(await team.card(alert))


async def test_sharing_a_channel_withdraws_its_live_cards_until_a_keeper_opts_in(team):
    keeper = team.slack.person("keeper")
    await team.start(keepers=(keeper.id,))
    await remember(team)
    alert = team.fire(*NEW)
    card, answer = await team.card(alert), await team.run("playbook backfired")
    assert BACKFIRE in text_of(card)
    await team.run(f"digest set daily {team.now() + timedelta(hours=1):%H:%M}", person=keeper)

    team.slack.connect(team.alerts)
    await team.slack.until(lambda: "use no memory" in text_of(card))
    posts = len(team.slack.bot_posts(team.alerts))
    team.on_call.reply(alert, "restarting the invoice-pdf pods")
    team.fire(*REWORDED)
    assert "use no memory" in text_of(await team.answer(team.on_call.click(answer, "Share")))
    assert "HOTSTOVE_KEEPERS" in text_of(await team.run("channel opt in"))
    team.ahead += timedelta(hours=2)
    await ask_for_digests(team.bot)
    await team.idle()
    assert len(team.slack.bot_posts(team.alerts)) == posts
    assert "INC-1" not in str(card)

    await team.run("channel opt in", person=keeper)
    assert "Seen before" in text_of(await team.card(team.fire(NEW[0] + " env=staging", *NEW[1:])))
    async with team.bot.ledger.read() as tx:
        [(_, by, what)] = await tx.audit.latest(1)
    assert (by, "opted_in" in what) == (keeper.id, True)


async def test_a_guest_cannot_search_memory_by_any_way(team):
    await remember(team)
    guest = team.slack.person("contractor", role="guest")
    team.slack.invite(team.alerts, guest)
    known, vague = team.fire(*NEW), team.fire("[FIRING:1] ErrorsHigh")
    card = await team.card(vague)
    await team.card(known)

    guest.reply(vague, PASTE)
    guest.reply(known, "restarting the invoice-pdf pods")
    guest.reply(known, f"<@{team.slack.bot_user_id}> list")
    await team.idle()
    await team.run("list", person=guest)
    await team.answer(guest.shortcut(known, "Triage this"), guest)
    guest.open_home()
    await team.slack.until(lambda: guest.home)
    assert ["full members" in text_of(s) for s in (*guest.ephemerals, guest.home)] == [True] * 4
    assert len(team.slack.bot_replies(known)) == 1
    assert "FontLoadError" not in text_of(await team.open(card, "Why?"))

    await team.on_call.close_modal()
    team.on_call.reply(vague, PASTE)
    team.on_call.reply(known, "restarting the invoice-pdf pods")
    await team.idle()
    assert len(team.slack.bot_replies(known)) == 2
    assert "FontLoadError" in text_of(await team.open(card, "Why?"))


async def test_an_id_in_a_button_is_checked_against_who_sent_it(team):
    channel = team.slack.add_channel("billing", private=True, members=[team.on_call])
    await remember(team, audience=channel.id, action_items=[ActionItem(text="Feed it")])
    episode = value_of(await team.card(team.fire(*NEW, channel=channel)))
    card, colleague = await team.card(team.fire(*REWORDED)), team.slack.person("colleague")
    values = {
        episode: "teach why brief not_relevant undo_not_relevant unmute link relapse false_alarm",
        f"{episode} 1.0": "different",
        "INC-1": "edit_incident forget_incident publish_incident",
        "INC-1#0": "confirm_attempt outdate_attempt restore_attempt",
        "0 INC-1": "show_incident:next confirm_draft discard_draft",
        "INC-1\nINC-1": "preview_merge keep_apart",
        "0 front\nmark\nINC-1": "tick untick",
    }
    for value, actions in values.items():
        for action in actions.split():
            click = colleague.click(forged(card, action, value), "Resolve & teach")
            assert "isn't yours to see" in text_of(await team.answer(click, colleague)), action
    assert colleague.modal is None


async def test_an_http_event_needs_a_valid_and_fresh_signature(team):
    secret = team.slack.signing_secret
    challenge = json.dumps({"type": "url_verification", "challenge": "hello"})

    async def status(key=secret, age=0, body=challenge):
        at = str(int(time.time()) - age)
        headers = {"Content-Type": "application/json", "X-Slack-Request-Timestamp": at}
        if key:
            signature = SignatureVerifier(key).generate_signature(timestamp=at, body=challenge)
            headers["X-Slack-Signature"] = signature
        url = f"http://127.0.0.1:{team.service.port}/slack/events"
        async with aiohttp.request("POST", url, data=body, headers=headers) as answer:
            return answer.status

    await team.start(slack_signing_secret=secret)
    assert await status() == await status(key=None) == 404  # Socket Mode leaves no such route

    await team.start(slack_app_token=None, slack_signing_secret=secret)
    assert await status() == 200
    assert await status(key=None) == await status(key="another") == await status(age=600) == 401
    for body in (challenge.replace("hello", "howdy"), "{", "[]", b"\xff"):
        assert await status(body=body) == 401
