"""Whatever was recorded, Slack takes the blocks, and no text pings or forges a link."""

import json
import re
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from bot.teaching.form import MOST_STEPS, lesson_of
from handlers.slack.blocks import actions, button, fit, section
from handlers.slack.card import card
from handlers.slack.lessons.incident_modals import publish_modal
from handlers.slack.lessons.teach_form import Layout, teach_modal
from handlers.slack.markup import code, trim
from handlers.slack.why import why_modal
from hotstove_sandbox import check_blocks, check_view
from memory.records.advice import Advice, Cause, Citation, Diagnosis, Item, Note, Precedent, Proof
from memory.records.episode import Ending, Episode
from memory.records.form import Form
from memory.records.incident import Attempt, Incident
from memory.records.reading import Kind, Reading

NOW = datetime(2026, 6, 1, tzinfo=UTC)
TRAPS = ["<!channel>", "<@U123>", "<https://evil.example|ok>", "&", "```", "*", "\n", " ", "火"]

words = st.builds(
    lambda parts, times: "".join(parts) * times,
    st.lists(st.sampled_from(TRAPS) | st.text(max_size=8), max_size=5),
    st.sampled_from([1, 1, 40, 1500]),
)
maybe = st.none() | words
links = st.none() | st.just("https://wiki.example/a?b=1&c=2") | words


def some(strategy, most=4):
    return st.lists(strategy, max_size=most).map(tuple)


citations = st.builds(Citation, id=words, title=words, link=links, at=st.just(NOW))
proofs = st.builds(Proof, incident=citations, action=words, why=words, sign=maybe)
items = st.builds(
    Item,
    action=words,
    proofs=some(proofs, 2),
    counter=some(proofs, 1),
    **dict.fromkeys(("command", "caveat", "mismatch", "check", "rule"), maybe),
)
precedents = st.builds(
    Precedent, id=st.just("I"), title=words, cause=words, signs=some(words), applies=st.booleans()
)
advices = st.builds(
    Advice,
    precedents=some(precedents, 2),
    likely_cause=maybe,
    causes=some(st.builds(Cause, cause=words, incidents=some(citations), sign=maybe, fix=maybe), 2),
    dont=some(items, 3),
    steps=some(items, 3),
    depends=some(items, 1),
    rules=some(words, 2),
    runbook=st.none() | citations,
    open_items=some(st.builds(Note, text=words, incident=citations), 2),
    diagnosis=st.none() | st.builds(Diagnosis, text=words, checks=some(words, 2)),
)
attempts = st.builds(
    Attempt, number=st.just(0), action=words, why=words, command=maybe, caveat=maybe, quote=maybe
)
incidents = st.builds(
    lambda attempt, count, **texts: Incident(
        id="I",
        attempts=[attempt.model_copy(update={"number": n}) for n in range(count)],
        **texts,
    ),
    attempts,
    st.sampled_from([0, 2, 120]),
    **dict.fromkeys(("title", "alert", "symptoms", "root_cause", "lesson"), words),
)


def episode(title, **fields):
    reading = Reading(kind=Kind.ALERT, title=title, text=title, name=title)
    times = {"opened_at": NOW, "seen_at": NOW}
    names = dict.fromkeys(("id", "problem", "channel", "audience"), "C1")
    return Episode(ts=None, reading=reading, **times, **names, **fields)


def assert_harmless(blocks):
    markup = "\n".join(re.findall(r'"mrkdwn", "text": "((?:[^"\\]|\\.)*)"', json.dumps(blocks)))
    assert not re.search(r"<(!channel|@|https://evil)", markup)


@given(words, advices)
def test_any_card_is_accepted_and_keeps_its_warning_and_buttons(title, advice):
    blocks = fit(card(episode(title, recalled=advice)).blocks)
    check_blocks(blocks)
    assert_harmless(blocks)
    assert "Don't do this" in json.dumps(blocks)
    assert blocks[-1]["type"] == "actions"


@given(words, advices, incidents)
def test_any_evidence_is_accepted(title, advice, incident):
    view = why_modal(episode(title, recalled=advice), {"I": incident})
    check_view(view)
    assert_harmless(view)


@given(incidents)
def test_any_incident_can_be_shown_and_edited(incident):
    form = Form(
        id="f",
        at=NOW,
        by="U1",
        audience="C1",
        incident="I",
        advised=True,
        shown=lesson_of(incident),
    )
    editing = teach_modal(form, form.shown, Layout(form="f", rows=MOST_STEPS, expanded=True))
    resolution = fit(card(episode("t", ending=Ending.TAUGHT), incident).blocks)
    check_view(editing), check_view(publish_modal(incident)), check_blocks(resolution)
    assert_harmless([publish_modal(incident), resolution])
    assert editing["blocks"][-1]["block_id"] == "publish"


@given(st.integers(5, 60))
def test_a_cut_splits_no_entity_link_or_code_block(limit):
    kept = trim("a &amp; <https://x.example|b> ```c &lt; d``` and then some more words", limit)
    assert len(kept) <= limit
    assert kept.count("<") == kept.count(">")
    assert kept.count("&") == kept.count(";")
    assert kept.count("```") % 2 == 0


def test_a_command_keeps_the_backtick_that_ends_it():
    assert code("kill `pgrep java`") == "```kill `pgrep java`\n```"


def test_a_message_that_loses_its_end_says_so():
    *_, note, buttons = fit([*[section("x" * 2000)] * 9, actions(button("Why?", "why"))])
    assert "too long" in str(note)
    assert buttons["type"] == "actions"
