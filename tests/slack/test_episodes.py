import json
import random
from datetime import timedelta
from pathlib import Path

import pytest

from bot import channels, upkeep
from handlers.demo.scenarios import BLOCKED, NEW
from hotstove_sandbox import text_of
from memory.records.channel import Mode
from memory.records.episode import Ending

LAG = "[FIRING:1] QueueLag service=mailer env=production severity=warning"
LAG_OVER = LAG.replace("FIRING:1", "RESOLVED")


def cards(team, channel=None):
    threads = map(team.slack.bot_replies, (channel or team.alerts).history())
    return [reply for replies in threads for reply in replies if "Why?" in text_of(reply)]


async def episodes(team):
    async with team.bot.ledger.read() as tx:
        start, end = team.now() - timedelta(days=99), team.now() + timedelta(days=1)
        return await tx.episodes.opened(start, end, ("workspace",))


async def test_a_channel_is_greeted_once(team):
    channel = team.slack.add_channel("payments", bot=False)
    for _ in range(2):
        team.slack.invite(channel)
        await team.idle()
        team.slack.remove(channel)
        await team.idle()
    [greeting] = team.slack.bot_posts(channel)
    assert "When an alert lands here" in text_of(greeting)


async def test_a_repeat_gets_one_line_at_most_once_in_half_an_hour(seasoned):
    card = await seasoned.card(seasoned.fire(*BLOCKED))
    await seasoned.idle()
    second, third = seasoned.fire(*BLOCKED), seasoned.fire(*BLOCKED)
    assert "Don't repeat: Rolling restart" in text_of(await seasoned.card(second))
    await seasoned.slack.until(lambda: "fired 3 times" in text_of(card))
    assert seasoned.slack.bot_replies(third) == []
    seasoned.ahead = timedelta(minutes=31)
    assert "Same problem" in text_of(await seasoned.card(seasoned.fire(*BLOCKED)))


async def test_a_rise_in_severity_breaks_a_mute(team):
    card = await team.card(team.fire(LAG))
    await team.open(card, "Mute")
    await team.on_call.submit({"hours": "8"})
    repeat = team.fire(LAG)
    assert "Now *critical*" in text_of(
        await team.card(team.fire(LAG.replace("warning", "critical")))
    )
    assert team.slack.bot_replies(repeat) == []
    await team.idle()
    assert "muted" not in text_of(card)


async def test_a_mute_that_has_run_out_leaves_the_card(team):
    card = await team.card(team.fire(LAG))
    await team.open(card, "Mute")
    await team.on_call.submit({"hours": "8"})
    await team.slack.until(lambda: "muted until" in text_of(card))
    team.ahead = timedelta(hours=9)
    await upkeep.sweep(team.bot, keep=timedelta(days=30))
    assert await team.slack.until(lambda: "muted" not in text_of(card))


async def test_a_mute_outlasts_its_episode_and_then_ends(team):
    await team.open(await team.card(team.fire(LAG)), "Mute")
    await team.on_call.submit({"hours": "8"})
    team.fire(LAG_OVER)
    await team.idle()
    team.ahead = timedelta(hours=2)
    team.fire(LAG)
    await team.idle()
    assert len(cards(team)) == 1
    team.ahead = timedelta(hours=9)
    assert "Why?" in text_of(await team.card(team.fire(LAG)))


async def test_another_service_or_environment_is_another_episode(team):
    for title in (LAG, LAG.replace("mailer", "indexer"), LAG.replace("production", "staging")):
        assert "Why?" in text_of(await team.card(team.fire(title)))


async def test_a_flap_joins_its_episode(team):
    card = await team.card(team.fire(LAG))
    team.fire(LAG_OVER)
    await team.slack.until(lambda: "Recovered" in text_of(card))
    team.fire(LAG)
    await team.slack.until(lambda: "came back once" in text_of(card))
    assert "Recovered" not in text_of(card)
    assert len(cards(team)) == 1


async def test_a_recovery_by_edit_nudges_once_where_people_worked(team):
    alert, ignored = team.fire(LAG), team.fire(*NEW)
    await team.card(alert), await team.card(ignored)
    team.on_call.reply(alert, "looking")
    team.slack.edit(alert, attachments=[{"color": "2eb886", "title": LAG_OVER}])
    team.fire(LAG), team.fire(LAG_OVER), team.fire(NEW[0].replace("FIRING:1", "RESOLVED"))
    await team.idle()
    assert ["It recovered" in text_of(m) for m in team.slack.bot_replies(alert)] == [False, True]
    assert len(team.slack.bot_replies(ignored)) == 1


async def test_an_acknowledgement_in_the_thread_updates_the_card(team):
    alert = team.fire(LAG)
    card = await team.card(alert)
    team.slack.post_as_bot(team.alerts, "Acknowledged by on-call", thread_ts=alert["ts"])
    await team.slack.until(lambda: "Acknowledged" in text_of(card))
    assert len(team.slack.bot_replies(alert)) == 1


