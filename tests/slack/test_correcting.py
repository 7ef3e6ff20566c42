"""Prefill, teaching with no alert, and correcting, through the real app."""

from datetime import timedelta

from handlers.demo.scenarios import BLOCKED, NEW, REWORDED
from hotstove_sandbox import text_of
from memory.records.incident import Attempt, Incident

BOUNCE = "kubectl -n prod rollout restart deploy/order-api --context eu"
NO_ALERT = {"title": "Exports were empty", "symptoms": "CSV has no rows", "root_cause": "A filter"}


async def opened(team, words, channel=None, person=None):
    person = person or team.on_call
    if person.modal:
        await person.close_modal()
    await person.command(channel or team.alerts, f"/hotstove {words}")
    return await team.slack.until(lambda: person.modal)


async def put(team, id, **fields):
    fields = {"title": "Cart is down", "service": "cart", "started_at": team.now()} | fields
    await team.put(Incident(id=id, **fields))


async def test_the_form_opens_with_what_the_thread_says_in_the_cards_words(team):
    restart = Attempt(number=0, action="Rolling restart of order-api pods", outcome="made_worse")
    await put(team, "PM-1", service="order-api", alert="\n".join(BLOCKED), attempts=(restart,))
    alert = team.fire(*BLOCKED)
    card = await team.card(alert)
    for line in (
        "gonna bounce the pods, sorted it last time",
        f"```{BOUNCE}```",
        "ugh that made it worse",
        "root cause was an ALTER on orders",
    ):
        team.on_call.reply(alert, line)
    await team.idle()
    assert team.on_call.id in str(await team.open(card, "Resolve & teach"))
    await team.on_call.submit({"grade": "right"})
    taught = await team.incident()
    [attempt] = taught.attempts
    assert (attempt.action, attempt.why) == (restart.action, "")
    assert (attempt.outcome, attempt.command) == ("made_worse", BOUNCE)
    assert (attempt.tried_by, taught.root_cause) == (team.on_call.id, "An ALTER on orders")


async def test_an_incident_with_no_alert_is_taught_to_the_channels_audience(team):
    assert "Everyone in this workspace" in text_of(await opened(team, "teach"))
    await team.on_call.submit(NO_ALERT)
    assert "taught it" in text_of(team.on_call.modal)
    assert (await team.incident()).audience == "workspace"


async def test_a_lesson_from_where_the_bot_is_not_is_its_authors_until_published(team):
    other = team.slack.person("other")
    elsewhere = team.slack.add_channel("random", members=[team.on_call, other], bot=False)
    assert "Only you" in text_of(await opened(team, "teach", elsewhere))
    await team.on_call.submit(NO_ALERT)
    assert "HS-1" not in text_of(await team.run("list", elsewhere, other))
    assert "No incident" in text_of(await team.run("show HS-1", elsewhere, other))
    assert "HS-1" in text_of(await team.run("list"))
    await team.open(await opened(team, "show hs-1"), "Publish…")
    await team.on_call.submit({})
    assert "HS-1" in text_of(await team.run("list", elsewhere, other))


async def test_the_list_is_paged_and_search_finds_by_word_and_by_meaning(seasoned):
    page = await seasoned.run("list")
    assert "1–10 of" in text_of(page)
    await seasoned.on_call.click(page, "Next")
    await seasoned.slack.until(lambda: "11–20 of" in text_of(seasoned.on_call.ephemerals[-1]))
    assert "INC-4109" not in text_of(await seasoned.run("list order-api"))
    assert "INC-4102" in text_of(await seasoned.run("search VoucherDao"))
    assert "INC-4109" in text_of(await seasoned.run("search kafka consumers falling behind"))


async def test_a_private_incident_is_out_of_reach_from_other_channels(team):
    secret = team.slack.add_channel("security", private=True, members=[team.on_call])
    await put(team, "SEC-1", audience=secret.id)
    for words in ("list", "search cart", "show SEC-1", "edit SEC-1", "forget SEC-1"):
        assert "Cart is down" not in text_of(await team.run(words))
    assert "Cart is down" in text_of(await opened(team, "show SEC-1", secret))


