"""A model's prose: Hindsight's reflect, then a direct call, then nothing."""

import asyncio
from datetime import timedelta

import pytest

from bot import upkeep
from bot.jobs import Generalise, Retain
from bot.reports.generalising import generalise
from bot.reports.scheduling import ask_for_digests
from handlers.demo.scenarios import NEW
from handlers.slack.commands.dispatch import ON_ITS_WAY
from hotstove_sandbox import text_of
from hotstove_sandbox.groq import MODELS, Failure
from hotstove_sandbox.reflecting import reflecting
from memory.embedded.environment import Llm
from memory.embedded.server import EmbeddedHindsight
from memory.errors import Unavailable
from memory.records.incident import Attempt, Incident
from memory.reflection import DIRECTIVES

TRUE = "Restarting the pods made INC-1 worse."
PROSE = f"{TRUE} It also broke INC-999. Salaries leaked in PAY-1. See https://example.com now."
GENERAL = "Any service with a shared cache is at risk, as in HS-1."


@pytest.fixture
async def payroll(team):
    """A private channel. It has one incident, and so has the workspace."""
    channel = team.slack.add_channel("payroll", private=True, members=[team.on_call])
    restart = Attempt(number=0, action="Restarted the pods", outcome="made_worse")
    shared = {"attempts": [restart], "started_at": team.now()}
    await team.put(
        Incident(id="INC-1", title="Pods queued on a lock", **shared),
        Incident(id="PAY-1", title="Pods leaked wages", audience=channel.id, **shared),
    )
    return channel


async def with_direct_calls(team, groq):
    """The Hindsight of the other tests has no LLM, so it refuses to reflect."""
    await team.start(groq_api_key=groq.key, groq_base_url=groq.url, tokens_per_minute=10**6)
    await upkeep.retain(team.bot)


async def answer_to(team, words, channel=None):
    return text_of(await team.run(words, channel))


async def teach(team, channel):
    await team.open(await team.card(team.fire(*NEW, channel=channel)), "Resolve & teach")
    form = {"root_cause": "A corrupt glyph cache"}
    graded = any(block["block_id"] == "grade" for block in team.on_call.modal["blocks"])
    await team.on_call.submit(form | ({"grade": "right"} if graded else {}))
    await team.idle()


def is_checked(shown):
    return TRUE in shown and not any(bad in shown for bad in ("INC-999", "PAY-1", "example.com"))


async def test_hindsight_reflects_for_questions_digests_playbooks_and_lessons(
    team, payroll, groq, tmp_path
):
    groq.default = reflecting(PROSE)
    llm = Llm(groq.key, MODELS[1], groq.url, full=True)
    async with EmbeddedHindsight(tmp_path / "own", throwaway=True, llm=llm) as server:
        team.hindsight = await server.ready()
        await team.start()
        async with team.bot.ledger.write() as tx:
            await tx.jobs.add(Retain())  # a direct call would race the worker to make the models
        await team.idle()
        async with asyncio.timeout(120):
            while "mental model" not in (playbook := await answer_to(team, "playbook backfired")):
                await asyncio.sleep(0.5)  # Hindsight says nothing when a model is written
        assert is_checked(playbook)

        answer = await answer_to(team, "ask what made it worse, zebra?")
        assert is_checked(answer) and "through Hindsight's reflect" in answer
        asked = [request.text for request in groq.requests if "zebra" in request.text]
        assert all(directive in asked[-1] for directive in DIRECTIVES.values())
        assert not any("wages" in sent for sent in asked)
        assert "PAY-1." in await answer_to(team, "ask what leaked from the pods?", payroll)

        await team.run(f"digest set daily {team.now() + timedelta(hours=1):%H:%M}")
        team.ahead += timedelta(hours=2)
        await ask_for_digests(team.bot)
        await team.idle()
        assert is_checked(text_of(team.slack.bot_posts(team.alerts)[-1]))

        groq.default = reflecting(f"{GENERAL} {PROSE}")
        await teach(team, payroll)
        await team.hurry()
        assert (await team.incident()).generalisation.endswith(GENERAL)
        sent = [request.text for request in groq.requests if "learn from HS-1" in request.text]
        assert sent and not any("wages" in text for text in sent)
        await team.stop()


async def test_where_reflect_is_refused_one_direct_call_answers_and_says_so(team, payroll, groq):
    await with_direct_calls(team, groq)
    groq.default = {"text": PROSE}
    answer = await answer_to(team, "ask did restarting the pods help?")
    assert is_checked(answer) and "from the ledger's facts" in answer
    [request] = groq.requests
    assert "Restarted the pods" in request.text and "wages" not in request.text


@pytest.mark.parametrize("reply", [Failure(503), {"text": "It was all INC-999."}])
async def test_when_no_model_gives_anything_the_facts_still_go(team, payroll, groq, reply):
    await with_direct_calls(team, groq)
    groq.default = reply
    answer, digest = await answer_to(team, "ask pods?"), await answer_to(team, "digest")
    assert "No model answered" in answer and "Pods queued on a lock" in answer
    assert "No paragraph on the pattern" in digest and "Restarted the pods" in digest


async def test_slow_questions_are_announced_and_hold_up_nothing(team, payroll, groq, monkeypatch):
    await with_direct_calls(team, groq)
    released = asyncio.Event()

    async def slow_reflect(*_):
        await released.wait()
        raise Unavailable("It gave up.")

    monkeypatch.setattr("bot.reports.narrating.reflect", slow_reflect)
    for _ in range(2):
        await team.on_call.command(team.alerts, "/hotstove ask pods?")
    await team.slack.until(lambda: [m["text"] for m in team.on_call.ephemerals] == [ON_ITS_WAY] * 2)
    assert "busy with other questions" in await answer_to(team, "ask pods?")
    assert await team.card(team.fire(*NEW))
    await team.idle()
    groq.default = {"text": TRUE}
    released.set()
    await team.slack.until(lambda: sum(TRUE in text_of(m) for m in team.on_call.ephemerals) == 2)


async def test_a_private_lessons_generalisation_carries_no_other_along(team, payroll, groq):
    await with_direct_calls(team, groq)
    await teach(team, payroll)
    assert (await team.incident()).generalisation is None
    groq.default = {"text": f"{GENERAL} {PROSE}"}
    await team.hurry()
    assert "glyph cache" in groq.requests[-1].text and "wages" not in groq.requests[-1].text
    assert (await team.incident()).generalisation == GENERAL


@pytest.mark.parametrize(
    ("edit", "kept"), [({"runbook": "https://wiki"}, GENERAL), ({"root_cause": "DNS"}, None)]
)
async def test_an_edit_made_while_the_model_writes_is_kept(team, groq, monkeypatch, edit, kept):
    await with_direct_calls(team, groq)
    await teach(team, team.alerts)
    groq.default = {"text": GENERAL}

    async def edit_meanwhile(*_):
        edited = (await team.incident()).model_copy(update=edit)
        await team.put(edited)
        raise Unavailable("It has no LLM.")

    monkeypatch.setattr("bot.reports.narrating.reflect", edit_meanwhile)
    await asyncio.gather(generalise(team.bot, Generalise(incident="HS-1")), return_exceptions=True)
    incident = await team.incident()
    assert (incident.model_dump(include=set(edit)), incident.generalisation) == (edit, kept)