async def test_an_alert_that_never_recovers_expires(team):
    card = await team.card(team.fire(LAG))
    await team.idle()
    team.ahead = timedelta(days=2)
    await upkeep.end_stale_episodes(team.bot)
    await team.slack.until(lambda: "Expired" in text_of(card))
    assert [episode.ending for episode in await episodes(team)] == [Ending.EXPIRED]


async def test_chatter_heartbeats_and_stray_recoveries_get_no_answer(team):
    messages = [
        team.on_call.post(team.alerts, "is QueueLag still firing? critical stuff"),
        team.fire("[FIRING:1] Watchdog (none)"),
        team.fire(LAG_OVER),
    ]
    await team.idle()
    assert [team.slack.bot_replies(message) for message in messages] == [[], [], []]


async def test_every_sample_message_is_taken_without_a_failed_job(team):
    folder = Path(__file__).parents[1] / "reading"
    events = [json.loads(path.read_text())["event"] for path in folder.glob("*/*.json")]
    for event in sorted(events, key=lambda event: event["ts"]):
        if event.get("bot_id") and not event.get("thread_ts"):
            team.slack.post(
                team.alerts, {k: v for k, v in event.items() if k not in ("ts", "channel")}
            )
    await team.idle()
    assert len(cards(team)) >= 5


async def test_a_deleted_alert_harms_nothing(team):
    alert = team.fire(LAG)
    await team.card(alert)
    team.slack.delete(alert)
    team.fire(LAG_OVER)
    assert "Why?" in text_of(await team.card(team.fire(*NEW)))


async def test_a_card_mentions_a_deploy_shortly_before(team):
    team.slack.post_as_bot(team.alerts, "Deployed mailer v2.4.1 to production", name="Deploys")
    await team.idle()
    team.ahead = timedelta(minutes=12)
    assert "mailer was deployed 12 min before" in text_of(await team.card(team.fire(LAG)))


async def test_on_request_a_channel_waits_for_a_shortcut_or_a_mention(team):
    await channels.set_mode(team.bot, team.alerts.id, Mode.ON_REQUEST, "U1")
    first, second = team.fire(LAG), team.fire(*NEW)
    await team.idle()
    assert cards(team) == []
    await team.on_call.shortcut(first, "Triage this")
    team.on_call.reply(second, f"<@{team.slack.bot_user_id}>")
    assert all("Why?" in text_of(card) for card in [await team.card(m) for m in (first, second)])


async def test_a_persons_message_can_be_triaged(seasoned):
    message = seasoned.on_call.post(seasoned.alerts, "\n".join(BLOCKED))
    await seasoned.on_call.shortcut(message, "Triage this")
    assert "INC-4171" in text_of(await seasoned.card(message))


async def test_shadow_records_what_it_would_have_said(seasoned):
    await channels.set_mode(seasoned.bot, seasoned.alerts.id, Mode.SHADOW, "U1")
    seasoned.fire(*BLOCKED)
    await seasoned.idle()
    [episode] = await episodes(seasoned)
    assert episode.advice.precedents[0].id == "INC-4171"
    assert cards(seasoned) == []


async def test_a_shared_channel_gets_nothing_until_someone_opts_in(seasoned):
    shared = seasoned.slack.add_channel(
        "vendor", shared=True, bot=False, members=[seasoned.on_call]
    )
    seasoned.slack.invite(shared)
    seasoned.fire(*BLOCKED, channel=shared)
    await seasoned.idle()
    assert cards(seasoned, shared) == []
    [greeting] = seasoned.slack.bot_posts(shared)
    await seasoned.on_call.click(greeting, "Opt in")
    await seasoned.slack.until(lambda: "Opted in" in text_of(greeting))
    assert "INC-4171" in text_of(await seasoned.card(seasoned.fire(*BLOCKED, channel=shared)))


async def test_removal_cancels_the_jobs_of_a_channel(team):
    team.slack.faults.fail("chat.postMessage", "ratelimited", times=None, retry_after=600)
    team.fire(LAG)
    await team.idle()
    team.slack.remove(team.alerts)
    await team.idle()
    async with team.bot.ledger.read() as tx:
        assert await tx.jobs.stuck() == []
    assert [episode.ending for episode in await episodes(team)] == [Ending.UNWATCHED]


async def test_a_queued_card_for_a_recovered_alert_is_dropped(team):
    team.slack.faults.fail("chat.postMessage", "ratelimited", retry_after=600)
    alert = team.fire(LAG)
    await team.idle()
    team.fire(LAG_OVER)
    await team.idle()
    await team.hurry()
    assert team.slack.bot_replies(alert) == []


async def test_a_thousand_events_about_twenty_problems_give_twenty_cards(team, groq):
    await team.start(groq_api_key=groq.key, groq_base_url=groq.url, tokens_per_minute=10**6)
    team.slack.faults.discard_events = True
    for number in range(1000):
        team.fire(LAG.replace("mailer", f"worker-{chr(97 + number % 20)}"), f"lag={number}")
    team.slack.faults.discard_events = False
    events = [m | {"channel_type": "channel"} for m in team.alerts.history() if "attachments" in m]
    events += events[::5]
    random.Random(7).shuffle(events)
    for event in events:
        team.slack.delivery.emit(event | {"event_ts": event["ts"]})
    await team.idle(seconds=300)
    assert len(cards(team)) == 20
    assert sum(episode.count for episode in await episodes(team)) == 1000
    assert 0 < len(groq.requests) <= 20


