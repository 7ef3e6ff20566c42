import asyncio

from bot.episodes import advising
from handlers.demo.scenarios import BLOCKED, LEAKING
from hotstove_sandbox import text_of

BOUNCE = "gonna bounce the pods"


async def worked_on(team, lines=BLOCKED):
    alert = team.fire(*lines)
    return alert, await team.card(alert)


def warnings(messages):
    return [message for message in messages if "Before you do" in text_of(message)]


async def test_a_known_backfire_is_answered_once_and_can_be_dismissed(seasoned):
    alert, _ = await worked_on(seasoned)
    seasoned.on_call.reply(alert, BOUNCE)
    seasoned.on_call.reply(alert, "kubectl -n prod rollout restart deploy/order-api")
    await seasoned.idle()
    [warning] = warnings(seasoned.slack.bot_replies(alert))
    assert "Made it worse in INC-4171" in text_of(warning)
    assert "cancelled the ALTER" in text_of(warning)
    assert "<@" not in str(warning["blocks"])
    await seasoned.on_call.click(warning, "Different this time")
    await seasoned.slack.until(lambda: "this time is different" in text_of(warning))


async def test_an_action_that_is_right_today_is_left_alone(seasoned):
    alert, _ = await worked_on(seasoned, LEAKING)
    seasoned.on_call.reply(alert, BOUNCE)
    await seasoned.idle()
    assert warnings(seasoned.slack.bot_replies(alert)) == []


async def test_an_edit_counts(seasoned):
    alert, _ = await worked_on(seasoned)
    reply = seasoned.on_call.reply(alert, "looking")
    await seasoned.idle()
    seasoned.on_call.edit(reply, BOUNCE)
    await seasoned.idle()
    assert len(warnings(seasoned.slack.bot_replies(alert))) == 1


async def test_the_llm_settles_a_doubtful_proposal_and_its_edit(seasoned, groq):
    await seasoned.start(groq_api_key=groq.key, groq_base_url=groq.url)
    alert, _ = await worked_on(seasoned)
    groq.default = {"same_action": False}
    proposal = seasoned.on_call.reply(alert, "restarting gondola")
    await seasoned.idle()
    assert len(seasoned.slack.bot_replies(alert)) == 1
    groq.default = {"same_action": True}
    seasoned.on_call.edit(proposal, "restarting gondola now")
    await seasoned.idle()
    assert "INC-4171" in text_of(seasoned.slack.bot_replies(alert)[1])


async def test_what_was_tried_is_in_the_teach_form(seasoned):
    alert, card = await worked_on(seasoned)
    seasoned.on_call.reply(alert, "`kubectl -n prod scale deploy/order-api --replicas=4`")
    await seasoned.idle()
    assert "--replicas=4" in text_of(await seasoned.open(card, "Resolve & teach"))


async def test_pasted_logs_redo_the_card_and_become_symptoms(seasoned):
    alert, card = await worked_on(seasoned, ("[FIRING:1] SlowCheckout service=storefront",))
    assert "pg_cancel_backend" not in text_of(card)
    seasoned.on_call.reply(alert, "maybe it's the network again?")
    seasoned.on_call.reply(alert, "```" + "\n".join(BLOCKED[1:]) + "```")
    await seasoned.slack.until(lambda: "pg_cancel_backend" in text_of(card))
    assert "new evidence in the thread" in text_of(card)
    await seasoned.open(card, "Resolve & teach")
    await seasoned.on_call.submit({"root_cause": "A migration", "grade": "right"})
    incident = (await seasoned.bot.ledger.library()).everything()[-2]
    assert "lock_waiters=311" in incident.symptoms
    assert "network" not in incident.symptoms


