"""status, brief, declare, check and channel."""

from datetime import timedelta

from bot.episodes.joining import new_episode
from bot.reading import read_text
from handlers.demo.scenarios import BLOCKED, LEAKING
from hotstove_sandbox import text_of


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


async def test_status_goes_by_severity_then_age_and_says_what_is_missing(team):
    gone = team.slack.add_channel("legacy", members=[team.on_call])
    await team.run("channel", gone)
    team.slack.remove(gone)
    team.fire("[FIRING:1] OldSlow", "severity: warning")
    team.fire("[RESOLVED] NeverSeen")
    await team.idle()
    await team.run("channel on request")
    team.ahead += timedelta(minutes=20)
    team.fire("[FIRING:1] YoungLag", "severity: warning")
    team.fire("[FIRING:1] DiskGone", "severity: critical")
    await team.idle()
    said = text_of(await team.run("status"))
    assert "3 open episodes" in said
    assert in_order(said, "DiskGone", "OldSlow", "YoungLag")
    assert "No card: its channel is on request" in said
    assert "I no longer see alerts in #legacy" in said


async def test_status_pages_through_many_episodes(team):
    channel = await team.service.workspace.channel(team.alerts.id)
    reading = read_text("障" * 500)
    async with team.bot.ledger.write() as tx:
        for _ in range(60):
            await tx.episodes.put(new_episode(channel, None, reading, team.now()))
    answer = await team.run("status")
    assert "1–8 of 60" in text_of(answer)
    assert text_of(answer).count("No card yet") == 8


async def test_a_brief_says_who_tried_what_and_what_is_left(seasoned):
    alert = seasoned.fire(*BLOCKED)
    card, second = await seasoned.card(alert), seasoned.slack.person("second")
    seasoned.on_call.reply(alert, "gonna bounce the pods")
    await seasoned.idle()
    await seasoned.on_call.click(seasoned.slack.bot_replies(alert)[-1], "Different this time")
    seasoned.on_call.reply(alert, "Restarted the pods, but it didn't help.")
    second.reply(alert, "I'll flush the redis cache")
    await seasoned.idle()
    answer = await seasoned.answer(seasoned.on_call.click(card, "Brief"))
    said = text_of(answer)
    assert answer["thread_ts"] == alert["ts"]
    assert in_order(said, "lock_waiters=311", "So far", "Didn't work", "redis cache")
    assert in_order(said, "no outcome given", "I warned", "this time is different")
    assert in_order(said, "Don't do this", "Left to try", "pg_cancel_backend")


async def test_someone_who_has_not_joined_the_channel_gets_the_brief(team):
    card = await team.card(team.fire("[FIRING:1] DiskFull"))
    team.slack.faults.fail("chat.postEphemeral", "user_not_in_channel")
    assert "So far" in text_of(await team.answer(team.on_call.click(card, "Brief")))


async def test_a_bare_alert_with_several_causes_warns_before_it_lists_them(seasoned):
    card = await seasoned.card(
        seasoned.fire("[FIRING:1] KafkaConsumerLagHigh service=tracking-ingest")
    )
    assert in_order(text_of(card), "3 causes", "Don't do this", "Which cause", "*Sign:*", "Depends")


async def test_with_no_alert_or_several_it_asks_which(seasoned):
    none = text_of(await seasoned.run("check restart the pods"))
    assert "alert: " in none
    assert "Share" not in none
    await seasoned.card(seasoned.fire(*BLOCKED))
    assert "Made it worse in INC-4171" in text_of(await seasoned.run("check restart the pods"))
    await seasoned.card(seasoned.fire("[FIRING:1] PrinterJam"))
    several = await seasoned.run("check restart the pods")
    assert "Which alert" in text_of(several)
    row = next(block for block in several["blocks"] if "Hikari" in text_of({"blocks": [block]}))
    chosen = seasoned.on_call.click(several, "This one", block_id=row["block_id"])
    assert "Made it worse" in text_of(await seasoned.answer(chosen))
    assert "Nothing is on record" in text_of(await seasoned.run("check reboot it alert: printer"))
    assert "Which alert" in text_of(await seasoned.run("brief"))
    assert "Left to try" in text_of(await seasoned.run("brief hikari"))


async def test_check_takes_a_pasted_alert_and_says_when_an_action_worked(seasoned):
    leaking = "\n".join(LEAKING)
    said = text_of(await seasoned.run(f"check restart the pods alert: {leaking}"))
    assert "That worked last time" in said
    assert "I find no action" in text_of(await seasoned.run(f"check hmm alert: {leaking}"))


async def test_a_declared_episode_gets_a_card_in_the_channel(team):
    assert "Declared" in text_of(await team.run("declare Customers can't log in"))
    await team.idle()
    assert "Customers can't log in" in text_of(team.slack.bot_posts(team.alerts)[-1])


async def test_shadow_mode_shows_what_it_would_have_said(seasoned):
    await seasoned.answer(seasoned.on_call.click(await seasoned.run("channel"), "Shadow"))
    alert = seasoned.fire(*BLOCKED)
    await seasoned.idle()
    seasoned.on_call.reply(alert, "gonna bounce the pods")
    await seasoned.idle()
    assert seasoned.slack.bot_replies(alert) == []
    said = text_of(await seasoned.run("channel log"))
    assert in_order(said, "Would have said", "INC-4171", "1 objection")
    assert "I would have warned" in text_of(await seasoned.run("brief"))


async def test_mutes_are_listed_and_can_be_ended(team):
    card = await team.card(team.fire("[FIRING:1] Noisy"))
    await team.open(card, "Mute")
    await team.on_call.submit()
    await team.slack.until(lambda: "muted until" in text_of(card))
    mutes = await team.run("channel mutes")
    assert "Noisy" in text_of(mutes)
    await team.answer(team.on_call.click(mutes, "Unmute"))
    await team.slack.until(lambda: "muted until" not in text_of(card))
    assert "No alert is muted" in text_of(await team.run("channel mutes"))


async def test_only_keepers_change_a_channel(team):
    await team.start(keepers=("USOMEONE",))
    assert "HOTSTOVE_KEEPERS" in text_of(await team.run("channel shadow"))
    assert "HOTSTOVE_KEEPERS" in text_of(await team.run("channel opt in"))
    assert "can be set to" in text_of(await team.run("channel loud"))
    assert "Automatic" in (await team.run("channel"))["text"]


async def test_check_draws_on_no_precedent_that_was_marked_not_relevant(seasoned):
    card = await seasoned.card(seasoned.fire(*BLOCKED))
    await seasoned.on_call.click(card, "Not relevant")
    await seasoned.slack.until(lambda: "Marked not relevant" in text_of(card))
    assert "Nothing is on record" in text_of(await seasoned.run("check restart the pods"))
