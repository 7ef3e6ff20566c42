"""stats, playbook, ask without a model, and Home."""

from datetime import timedelta

from bot.episodes.joining import new_episode
from handlers.demo.scenarios import BLOCKED, NEW
from hotstove_sandbox import text_of
from memory.records.audience import PUBLIC
from memory.records.episode import Ending
from memory.records.incident import ActionItem, Attempt, Incident
from memory.records.reading import Kind, Reading
from memory.records.record import Rule, Verdict

MINUTE = timedelta(minutes=1)
LOUD = "<!channel> *障害* & " * 40


async def home(team, button=None, person=None):
    """Open Home, or press one of its buttons, and wait for what it shows then."""
    person = person or team.on_call
    before = person.home and person.home["hash"]
    if button:
        await person.click(person.home, button)
    else:
        person.open_home()
    await team.slack.until(lambda: person.home and person.home["hash"] != before)
    return text_of(person.home)


async def redrawn(team, message, button):
    before = text_of(message)
    await team.on_call.click(message, button)
    await team.slack.until(lambda: text_of(message) != before)
    return text_of(message)


async def test_the_scorecard_follows_what_is_clicked(seasoned):
    alert = seasoned.fire(*BLOCKED)
    card = await seasoned.card(alert)
    seasoned.on_call.reply(alert, "gonna bounce the pods")
    await seasoned.idle()
    assert "1 given, none graded yet" in text_of(await seasoned.run("stats"))
    await seasoned.open(card, "Resolve & teach")
    await seasoned.on_call.submit({"outcome:0": "failed", "grade": "right"})
    stats = text_of(await seasoned.run("stats 30 days"))
    assert "right 1 of 1 graded (100%)" in stats
    assert "objected to 1 of 1 proposed action" in stats
    assert "██████████ 1/1" in stats
    assert "No advice yet" in text_of(await seasoned.run("stats for cart-svc"))
    assert "for example" in text_of(await seasoned.run("stats soon"))


async def test_each_playbook_is_read_from_the_ledger(seasoned):
    menu = await seasoned.run("playbook")
    rules = await seasoned.answer(seasoned.on_call.click(menu, "On-call rules (1)"))
    assert "Never fail over pg-orders" in text_of(rules)
    recurring = await seasoned.run("playbook recurring failures")
    assert "*HikariPoolExhausted* · order-api · 3 times" in text_of(recurring)
    backfired = text_of(await seasoned.run("playbook backfired for order-api"))
    assert backfired.index("Made it worse") < backfired.index("Didn't work")


async def test_an_action_item_is_ticked_off_and_that_can_be_undone(team):
    items = [ActionItem(text="Add a lock timeout"), ActionItem(text="Page on waiters")]
    await team.put(Incident(id="INC 1", title="Locked", action_items=items))
    playbook = await team.run("playbook action items")
    assert (await redrawn(team, playbook, "Done")).count("Add a lock timeout") == 1
    [incident] = (await team.bot.ledger.library()).all(Incident, PUBLIC)
    assert [item.done for item in incident.action_items] == [True, False]
    assert incident.edits[0].by == team.on_call.id
    assert "Open again" in await redrawn(team, playbook, "Undo")

    await home(team)
    await home(team, "Open action items (2)")
    assert "Ticked off: Add a lock timeout" in await home(team, "Done")
    assert "Open action items (1)" in await home(team, "← Home")


async def test_without_a_model_a_question_gets_the_closest_records(seasoned):
    answer = text_of(await seasoned.run("ask when did an expired certificate take us down?"))
    assert "No model answered" in answer
    assert "INC-4166" in answer.partition("The closest records")[2]
    restarts = text_of(await seasoned.run("ask what happens when we restart order-api?"))
    assert "Made it worse: Rolling restart" in restarts and "Worked: Rolling restart" in restarts
    assert "at most 1,000" in text_of(await seasoned.run("ask " + "why " * 300))


async def test_an_empty_memory_shows_the_three_steps(team):
    shown = await home(team)
    assert all(step in shown for step in ("Invite me", "Bring your history", "Teach me one"))
    assert "Playbooks" not in shown


async def test_home_shows_what_is_open_what_to_teach_and_what_was_lost(seasoned):
    team = seasoned
    old = team.slack.add_channel("old-alerts", members=[team.on_call])
    await team.card(team.fire(*NEW, channel=old))
    team.slack.remove(old)
    await team.card(team.fire(*BLOCKED))
    await team.idle()
    shown = await home(team)
    opened, _, rest = shown.partition("Waiting to be taught")
    assert "I no longer see alerts in #old-alerts" in opened
    assert "HikariPoolExhausted" in opened
    assert "InvoiceRenderFailures" in rest.partition("Recent lessons")[0]
    assert "INC-4348" in rest and "Get started" not in shown
    assert "InvoiceRenderFailures" in text_of(await team.open(team.on_call.home, "Teach"))


