from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.reading import read_text
from bot.triage import advise_from
from memory.records.advice import Basis, Confidence
from memory.records.audience import PUBLIC
from tests.triage.histories import (
    BLOCKED,
    LEAK,
    NOW,
    RESTART,
    TITLE,
    blocked,
    expired,
    ids,
    incident,
    leak,
    refs,
)


async def test_empty_memory_has_no_precedent(ask):
    advice = await ask(LEAK)
    assert (advice.basis, advice.memory, advice.precedents) == (Basis.NONE, "keywords", ())


async def test_the_first_lesson_is_found_by_a_reworded_alert(ask, remember):
    await remember(expired())
    advice = await ask("Browsers say that the TLS cert of maps.example.com is expired")
    assert (advice.basis, advice.likely_cause) == (Basis.PRECEDENT, expired().root_cause)
    assert (refs(advice.dont), refs(advice.steps)) == (["CERT#0"], ["CERT#1"])


@pytest.mark.parametrize(
    "text",
    [
        "tile-server timeout",
        "tile-server is down",
        "[FIRING:1] ClockSkewDetected service=tile-server ns=maps",
        "tile-server draws street names upside down in Portugal",
        "[FIRING:1] WorkerPoolSaturated service=invoice-mailer",
        "",
    ],
)
async def test_a_shared_name_or_a_vague_word_is_no_precedent(ask, remember, text):
    await remember(leak(symptoms="Requests time out with a timeout error, the map is down"))
    advice = await ask(text)
    assert advice.basis is not Basis.PRECEDENT
    assert (advice.dont, advice.steps, advice.likely_cause) == ((), (), None)


async def test_what_an_alert_calls_healthy_is_not_searched_for(ask, remember):
    await remember(expired())
    advice = await ask("Payroll export is empty; x509 certificate for maps.example.com is fine")
    assert advice.basis is Basis.NONE


async def test_the_same_vague_title_on_the_same_service_is_a_precedent(ask, remember):
    await remember(leak(alert="[FIRING:1] HighErrorRate tile-server"))
    advice = await ask("[FIRING:4] HighErrorRate tile-server")
    assert (advice.basis, advice.confidence) == (Basis.PRECEDENT, Confidence.MEDIUM)


async def test_readings_decide_between_look_alikes(ask, remember):
    await remember(leak(), blocked())
    advice = await ask(f"{TITLE}\nworkers busy=80/80 upstream_wait=400")
    assert [(each.id, each.applies) for each in advice.precedents] == [
        ("BLOCKED", True),
        ("LEAK", False),
    ]
    assert advice.precedents[0].signs == ("upstream_wait=400",)
    assert advice.precedents[1].differences == ("upstream_wait=400 (then: upstream_wait=0)",)
    assert (refs(advice.dont), refs(advice.steps)) == (["BLOCKED#0"], ["BLOCKED#1"])
    assert [(p.ref, p.sign) for p in advice.dont[0].counter] == [("LEAK#1", "upstream_wait=0")]


async def test_a_negation_decides_between_look_alikes(ask, remember):
    await remember(
        leak(alert=f"{TITLE}\nall workers busy"),
        blocked(alert=f"{TITLE}\nall workers busy, compaction running"),
    )
    advice = await ask(f"{TITLE}\nall workers busy, no compaction running")
    assert refs(advice.steps) == ["LEAK#1"]


async def test_opposite_readings_rule_out_the_only_incident(ask, remember):
    await remember(leak())
    advice = await ask(BLOCKED)
    assert (advice.basis, ids(advice.precedents), advice.steps) == (Basis.WEAK, ["LEAK"], ())


@pytest.mark.parametrize(
    ("then", "today"),
    [
        ("QueueBacklog queue=mail ready=1200", "QueueBacklog queue=mail ready=950000"),
        ("QueueBacklog\ndepth 1200 messages", "QueueBacklog\ndepth 90000 messages"),
        ("QueueBacklog\nseverity=warning zone=east", "QueueBacklog\nseverity=critical zone=west"),
    ],
)
async def test_a_worse_number_or_another_label_is_still_the_same_problem(
    ask, remember, then, today
):
    await remember(leak(alert=then))
    assert (await ask(today)).basis is Basis.PRECEDENT


async def test_the_fix_of_one_cause_among_several_keeps_its_caveat(ask, remember):
    await remember(leak("LEAK", (RESTART, "worked", {"caveat": "Only buys a day"})), blocked())
    assert f"{RESTART} (caveat: Only buys a day)" in [c.fix for c in (await ask(TITLE)).causes]


async def test_a_sign_does_not_open_with_a_conjunction(ask, remember):
    await remember(leak(alert="Renders fail", symptoms="The log blames a corrupt glyph cache"))
    advice = await ask("Renders fail, and the log blames a corrupt glyph cache")
    assert advice.precedents[0].signs == ("the log blames a corrupt glyph cache",)


