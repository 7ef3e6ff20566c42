"""The dispatcher: typos, mentions, paging, Share, and who may see what."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlers.demo.scenarios import BLOCKED
from handlers.slack.commands.table import COMMANDS
from handlers.slack.paging import Sheet
from hotstove_sandbox import text_of
from memory.records.record import Rule

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
HOSTILE = f"<!channel> <@U123> ``` *{TOKEN}* \u202e token={TOKEN}"


async def mention(team, words, thread=None, person=None):
    person = person or team.on_call

    async def write():
        said = f"<@{team.slack.bot_user_id}> {words}"
        return person.reply(thread, said) if thread else person.post(team.alerts, said)

    return await team.answer(write(), person)


def shared(team, channel):
    return [post for post in team.slack.bot_posts(channel) if "Shared by" in text_of(post)]


async def test_help_lists_every_command_under_the_configured_name(team):
    await team.start(command="/stove")
    said = text_of(await team.run(""))
    assert "`/stove`" in said
    assert [name for name in COMMANDS if f"`{name}" not in said] == ["help"]


@pytest.mark.parametrize(
    ("typed", "meant"), [("stauts", "status"), ("rule lsit", "rule list"), ("rules", "help rule")]
)
async def test_a_typo_gets_a_suggestion_that_can_be_run(team, typed, meant):
    answer = await team.run(typed)
    assert f"Did you mean `/hotstove {meant}`?" in text_of(answer)
    ran = await team.answer(team.on_call.click(answer, "Run it"))
    assert text_of(ran) == text_of(await team.run(meant))


async def test_the_first_word_of_several_commands_lists_them(team):
    said = text_of(await team.run("rule"))
    assert "rule remove ID" in said and "status" not in said


async def test_a_command_without_its_words_shows_its_usage(team):
    assert "/hotstove declare DESCRIPTION" in text_of(await team.run("declare"))


async def test_every_command_answers_hostile_words_without_a_ping_or_a_secret(team):
    person = team.on_call
    for name in COMMANDS:
        answered = len(person.ephemerals)
        await person.command(team.alerts, f"/hotstove {name} {HOSTILE}")
        await team.slack.until(lambda n=answered: person.ephemerals[n:] or person.modal)
        if person.modal:
            assert TOKEN not in str(person.modal)
            await person.close_modal()
    for answer in person.ephemerals:
        assert "I failed" not in text_of(answer)
        assert TOKEN not in str(answer)
        sections = str([block.get("text") for block in answer["blocks"]])
        assert "<!channel>" not in sections
        assert "<@U123>" not in sections


async def test_share_posts_once_with_no_ping_and_no_button(team):
    await team.run("rule add never restart the ledger")
    answer = await team.run("rule list")
    assert "<@" in str(answer["blocks"])
    await asyncio.gather(*(team.on_call.click(answer, "Share") for _ in range(2)))
    await team.slack.until(lambda: answer not in team.on_call.ephemerals)
    await team.run("status")
    [post] = shared(team, team.alerts)
    assert "never restart the ledger" in text_of(post)
    assert "<@" not in str(post["blocks"])
    assert "button" not in str(post["blocks"])


async def test_it_answers_and_shares_where_the_bot_is_no_member(team):
    lobby = team.slack.add_channel("lobby", members=[team.on_call], bot=False)
    await team.on_call.click(await team.run("status", lobby), "Share")
    assert await team.slack.until(lambda: shared(team, lobby))
    assert "Invite me" in text_of(await team.run("declare it is down", lobby))


async def test_a_conversation_that_slack_will_not_describe_is_private(team):
    hidden = team.slack.add_channel("hidden", private=True, members=[team.on_call], bot=False)
    assert "here only" in text_of(await team.run("rule add never touch zebra", hidden))
    there = await team.run("rule list", hidden)
    assert "zebra" in text_of(there)
    assert "Share" not in text_of(there)
    assert "zebra" not in text_of(await team.run("rule list"))


async def test_share_leaves_out_what_the_channel_may_no_longer_see(team):
    room = team.slack.add_channel("room", private=True, members=[team.on_call])
    await team.run("rule add never touch zebra", room)
    answer = await team.run("rule list", room)
    team.slack.faults.discard_events = True
    team.slack.convert(room, private=False)
    await team.on_call.click(answer, "Share")
    [post] = await team.slack.until(lambda: shared(team, room))
    assert "zebra" not in text_of(post)


async def test_a_channel_that_became_shared_gets_nothing_until_it_is_opted_in(team):
    answer = await team.run("status")
    team.slack.faults.discard_events = True
    team.slack.connect(team.alerts)
    assert "use no memory" in text_of(await team.answer(team.on_call.click(answer, "Share")))
    assert shared(team, team.alerts) == []
    await team.answer(team.on_call.click(await team.run("channel"), "Opt in"))
    assert "Nothing is open" in text_of(await team.run("status"))
    await team.run("channel opt out")
    assert "use no memory" in text_of(await team.run("status"))


async def test_a_button_grants_nothing_that_typing_would_not(team):
    room = team.slack.add_channel("room", private=True, members=[team.on_call])
    await team.card(team.fire("[FIRING:1] ZebraDown", channel=room))
    brief = (await team.run("status", room))["blocks"][1]["accessory"]
    public = await team.run("stauts")
    public["blocks"][0]["accessory"]["value"] = brief["value"]
    assert "Zebra" not in text_of(await team.answer(team.on_call.click(public, "Run it")))


async def test_guests_get_nothing(team):
    guest = team.slack.person("visitor", role="guest")
    team.slack.invite(team.alerts, guest)
    assert "full members" in text_of(await team.run("status", person=guest))
    assert "full members" in text_of(await mention(team, "status", person=guest))


async def test_a_long_list_turns_in_place(team):
    await team.put(*(Rule(id=f"X-{n}", text="禁" * 300) for n in range(20)))
    answer = await team.run("rule list")
    assert text_of(answer).count("X-") == 8
    for label, place in [("Next", "9–16"), ("Next", "17–20"), ("Previous", "9–16")]:
        await team.on_call.click(answer, label)
        await team.slack.until(lambda place=place: f"{place} of 20" in text_of(answer))
    await team.on_call.click(answer, "Share")
    [post] = await team.slack.until(lambda: shared(team, team.alerts))
    assert "9–16 of 20" in text_of(post)


@given(st.integers(0, 200), st.integers(1, 20), st.integers(-5, 300))
def test_sheets_hold_every_item_once_and_any_number_finds_one(total, size, number):
    items = range(total)
    sheets = [Sheet(items, n, size) for n in range(Sheet(items, 0, size).last + 1)]
    assert [item for sheet in sheets for item in sheet.items] == list(items)
    assert bool(Sheet(items, number, size).items) == bool(total)


async def test_a_mention_answers_privately_in_its_thread_and_shares_there(team):
    alert = team.fire(*BLOCKED)
    await team.card(alert)
    answer = await mention(team, "brief", alert)
    assert answer["thread_ts"] == alert["ts"]
    await team.on_call.click(answer, "Share")
    await team.slack.until(lambda: "Shared by" in text_of(team.slack.bot_replies(alert)[-1]))
    assert "Did you mean" in text_of(await mention(team, "breif", alert))
    assert "a card" in text_of(await mention(team, "triage", alert))


async def test_other_words_are_checked_in_an_episode_and_triaged_outside_one(seasoned):
    me = f"<@{seasoned.slack.bot_user_id}>"
    alert = seasoned.on_call.post(seasoned.alerts, f"{me} " + "\n".join(BLOCKED))
    assert "INC-4171" in text_of(await seasoned.card(alert))
    answer = await mention(seasoned, "should I restart the pods?", alert)
    assert "Made it worse in INC-4171" in text_of(answer)


async def test_a_message_that_only_names_the_bot_is_conversation(seasoned):
    alert = seasoned.fire(*BLOCKED)
    await seasoned.card(alert)
    seasoned.on_call.reply(alert, f"gonna bounce the pods, cc <@{seasoned.slack.bot_user_id}>")
    await seasoned.idle()
    assert "Before you do" in text_of(seasoned.slack.bot_replies(alert)[-1])
    assert seasoned.on_call.ephemerals == []


async def test_a_mention_offers_a_button_for_a_form(team):
    form = await team.open(await mention(team, "review"), "Open it")
    assert "Review a change" in text_of(form)