async def test_an_attempt_is_confirmed_outdated_and_used_again(team):
    quoted = Attempt(number=4, action="Restart", outcome="worked", quote="We restarted it.")
    await put(team, "PM-1", attempts=(quoted,))
    view = await opened(team, "show PM-1")
    assert "Read from the postmortem" in text_of(view)
    view = await team.open(await team.open(view, "Confirm"), "Mark outdated")
    [attempt] = (await team.incident("PM-1")).attempts
    assert (attempt.recorded_by, attempt.outdated) == (team.on_call.id, True)
    assert "changed attempts" in text_of(await team.open(view, "Use again"))
    assert not (await team.incident("PM-1")).attempts[0].outdated


async def test_an_edit_is_signed(team):
    await put(team, "PM-1", root_cause="A typo")
    await opened(team, "edit PM-1")
    await team.on_call.submit({"root_cause": "A bad flag"})
    incident = await team.incident("PM-1")
    assert (incident.root_cause, incident.edits[0].by) == ("A bad flag", team.on_call.id)


async def test_forgetting_leaves_the_text_nowhere(team):
    alert = team.fire(*NEW)
    card = await team.card(alert)
    team.on_call.reply(alert, "restarted the zebrafish pods, no change")
    await team.idle()
    await team.open(card, "Resolve & teach")
    lesson = {"action:1": "Rebuilt the zebrafish cache", "outcome:1": "worked"}
    await team.on_call.submit(lesson | {"root_cause": "A zebrafish glyph"})
    await team.idle()
    again = team.fire(*REWORDED)
    citing = await team.card(again)
    assert "zebrafish" in text_of(citing)
    team.on_call.reply(again, "gonna restart the pods")
    await team.open(citing, "Resolve & teach")
    await team.idle()

    assert "can't be undone" in text_of(await opened(team, "forget HS-1"))
    assert await team.incident()
    await team.on_call.submit({})
    await team.hurry()
    assert "No precedent" in text_of(citing)
    assert "forgotten" in text_of(card)
    assert not [file for file in team.folder.glob("ledger*") if b"zebrafish" in file.read_bytes()]
    assert await team.bot.memory.hindsight.count("workspace") == 0
    async with team.bot.ledger.read() as tx:
        assert (await tx.audit.latest(1))[0][1:] == (team.on_call.id, "forgot HS-1")
    assert "HS-1 was forgotten" in text_of(await team.run("show HS-1"))


async def test_only_a_keeper_forgets_another_persons_lesson(team):
    keeper, other = team.slack.person("keeper"), team.slack.person("other")
    await team.start(keepers=(keeper.id,))
    for person in (keeper, other):
        team.slack.invite(team.alerts, person)
    await opened(team, "teach")
    await team.on_call.submit(NO_ALERT)
    await opened(team, "edit HS-1", person=other)
    await other.submit({"lesson": "Editing it doesn't make it mine"})
    await other.close_modal()
    assert "HOTSTOVE_KEEPERS" in text_of(await team.run("forget HS-1", person=other))
    for person in (team.on_call, keeper):
        assert "can't be undone" in text_of(await opened(team, "forget HS-1", person=person))


async def test_a_duplicate_is_offered_and_merged(team):
    await put(team, "A-1", root_cause="A lock")
    await put(team, "B-1", root_cause="A migration", started_at=team.now() - timedelta(minutes=9))
    assert "Recorded twice?" in text_of(await opened(team, "show B-1"))
    await team.on_call.close_modal()
    await team.open(await team.run("duplicates"), "Compare")
    await team.on_call.submit({})
    assert (await team.incident("A-1")).root_cause == "A lock\nA migration"
    assert "B-1 was merged into A-1" in text_of(await team.run("show B-1"))


async def test_two_that_were_kept_apart_are_not_offered_again(team):
    await put(team, "A-1")
    await put(team, "B-1")
    await team.open(await opened(team, "merge A-1 B-1"), "No, keep both")
    assert "No outage" in text_of(await team.run("duplicates"))
