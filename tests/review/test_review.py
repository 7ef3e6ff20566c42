import pytest

from bot.llm import MODELS, Llm
from bot.review import ReviewBasis, ReviewVerdict, Signal, review
from hotstove_sandbox.groq import Failure, Groq
from memory.hindsight import Hindsight
from memory.indexing import index_pending
from memory.memory import Memory
from memory.records.audience import PUBLIC
from memory.records.incident import Incident

RETRY_STORM = Incident(
    id="INC-1",
    title="Retry storm against the tax provider",
    service="invoicer",
    trigger="Jitter was removed from the retry backoff and max attempts raised from 3 to 10",
    root_cause="Every worker retried in step, which kept the provider over its quota.",
    lesson="Retries need jitter.",
    guardrails=("Keep jitter on every retry policy",),
)
EXPIRED = Incident(
    id="INC-2",
    title="Expired certificate",
    root_cause="The wildcard certificate was renewed by hand, and nobody was reminded.",
)
SHORT_LEASE = Incident(
    id="INC-3",
    title="Jobs ran twice",
    root_cause="The visibility timeout was cut from 20 minutes to 1, so running jobs reappeared.",
)
NO_JITTER = """--- a/config/geocoder.yaml
+++ b/config/geocoder.yaml
@@ -4,4 +4,3 @@
 retry:
-  jitter: full
-  maxAttempts: 2
+  maxAttempts: 8
"""
MORE_JITTER = NO_JITTER.replace("\n- ", "\n? ").replace("\n+ ", "\n- ").replace("\n? ", "\n+ ")
IN_OTHER_WORDS = "Each worker will call the provider again straight away, in lockstep."


@pytest.fixture
def memory(ledger):
    return Memory(ledger, None)


@pytest.fixture
async def groq():
    async with Groq() as groq:
        yield groq


@pytest.fixture
async def llm(groq, ledger):
    llm = Llm(groq.key, groq.url, MODELS, ledger)
    yield llm
    await llm.close()


async def teach(memory, *incidents):
    async with memory.ledger.write() as tx:
        for incident in incidents:
            await tx.records.put(incident)
    if memory.hindsight:
        await index_pending(memory.ledger, memory.hindsight, lambda done, total: None)


async def verdict(memory, text, llm=None):
    result = await review(memory, text, "geocoder", PUBLIC, llm)
    return result.verdict, result.basis, result.incidents


APPROVED = (ReviewVerdict.APPROVE, ReviewBasis.INSUFFICIENT_EVIDENCE, [])
BLOCKED = (ReviewVerdict.BLOCK, ReviewBasis.CAUSAL_EVIDENCE, ["INC-1"])


async def test_a_change_is_blocked_only_once_its_lesson_is_taught(ledger, hindsight_address):
    hindsight = Hindsight(lambda: hindsight_address, ledger.id)
    memory = Memory(ledger, hindsight)
    try:
        assert await verdict(memory, NO_JITTER) == ("approve", ReviewBasis.EMPTY_MEMORY, [])
        await teach(memory, EXPIRED)
        assert await verdict(memory, NO_JITTER) == APPROVED
        await teach(memory, RETRY_STORM)
        assert await verdict(memory, NO_JITTER) == BLOCKED
        assert await verdict(memory, MORE_JITTER) == APPROVED
        assert (await review(memory, NO_JITTER, None, PUBLIC)).memory == "hindsight"
    finally:
        await hindsight.close()


async def test_a_finding_gives_the_signals_the_hunk_and_the_teams_guardrail(memory):
    await teach(memory, RETRY_STORM)
    [finding] = (await review(memory, NO_JITTER, None, PUBLIC)).findings
    removal = Signal(change="- jitter: full", recorded="Jitter was removed from the retry backoff")
    assert removal in finding.signals
    assert finding.file == "config/geocoder.yaml"
    assert "+  maxAttempts: 8" in finding.hunk
    assert (finding.guardrails, finding.lesson) == (RETRY_STORM.guardrails, RETRY_STORM.lesson)


@pytest.mark.parametrize(
    ("text", "incidents"),
    [
        ("Drop the jitter from retries, and bump the attempts to 6.", ["INC-1"]),
        ("Add jitter to the retries and lower the attempts to 2.", []),
        ("Rename the retry dashboard. Jitter and attempts stay as they are.", []),
        ("The status page shows each worker's retries and the provider quota.", []),
        ("Each worker will send the provider our VAT number.", []),
        ("-visibility_timeout = 900\n+visibility_timeout = 30", ["INC-3"]),
        ("-visibility_timeout = 900\n+visibility_timeout = 1800", []),
        ("-connect_timeout = 10\n+connect_timeout = 2", []),
    ],
)
async def test_blocks_the_same_change_in_the_same_direction(memory, text, incidents):
    await teach(memory, RETRY_STORM, EXPIRED, SHORT_LEASE)
    assert (await review(memory, text, None, PUBLIC)).incidents == incidents