async def test_home_is_redrawn_where_it_was_after_teaching_from_it(team):
    async with team.bot.ledger.write() as tx:
        channel, reading = (
            await tx.channels.get(team.alerts.id),
            Reading(kind=Kind.ALERT, title="Disk"),
        )
        for _ in range(4):
            episode = new_episode(channel, "1.0", reading, team.now())
            await tx.episodes.put(episode.model_copy(update={"ending": Ending.RECOVERED}))

    def shows(rows):
        shown = text_of(team.on_call.home)
        return shown.count("Disk") == rows and "Recent lessons" not in shown

    await home(team)
    await home(team, "See all 4")
    await team.open(await team.open(team.on_call.home, "Teach"), "Commands and more")
    await team.on_call.submit({"root_cause": "Rotation was off"})
    assert await team.slack.until(lambda: shows(3))
    await team.open(await team.open(team.on_call.home, "Teach"), "False alarm")
    assert await team.slack.until(lambda: shows(2))


async def test_home_follows_publishing_merging_and_forgetting(team):
    person, cart = team.on_call, {"service": "cart", "started_at": team.now()}
    await team.put(
        Incident(id="A-1", title="Cart is down", audience=person.id, **cart),
        Incident(id="B-1", title="Cart is out", **cart | {"started_at": team.now() - MINUTE}),
    )
    assert ":lock:" in await home(team)
    await person.command(team.alerts, "/hotstove show A-1")
    await team.open(await team.slack.until(lambda: person.modal), "Publish…")
    await person.submit()
    assert await team.slack.until(lambda: ":lock:" not in text_of(person.home))
    await person.close_modal()

    await team.open(await team.run("duplicates"), "Compare")
    await person.submit()
    assert await team.slack.until(lambda: "B-1" not in text_of(person.home))
    await person.close_modal()

    await team.open(await team.open(person.home, "Show"), "Forget…")
    await person.submit()
    assert await team.slack.until(lambda: "Cart" not in text_of(person.home))


async def test_home_shows_a_lesson_that_is_one_persons_own_to_them_alone(team):
    await team.put(Incident(id="HS-1", title="My laptop", audience=team.on_call.id))
    assert "My laptop" in await home(team)
    assert "My laptop" not in await home(team, person=team.slack.person("colleague"))


async def test_each_person_sees_and_counts_only_what_they_may(team):
    private = team.slack.add_channel("payroll", private=True, members=[team.on_call])
    await team.card(team.fire(*NEW, channel=private))
    await team.put(
        Incident(id="P-1", title="Salaries leaked", audience=private.id),
        Incident(id="W-1", title="Wiki was down"),
    )
    member = await home(team)
    assert all(words in member for words in ("Salaries", "InvoiceRender", "1 episode"))
    colleague = await home(team, person=team.slack.person("colleague"))
    assert "Wiki was down" in colleague and "0 episodes" in colleague
    assert "Salaries" not in colleague and "InvoiceRender" not in colleague
    guest = await home(team, person=team.slack.person("guest", role="guest"))
    assert guest.strip() == "Hotstove's memory is for full members of this workspace."
    assert "0 episodes" in text_of(await team.run("stats"))
    assert "Salaries" not in text_of(await team.run("ask were salaries leaked?"))


async def crowd(team, size):
    now = team.now() - timedelta(hours=1)
    told = {"title": LOUD, "lesson": LOUD, "started_at": now, "link": f"https://x.io/{'a' * 200}"}
    told["attempts"] = [Attempt(number=0, action=LOUD, why=LOUD, outcome="made_worse")]
    told["action_items"] = [ActionItem(text=LOUD)]
    told["alert"] = "DiskFull"
    services = [f"service-{n % 300}" for n in range(size)]
    graded = {"grade": "right", "alert": "", "by": "U1", "at": now}
    async with team.bot.ledger.write() as tx:
        await tx.records.put(
            *(Incident(id=f"I-{n}", service=each, **told) for n, each in enumerate(services)),
            *(Verdict(id=f"V-{n}", service=each, **graded) for n, each in enumerate(services)),
            *(Rule(id=f"R-{n}", text=LOUD) for n in range(50)),
        )
        channel = await tx.channels.get(team.alerts.id)
        for n, service in enumerate(services):
            reading = Reading(kind=Kind.ALERT, title=LOUD[:200], service=service)
            episode = new_episode(channel, "1.0", reading, now)
            episode.ending = Ending.EXPIRED if n % 3 else None
            await tx.episodes.put(episode)


async def test_with_three_thousand_incidents_every_view_pages_within_slacks_limits(team):
    team.bot.memory.hindsight = None  # embedding them all would take minutes
    await crowd(team, 3000)
    pages = {
        "stats": "16–30 of 300",
        "playbook recurring": "7–12 of 300",
        "playbook backfired": "7–12 of 3,000",
        "playbook actions": "7–12 of 3,000",
        "playbook rules": "7–12 of 50",
    }
    for typed, second in pages.items():
        shown = await redrawn(team, await team.run(typed), "Next")
        assert second in shown and "<!channel>" not in shown
    digest = text_of(await team.run("digest"))
    assert "3 of 2,000" in digest and "A preview" in digest

    places = ["See all 1,000", "See all 2,000", "See all 3,000", "Details"]
    for place in [*places, "Recurring failures (300)", "Open action items (3,000)"]:
        await home(team)
        await home(team, place)
        assert "Previous" in await home(team, "Next")
