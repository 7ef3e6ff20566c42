import pytest

from bot.proposals import check, doubtful, forbidding
from memory.records.advice import Advice, Basis, Citation, Item, Precedent, Proof
from memory.records.incident import Outcome
from memory.records.reading import Kind, Reading
from memory.records.record import Rule

ALERT = Reading(
    kind=Kind.ALERT,
    service="photo-api",
    text="photo-api pool exhausted replicas=12 max_connections=500, thumbnailer stalled",
)
RESTART = Item(action="Rolling restart of photo-api pods")
SCALE_UP = Item(action="Added replicas")
CONNECTIONS = Item(action="Raised max_connections")
RECALIBRATE = Item(action="Recalibrated the colour profiles")
CANCEL = Item(action="Cancelled the blocking migration")
ADVICE = Advice(
    basis=Basis.PRECEDENT,
    memory="hindsight",
    dont=(RESTART, SCALE_UP, CONNECTIONS, RECALIBRATE),
    steps=(CANCEL,),
)
NO_ADVICE = Advice(basis=Basis.NONE, memory="hindsight")


@pytest.mark.parametrize(
    ("text", "item"),
    [
        ("gonna bounce the pods", RESTART),
        ("photo-api is wedged, giving it a kick", RESTART),
        ("restarting the thumbnailer", RESTART),
        ("just restarted it", RESTART),
        ("kubectl scale deploy/photo-api --replicas=30", SCALE_UP),
        ("ALTER SYSTEM SET max_connections = 900;", CONNECTIONS),
        ("recalibrate colour profiles?", RECALIBRATE),
    ],
)
def test_objects_to_a_known_bad_action_and_offers_what_worked(text, item):
    objection = check(text, ADVICE, ALERT)
    assert (objection.item, objection.instead) == (item, (CANCEL,))


@pytest.mark.parametrize(
    "text",
    [
        "kubectl scale deploy/photo-api --replicas=6",
        "ALTER SYSTEM SET max_connections = 300;",
        "restarting mail-api",
        "restarting the database",
        "restarting my laptop",
        "raising this to a major incident",
        "cancelling the migration",
        "already restarted it, no luck",
    ],
)
def test_is_silent_on_another_direction_or_target(text):
    assert check(text, ADVICE, ALERT) is None


def test_is_silent_when_the_action_is_right_today():
    advice = ADVICE.model_copy(update={"dont": (), "steps": (RESTART,)})
    assert check("gonna bounce the pods", advice, ALERT) is None


def test_tells_a_bad_way_of_doing_something_from_the_good_way():
    at_once, in_turn = (
        Item(action="Restarted the leader broker"),
        Item(action="Restarted the idle broker"),
    )
    advice = ADVICE.model_copy(update={"dont": (at_once,), "steps": (in_turn,)})
    assert check("bouncing the leader broker", advice, ALERT).item == at_once
    assert check("bouncing the idle broker", advice, ALERT) is None


def test_an_unfamiliar_target_is_only_doubtful():
    assert check("restarting gondola", ADVICE, ALERT) is None
    assert doubtful("restarting gondola", ADVICE, ALERT) == RESTART
    assert doubtful("comms are out", ADVICE, ALERT) is None


@pytest.mark.parametrize(
    "wording",
    [
        "Never fail over orders-db at peak",
        "Do not fail over orders-db.",
        "orders-db must not be failed over",
        "No failovers of orders-db during the sale",
    ],
)
def test_a_rule_forbids_its_action_on_its_target(wording):
    rule = Rule(id="R1", text=wording)
    assert forbidding("let's promote the orders-db replica", [rule]) == rule
    assert forbidding("failing over now", [rule], "orders-db") == rule
    assert forbidding("failing over now", [rule], "users-db") is None
    assert forbidding("restarting orders-db", [rule]) is None


def test_a_rule_objects_without_any_precedent():
    rule = Rule(id="R1", text="never flush the cache", service="photo-api")
    objection = check("redis-cli flushall", NO_ADVICE, ALERT, [rule])
    assert (objection.item.rule, objection.item.proofs) == (rule.text, ())
    elsewhere = ALERT.model_copy(update={"service": "mail-api"})
    assert check("redis-cli flushall", NO_ADVICE, elsewhere, [rule]) is None


def test_a_rule_for_one_service_spares_another_whose_name_contains_it():
    rule = Rule(id="R1", text="never flush the cache", service="api")
    assert forbidding("flushing the cache", [rule], "api") == rule
    assert forbidding("flushing the cache", [rule], "mail-api") is None
    assert forbidding("flushing the cache", [rule], "api-gateway") is None


@pytest.mark.parametrize(
    "ban", ["Never fail over orders-db.", "orders-db must not be failed over."]
)
def test_a_rule_may_give_its_reasons_first(ban):
    rule = Rule(id="R1", text="The standby lags by minutes under load. " * 11 + ban)
    assert forbidding("failing over now", [rule], "orders-db") == rule


def test_a_fact_in_a_rule_forbids_nothing():
    rule = Rule(id="R1", text="The cache is not flushed by a deploy.")
    assert forbidding("flushing the cache", [rule]) is None