async def test_logs_pasted_during_the_first_triage_redo_the_card(seasoned, monkeypatch):
    recall_for, begun, pasted = advising.recall_for, asyncio.Event(), asyncio.Event()

    async def slow_recall(*arguments):
        begun.set()
        await pasted.wait()
        return await recall_for(*arguments)

    monkeypatch.setattr(advising, "recall_for", slow_recall)
    alert = seasoned.fire("[FIRING:1] SlowCheckout service=storefront")
    await begun.wait()
    seasoned.bot.ledger.on_jobs.append(lambda kinds: "Triage" in kinds and pasted.set())
    seasoned.on_call.reply(alert, "```" + "\n".join(BLOCKED[1:]) + "```")
    card = await seasoned.card(alert)
    await seasoned.slack.until(lambda: "pg_cancel_backend" in text_of(card))
    assert "new evidence in the thread" in text_of(card)


async def test_a_linked_channel_counts_as_the_thread(seasoned):
    room = seasoned.slack.add_channel("inc-orders", members=[seasoned.on_call])
    seasoned.on_call.post(room, "hello")
    _, card = await worked_on(seasoned)
    await seasoned.open(card, "Link channel")
    await seasoned.on_call.submit({"channel": room.id})
    seasoned.on_call.post(room, BOUNCE)
    await seasoned.idle()
    assert len(warnings(seasoned.slack.bot_posts(room))) == 1


async def test_what_a_private_incident_channel_says_never_reaches_the_public_card(seasoned):
    room = seasoned.slack.add_channel("inc-secret", private=True, members=[seasoned.on_call])
    alert, card = await worked_on(seasoned)
    seasoned.on_call.share(alert, room)
    await seasoned.idle()
    seasoned.on_call.post(room, f"{BOUNCE} for the zebra account")
    seasoned.on_call.post(room, "```ERROR tenant=zebra deadlock detected```")
    seasoned.fire(BLOCKED[0].replace("FIRING:12", "RESOLVED"))
    await seasoned.idle()
    posts = seasoned.slack.bot_posts(room)
    assert len(warnings(posts)) == 1
    assert any("Recovered" in text_of(post) for post in posts)
    for button in ("Why?", "Resolve & teach"):
        assert "zebra" not in text_of(await seasoned.open(card, button))
        await seasoned.on_call.close_modal()


async def test_each_bad_action_in_a_message_is_answered(seasoned):
    alert, _ = await worked_on(seasoned)
    seasoned.on_call.reply(alert, "I'll restart the pods and raise maximumPoolSize to 80")
    await seasoned.idle()
    assert len(warnings(seasoned.slack.bot_replies(alert))) == 2


async def test_a_proposal_is_judged_by_the_evidence_that_comes_with_it(seasoned):
    alert, _ = await worked_on(seasoned, ("[FIRING:1] SlowCheckout service=order-api",))
    seasoned.on_call.reply(alert, "```" + "\n".join(BLOCKED[1:]) + f"```\n{BOUNCE}")
    await seasoned.idle()
    assert len(warnings(seasoned.slack.bot_replies(alert))) == 1


async def test_an_unlinked_channel_is_left_alone(seasoned):
    room = seasoned.slack.add_channel("general", members=[seasoned.on_call])
    alert, _ = await worked_on(seasoned)
    seasoned.on_call.share(alert, room)
    await seasoned.idle()
    [introduction] = [m for m in seasoned.slack.bot_posts(room) if "Following" in text_of(m)]
    await seasoned.on_call.click(introduction, "Unlink")
    await seasoned.slack.until(lambda: "no longer" in text_of(introduction))
    seasoned.on_call.post(room, BOUNCE)
    await seasoned.idle()
    assert warnings(seasoned.slack.bot_posts(room)) == []


async def test_teaching_in_a_private_incident_channel_closes_the_public_card(seasoned):
    room = seasoned.slack.add_channel("inc-secret", private=True, members=[seasoned.on_call])
    alert, card = await worked_on(seasoned)
    seasoned.on_call.share(alert, room)
    await seasoned.idle()
    [twin] = [post for post in seasoned.slack.bot_posts(room) if "Why?" in text_of(post)]
    await seasoned.open(twin, "Resolve & teach")
    await seasoned.on_call.submit({"root_cause": "The zebra migration", "grade": "right"})
    await seasoned.slack.until(lambda: "Closed" in text_of(card))
    assert "zebra" not in text_of(card)
