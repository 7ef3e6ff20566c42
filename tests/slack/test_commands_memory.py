"""triage, similar, compare, review, rule and postmortem."""

import asyncio
import os
import sys

from handlers.demo.scenarios import BLOCKED, CHANGE, LEAKING, NEW, scenarios
from hotstove_sandbox import text_of
from memory.records.audience import PUBLIC
from memory.records.incident import Attempt, Incident
from memory.records.record import Rule

ALERT = "\n".join(BLOCKED)


async def test_the_demo_shows_a_blocked_review(seasoned):
    review = next(each for each in scenarios(seasoned.slack) if "Review" in each.label)
    assert "Blocked" in text_of(await seasoned.answer(review.run()))


async def test_triage_answers_from_memory_and_opens_nothing(seasoned):
    said = text_of(await seasoned.run(f"triage {ALERT}"))
    assert "Made it worse in INC-4171" in said
    assert "Nothing is open" in text_of(await seasoned.run("status"))


async def test_similar_takes_symptoms_an_id_or_the_open_alert(seasoned):
    assert "INC-4171" in text_of(await seasoned.run(f"similar {ALERT}"))
    by_id = text_of(await seasoned.run("similar inc-4171"))
    assert "INC-4102" in by_id
    assert "*INC-4171" not in by_id
    await seasoned.card(seasoned.fire(*BLOCKED))
    assert "a precedent" in text_of(await seasoned.run("similar"))


async def test_compare_without_a_key_says_what_it_needs(seasoned):
    said = text_of(await seasoned.run(f"compare {ALERT}"))
    assert "GROQ_API_KEY" in said
    assert "INC-4171" in said


async def test_compare_marks_known_bad_steps_and_share_costs_no_tokens(seasoned, groq):
    await seasoned.start(groq_api_key=groq.key, groq_base_url=groq.url, tokens_per_minute=100_000)
    groq.script({"diagnosis": "The pool is too small.", "steps": ["Restart the order-api pods"]})
    answer, slack = await seasoned.run(f"compare {ALERT}"), seasoned.slack
    without, with_memory = (field["text"] for field in answer["blocks"][2]["fields"])
    assert "Known bad" in without
    assert "made it worse in INC-4171" in without
    assert "Known bad" not in with_memory
    asked = len(groq.requests)
    await seasoned.on_call.click(answer, "Share")
    await slack.until(lambda: "Known bad" in text_of(slack.bot_posts(seasoned.alerts)[-1]))
    assert len(groq.requests) == asked


async def test_an_approval_on_empty_memory_says_so(team):
    said = text_of(await team.run(f"review {CHANGE}"))
    assert "no precedent against it" in said
    assert "Memory is empty" in said


async def test_an_approval_says_when_memory_is_unrelated_or_keywords_only(seasoned):
    change = "review Correct a typo in the footer of the welcome email"
    said = text_of(await seasoned.run(change))
    assert "unrelated" in said
    assert "keywords only" not in said
    seasoned.bot.memory.hindsight = None
    assert "keywords only" in text_of(await seasoned.run(change))


async def test_the_review_form_joins_its_parts_and_answers_where_it_was_opened(seasoned):
    lobby = seasoned.slack.add_channel("lobby", members=[seasoned.on_call], bot=False)
    head, _, tail = CHANGE.partition("\n+")
    for channel in (seasoned.alerts, lobby):
        await seasoned.on_call.command(channel, "/hotstove review")
        await seasoned.slack.until(lambda: seasoned.on_call.modal)
        parts = {"part:0": head, "part:2": f"+{tail}"}
        answer = await seasoned.answer(seasoned.on_call.submit(parts))
        assert answer["channel"] == channel.id
        assert "Blocked" in text_of(answer)
        assert "INC-4117" in text_of(answer)


async def test_a_message_can_be_reviewed_from_its_menu(seasoned):
    message = seasoned.on_call.post(seasoned.alerts, f"```{CHANGE}```")
    answer = await seasoned.answer(seasoned.on_call.shortcut(message, "Review this change"))
    assert "Guardrail" in text_of(answer)
    await seasoned.on_call.click(answer, "Share")
    assert "Blocked" in text_of(await seasoned.card(message))