@pytest.mark.paced
async def test_in_a_storm_only_severe_alerts_and_known_backfires_get_cards(seasoned):
    await seasoned.stop()
    for number in range(80):
        seasoned.fire(
            LAG.replace("QueueLag", f"Check{chr(65 + number // 9)}{chr(97 + number % 9)}")
        )
    severe = seasoned.fire(LAG.replace("warning", "critical"))
    known = seasoned.fire(*BLOCKED)
    await seasoned.start()
    await seasoned.card(severe), await seasoned.card(known)
    posts = await seasoned.slack.until(
        lambda: [
            m for m in seasoned.slack.bot_posts(seasoned.alerts) if "82 problems" in text_of(m)
        ]
    )
    assert len(posts) == 1
    assert len(cards(seasoned)) < 30
    assert [call for call in seasoned.slack.refusals if call.error == "ratelimited"] == []


async def test_last_weeks_episode_does_not_take_todays_recovery(team):
    await team.card(team.fire(f"{LAG} instance=web-1"))
    team.fire(f"{LAG_OVER} instance=web-1")
    await team.idle()
    team.ahead = timedelta(days=7)
    await upkeep.end_stale_episodes(team.bot)
    card = await team.card(team.fire(LAG))
    team.fire(f"{LAG_OVER} instance=web-1")
    await team.slack.until(lambda: "Recovered" in text_of(card))
    assert [episode.ending for episode in await episodes(team)] == [Ending.RECOVERED, None]


async def test_an_episode_recovers_with_its_last_host(team):
    card = await team.card(team.fire(f"{LAG} instance=web-1"))
    team.fire(f"{LAG} instance=web-2"), team.fire(f"{LAG_OVER} instance=web-1")
    await team.idle()
    assert [episode.state for episode in await episodes(team)] == ["firing"]
    team.fire(f"{LAG_OVER} instance=web-2")
    await team.slack.until(lambda: "Recovered" in text_of(card))


async def test_hosts_that_recover_by_edit_are_told_apart(team):
    alerts = {host: team.fire(f"{LAG} instance={host}") for host in ("web-1", "web-2")}
    for host, state in (("web-1", "firing"), ("web-2", "resolved")):
        team.slack.edit(alerts[host], attachments=[{"title": f"{LAG_OVER} instance={host}"}])
        await team.idle()
        assert [episode.state for episode in await episodes(team)] == [state]


async def test_an_expired_episode_that_is_taught_late_has_no_time_to_resolve(team):
    card = await team.card(team.fire(LAG))
    team.ahead = timedelta(days=3)
    await upkeep.end_stale_episodes(team.bot)
    await team.open(card, "Resolve & teach")
    await team.on_call.submit({"root_cause": "A stuck consumer"})
    [incident] = (await team.bot.ledger.library()).everything()
    assert incident.duration is None


async def test_an_alert_first_seen_as_acknowledged_gets_its_card(team):
    alert = team.fire(LAG.replace("[FIRING:1]", "[ACKNOWLEDGED]"))
    assert "Acknowledged" in text_of(await team.card(alert))


async def test_a_late_acknowledgement_does_not_undo_a_recovery(team):
    alert = team.fire(LAG)
    await team.card(alert)
    team.fire(LAG_OVER)
    team.slack.post_as_bot(team.alerts, "Acknowledged by on-call", thread_ts=alert["ts"])
    await team.idle()
    assert [episode.state for episode in await episodes(team)] == ["resolved"]


async def test_a_rise_in_severity_by_edit_is_told_in_the_thread(team):
    alert = team.fire(LAG)
    await team.card(alert), await team.idle()
    team.slack.edit(alert, attachments=[{"title": LAG.replace("warning", "critical")}])
    [rise] = await team.slack.until(lambda: team.slack.bot_replies(alert)[1:])
    assert "Now *critical*" in text_of(rise)


async def test_an_edit_after_teaching_opens_no_second_card(team):
    alert = team.fire(LAG)
    await team.open(await team.card(alert), "Resolve & teach")
    await team.on_call.submit({"root_cause": "A stuck consumer"})
    team.slack.edit(alert, attachments=[{"color": "a30200", "title": LAG, "text": "lag=9"}])
    await team.idle()
    assert len(team.slack.bot_replies(alert)) == 1


async def test_an_episode_lives_while_people_work_on_it(team):
    alert = team.fire(LAG)
    await team.card(alert)
    team.ahead = timedelta(hours=20)
    team.on_call.reply(alert, "still digging")
    await team.idle()
    team.ahead = timedelta(hours=30)
    await upkeep.end_stale_episodes(team.bot)
    assert [episode.ending for episode in await episodes(team)] == [None]