@pytest.mark.parametrize(
    ("text", "incidents"),
    [
        ("-geocoder_mirror_urls = 1\n+geocoder_mirror_urls = 4", ["INC-4"]),
        ("-geocoder_mirror_urls = 4\n+geocoder_mirror_urls = 1", []),
        ("Remove the geocoder mirror.", []),
    ],
)
async def test_more_of_the_culprit_is_blocked_and_less_is_not(memory, text, incidents):
    cause = "A geocoder mirror served stale addresses."
    await teach(memory, EXPIRED, Incident(id="INC-4", title="Stale mirror", root_cause=cause))
    assert (await review(memory, text, None, PUBLIC)).incidents == incidents


@pytest.mark.parametrize(
    ("before", "after", "is_blocked"),
    [(65536, 2048, True), (65536, 512, True), (2048, 65536, False)],
)
async def test_a_move_toward_the_value_that_hurt_is_blocked(memory, before, after, is_blocked):
    trigger = "The new unit template had LimitNOFILE=1024"
    await teach(memory, EXPIRED, Incident(id="INC-5", title="Out of descriptors", trigger=trigger))
    change = f"-LimitNOFILE={before}\n+LimitNOFILE={after}"
    assert (await review(memory, change, None, PUBLIC)).incidents == ["INC-5"] * is_blocked


async def test_finds_one_hunk_in_a_large_diff(memory):
    await teach(memory, RETRY_STORM)
    noise = [f"--- a/ui/{n}.css\n+++ b/ui/{n}.css\n-margin: 1px\n+margin: 2px\n" for n in range(60)]
    result = await review(memory, "".join([*noise[:30], NO_JITTER, *noise[30:]]), None, PUBLIC)
    assert (result.hunks, [f.file for f in result.findings]) == (61, ["config/geocoder.yaml"])


async def test_says_when_it_had_only_keywords(ledger):
    unreachable = Hindsight(lambda: None, ledger.id)
    memory = Memory(ledger, unreachable)
    await teach(Memory(ledger, None), EXPIRED)
    assert (await review(memory, NO_JITTER, None, PUBLIC)).memory == "keywords"
    await unreachable.close()


async def test_a_private_or_unconfirmed_lesson_blocks_nothing(memory):
    private = RETRY_STORM.model_copy(update={"audience": "C1"})
    await teach(memory, private, RETRY_STORM.model_copy(update={"id": "INC-9", "draft": True}))
    assert await verdict(memory, NO_JITTER) == ("approve", ReviewBasis.EMPTY_MEMORY, [])
    assert (await review(memory, NO_JITTER, None, ("C1", *PUBLIC))).incidents == ["INC-1"]


def repeat(**changes):
    quotes = {"change_quote": "in lockstep", "cause_quote": "retried in step"}
    return {"repeats": [{"incident": "INC-1", **quotes, **changes}]}


async def test_the_model_finds_a_repeat_in_other_words(memory, groq, llm):
    await teach(memory, RETRY_STORM)
    groq.script(repeat())
    result = await review(memory, IN_OTHER_WORDS, None, PUBLIC, llm)
    assert result.findings[0].signals == (Signal(change="in lockstep", recorded="retried in step"),)
    assert result.findings[0].by_model
    assert result.model == MODELS[0]


@pytest.mark.parametrize(
    "invented",
    [{"incident": "INC-404"}, {"change_quote": "removes the jitter"}, {"cause_quote": "a bad day"}],
)
async def test_an_unverified_citation_blocks_nothing(memory, groq, llm, invented):
    await teach(memory, RETRY_STORM)
    groq.script(repeat(**invented))
    assert await verdict(memory, "Print the provider's name in lockstep.", llm) == APPROVED
    assert len(groq.requests) == 1


async def test_the_model_cannot_clear_a_plain_repeat(memory, groq, llm):
    await teach(memory, RETRY_STORM)
    groq.script({"repeats": []})
    assert await verdict(memory, NO_JITTER, llm) == BLOCKED


async def test_the_rules_stand_when_the_model_is_down(memory, groq, llm):
    await teach(memory, RETRY_STORM)
    groq.default = Failure(503)
    result = await review(memory, NO_JITTER, None, PUBLIC, llm)
    assert (result.incidents, result.model) == (["INC-1"], None)