async def test_a_rule_reaches_open_cards_and_the_guard_until_it_is_removed(seasoned):
    alert = seasoned.fire(*LEAKING)
    card = await seasoned.card(alert)
    assert "I object to" in text_of(await seasoned.run("rule add Never restart order-api at peak"))
    assert "R-1" in text_of(await seasoned.run("rule add never restart order-api at peak"))
    await seasoned.slack.until(lambda: "at peak" in text_of(card))
    seasoned.on_call.reply(alert, "restarting order-api")
    await seasoned.idle()
    assert "On-call rule" in text_of(seasoned.slack.bot_replies(alert)[-1])
    assert "Removed" in text_of(await seasoned.run("rule remove r-1"))
    await seasoned.slack.until(lambda: "at peak" not in text_of(card))
    async with seasoned.bot.ledger.read() as tx:
        [(_, by, what)] = await tx.audit.latest(1)
    assert (by, what) == (seasoned.on_call.id, "removed rule R-1: Never restart order-api at peak")


async def test_a_rule_is_removed_only_by_a_keeper_who_can_see_it(team):
    room = team.slack.add_channel("room", private=True, members=[team.on_call])
    await team.run("rule add never fail over orders-db", room)
    assert "Against an on-call rule" in text_of(await team.run("check fail over orders-db", room))
    assert "No rule R-1" in text_of(await team.run("rule remove R-1"))
    await team.start(keepers=("USOMEONE",))
    assert "HOTSTOVE_KEEPERS" in text_of(await team.run("rule remove R-1", room))
    assert "300 characters" in text_of(await team.run("rule add " + "never ever " * 40))


async def test_a_postmortem_has_the_thread_as_its_timeline_in_slack_and_a_terminal(team):
    alert = team.fire(*NEW)
    card = await team.card(alert)
    team.on_call.reply(alert, "the *font* dir looks odd, see [x](y)")
    await team.idle()
    await team.open(card, "Resolve & teach")
    await team.on_call.submit({"root_cause": "A corrupt glyph cache"})
    assert "Responder 1: the font dir looks odd" in text_of(await team.run("postmortem hs-1"))
    assert "Resolve" in text_of(await team.run("postmortem"))

    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "handlers.cli", "postmortem", "HS-1"),
        env=os.environ | {"HOTSTOVE_DATA_DIR": str(team.folder)},
        stdout=asyncio.subprocess.PIPE,
    )
    printed = (await process.communicate())[0].decode()
    assert printed.startswith("# Postmortem: ")
    assert "Alert fired: InvoiceRenderFailures" in printed
    assert r"see \[x](y)" in printed
    assert "## Cause\n\nA corrupt glyph cache" in printed
    assert team.on_call.id not in printed


async def test_a_long_postmortem_is_paged_and_a_private_one_is_not_found(team):
    attempts = [
        Attempt(number=n, action=f"step{n} " + "&" * 900, outcome="failed") for n in range(9)
    ]
    await team.put(
        Incident(id="LONG", title="Long", attempts=attempts),
        Incident(id="HID", title="Zebra", audience="COTHER"),
    )
    assert "No incident HID" in text_of(await team.run("postmortem HID"))
    answer, seen = await team.run("postmortem LONG"), ""
    while "Next" in (now := text_of(answer)):
        seen += now
        await team.on_call.click(answer, "Next")
        await team.slack.until(lambda now=now: text_of(answer) != now)
    assert all(f"step{n}" in seen + now for n in range(9))
    assert "## Prevention" in now


async def test_a_rule_loses_the_quotes_round_it_but_not_those_within(team):
    await team.run("rule add “never flush the cache”")
    await team.run('rule add never run "FLUSHALL"')
    rules = (await team.bot.ledger.library()).all(Rule, PUBLIC)
    assert [rule.text for rule in rules] == ["never flush the cache", 'never run "FLUSHALL"']


async def test_a_postmortem_keeps_the_start_of_a_long_message_without_spaces(team):
    alert = team.fire(*NEW)
    card = await team.card(alert)
    team.on_call.reply(alert, "障害" * 300)
    await team.idle()
    await team.open(card, "Resolve & teach")
    await team.on_call.submit({"root_cause": "A corrupt glyph cache"})
    assert f"Responder 1: {'障害' * 200} …" in text_of(await team.run("postmortem HS-1"))