def warns(text, action, command=None):
    advice = ADVICE.model_copy(update={"dont": (Item(action=action, command=command),)})
    return check(text, advice, ALERT) is not None


@pytest.mark.parametrize(
    "text",
    [
        "everyone ok with bouncing the pods?",
        "leaning towards a restart",
        "worst case we restart the pods",
        "photo-api could use a kick",
        "can't hurt to restart it",
    ],
)
def test_hears_a_proposal_that_does_not_open_its_clause(text):
    assert check(text, ADVICE, ALERT).item == RESTART


@pytest.mark.parametrize(
    "text",
    [
        "kubelet decided to restart the pods",
        "anyone know how to restart the pods?",
        "we lost 10 min to a restart",
        "nobody wants to restart the pods",
        "stop restarting the pods",
    ],
)
def test_is_silent_when_the_action_is_only_talked_about(text):
    assert check(text, ADVICE, ALERT) is None


@pytest.mark.parametrize(
    ("text", "action", "is_repeat"),
    [
        ("loosen the fuzziness", "Widened the match tolerance", True),
        ("adding more pods", "Widened the match tolerance", False),
        ("give them 90s instead of 30", "Doubled the upload timeout", True),
        ("raising the client timeout", "Raised the upstream timeout", True),
        ("lowering the client timeout", "Raised the upstream timeout", False),
        ("raising the heap", "Raised the upstream timeout", False),
        ("purging the cdn", "Purged the whole CDN", True),
        ("purging only that page from the cdn", "Purged the whole CDN", False),
    ],
)
def test_a_target_needs_a_sign_and_no_denial(text, action, is_repeat):
    assert warns(text, action) is is_repeat


@pytest.mark.parametrize(
    ("text", "is_repeat"),
    [
        ("SET GLOBAL lock_wait_timeout = 180;", True),
        ("lock_wait_timeout: 180 going out now", True),
        ("<lock_wait_timeout>180</lock_wait_timeout>, applying", True),
        ("resubmitting with --lock-wait-timeout 180", True),
        ("lock_wait_timeout = 10", False),
        ("lock_wait_timeout=50 per the config", False),
        ("is lock_wait_timeout=180 already?", False),
        ("don't set lock_wait_timeout=180", False),
    ],
)
def test_a_config_line_is_a_proposal_when_it_goes_the_recorded_way(text, is_repeat):
    assert warns(text, "Raised lock_wait_timeout from 50 to 120") is is_repeat


@pytest.mark.parametrize(
    ("text", "action", "is_repeat"),
    [
        ("would a bigger pool get us through tonight?", "Doubled the connection pool", True),
        ("more workers?", "Added workers", True),
        ("let's throw 3x the workers at it", "Added workers", True),
        ("taking write capacity to 100k", "Raised write capacity from 45,000 to 90,000", True),
        ("can we stop and start it?", "Restarted photo-api", True),
        ("shovelling the dead letters back", "Redrove the dead letters", True),
        ("clearing my browser cache", "Flushed the cache", False),
        ("restarting the grafana agent", "Restarted the workers", False),
        ("we flushed the cache once and it fell over", "Flushed the cache", False),
        ("thought about flushing the cache, decided against", "Flushed the cache", False),
        ("taking the pool down to 4", "Raised the pool from 8 to 64", False),
    ],
)
def test_hears_a_repeat_in_other_words(text, action, is_repeat):
    assert warns(text, action) is is_repeat


@pytest.mark.parametrize(
    "text",
    [
        "replicas=57",
        "ok so replicas=57 right now",
        "replicas=57, pausing the import",
        "pool size: 30",
        "pool_size=30 active=30 waiting=212",
        "current config: max_connections=900",
    ],
)
def test_a_pasted_reading_is_no_proposal(text):
    pool = Item(action="Raised the pool size from 20 to 50")
    assert check(text, ADVICE.model_copy(update={"dont": (*ADVICE.dont, pool)}), ALERT) is None


def test_an_unknown_command_is_known_by_how_it_is_invoked():
    assert warns("spooler -F --now", "Forced it through", "spooler -F")
    assert not warns("spooler -L", "Forced it through", "spooler -F")
    assert warns("statetool force-unlock 42", "Force-unlocked the state")


@pytest.mark.parametrize(
    ("applying", "is_bad"), [({"INC-2"}, True), ({"INC-1"}, False), ({"INC-1", "INC-2"}, False)]
)
def test_an_action_that_depends_is_bad_when_only_its_failure_is_the_precedent(applying, is_bad):
    success, failure = (
        Proof(ref=f"{id}#0", incident=Citation(id=id, title=""), action="Restart", outcome=outcome)
        for id, outcome in (("INC-1", Outcome.WORKED), ("INC-2", Outcome.MADE_WORSE))
    )
    advice = Advice(
        basis=Basis.PRECEDENT,
        memory="hindsight",
        precedents=tuple(Precedent(id=id, title="", applies=True) for id in applying),
        depends=(RESTART.model_copy(update={"proofs": (success, failure)}),),
    )
    objection = check("gonna bounce the pods", advice, ALERT)
    evidence = objection and (objection.item.proofs, objection.item.counter)
    assert evidence == (((failure,), (success,)) if is_bad else None)