async def test_a_bare_title_lists_its_causes_and_names_none(ask, remember):
    await remember(leak(), leak("LEAK-2", days_ago=5), blocked())
    advice = await ask(TITLE)
    assert (advice.basis, advice.likely_cause, advice.steps) == (Basis.PRECEDENT, None, ())
    assert [(ids(cause.incidents), cause.sign, cause.fix) for cause in advice.causes] == [
        (["LEAK-2", "LEAK"], "upstream_wait=0", RESTART),
        (["BLOCKED"], "upstream_wait=950", "Paused the compaction"),
    ]
    (restart,) = advice.depends
    assert restart.check == "upstream_wait=0 (LEAK-2) or upstream_wait=950 (BLOCKED)"
    assert (restart.worked, restart.failed) == (2, 1)


async def test_a_step_that_backfired_in_a_look_alike_depends_until_that_is_ruled_out(ask, remember):
    await remember(leak(symptoms="Grey squares on the map"), blocked())
    advice = await ask(f"{TITLE}\ncustomers report grey squares, support is busy with tickets")
    assert (refs(advice.steps), refs(advice.depends)) == ([], ["LEAK#1", "BLOCKED#0"])


async def test_many_recurrences_are_counted_and_hide_no_look_alike(ask, remember):
    await remember(blocked(), *(leak(f"LEAK-{day}", days_ago=day) for day in range(1, 121)))
    again, other = await ask(LEAK), await ask(BLOCKED)
    assert (again.steps[0].worked, refs(again.steps)[:2]) == (120, ["LEAK-1#1", "LEAK-2#1"])
    assert "BLOCKED" in ids(again.shortlist)
    assert refs(other.steps) == ["BLOCKED#1"]


async def test_an_episode_is_not_its_own_precedent(ask, remember):
    await remember(leak())
    assert (await ask(LEAK, exclude=["LEAK"])).shortlist == ()


async def test_a_backtest_sees_only_earlier_incidents(ask, remember):
    undated = leak("UNDATED").model_copy(update={"started_at": None})
    await remember(leak("OLD", days_ago=90), leak("NEW", days_ago=10), undated)
    assert ids((await ask(LEAK, before=NOW - timedelta(days=10))).shortlist) == ["OLD"]


async def test_old_evidence_gives_less_confidence(ask, remember):
    await remember(leak())
    fresh, aged = await ask(LEAK), await ask(LEAK, now=NOW + timedelta(days=400))
    assert (fresh.confidence, aged.confidence) == (Confidence.HIGH, Confidence.MEDIUM)


async def test_the_models_pick_replaces_the_evidence(ask, remember, memory):
    await remember(leak(), blocked())
    library, bare = await memory.library(), await ask(TITLE)
    advice = advise_from(library, read_text(TITLE), bare, ["BLOCKED", "INVENTED"], PUBLIC, NOW)
    assert (advice.causes, advice.likely_cause) == ((), blocked().root_cause)
    assert (refs(advice.dont), refs(advice.steps)) == (["BLOCKED#0"], ["BLOCKED#1"])
    assert [each.id for each in advice.precedents if each.applies] == ["BLOCKED"]


async def test_picks_that_disagree_make_the_step_depend(ask, remember, memory):
    await remember(leak(), blocked())
    library, bare = await memory.library(), await ask(TITLE)
    advice = advise_from(library, read_text(TITLE), bare, ["LEAK", "BLOCKED"], PUBLIC, NOW)
    assert (refs(advice.steps), refs(advice.depends)) == (["BLOCKED#1"], ["LEAK#1", "BLOCKED#0"])


@pytest.mark.parametrize(
    ("taught", "reworded", "unrelated"),
    [
        ("订单数据库连接池耗尽,请求超时", "数据库连接池又耗尽了", "证书过期导致网站无法访问"),
        (
            "На сервере отчётов закончилось место на диске",
            "На диске сервера отчётов нет места",
            "Истёк сертификат, сайт не открывается",
        ),
        ("सर्वर की डिस्क पूरी भर गई है", "डिस्क फिर से पूरी भर गई", "प्रमाणपत्र समाप्त"),
    ],
)
async def test_keywords_work_in_any_script(ask, remember, taught, reworded, unrelated):
    await remember(incident("ONE", title=taught, alert=taught))
    assert (await ask(reworded)).basis is Basis.PRECEDENT
    assert (await ask(unrelated)).basis is Basis.NONE


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.text() | st.lists(st.sampled_from([*LEAK.split(), "\n", "no", "0/0", "²"])).map(" ".join))
async def test_any_text_gets_advice_that_cites_only_recorded_attempts(ask, remember, text):
    await remember(leak(), blocked())
    advice = await ask(text)
    cited = refs([*advice.dont, *advice.steps, *advice.depends])
    assert set(cited) <= {"LEAK#0", "LEAK#1", "BLOCKED#0", "BLOCKED#1"}
    assert advice.basis is Basis.PRECEDENT or not cited
