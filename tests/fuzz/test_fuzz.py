"""Every parser, on text spliced from real messages, documents and diffs.

A longer run: pytest tests/fuzz --hypothesis-profile=fuzz
"""

import json
import re
from contextlib import suppress
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from bot.actions import proposed_actions, same_action
from bot.actions.evidence import evidence_in
from bot.actions.speech import refused_actions
from bot.actions.vocabulary import vocabulary
from bot.diagnosis import checked_prose
from bot.episodes.replay import read_history
from bot.importing.contents import Options
from bot.importing.files import File
from bot.importing.reading import read_contents
from bot.reading import condense, flatten, read_requested, read_text
from bot.reading.logs import MAX_LENGTH
from bot.reading.markup import plain, unescape
from bot.review.diffs import diff_moves
from bot.review.hunks import hunks_of
from bot.review.prose import prose_moves
from bot.teaching.conversation import read_conversation
from bot.triage.security import indicators
from bot.triage.signs import contrasts, read_signs
from handlers.demo.scenarios import BLOCKED, CHANGE
from handlers.slack import markup
from memory.errors import Refused
from memory.masking import Masker
from memory.query import query_of
from memory.records.episode import Message
from memory.records.record import RECORD

EVENTS = [
    json.loads(path.read_bytes())["event"]
    for path in sorted((Path(__file__).parents[1] / "reading" / "messages").glob("*.json"))
]
DOCUMENT = """\
---
title: Checkout cannot reach its database
date: 2025-03-14 09:05 UTC
---
# Postmortem: checkout, 14/03/2025
Severity: SEV2
## Timeline
| Time | Event |
|---|---|
| 09:12 | We restarted the pods, but it didn't help. |
- 09:41 +02:00 Rolled back to v1.2 with `helm rollback cart 7`, which fixed it.
Root cause
==========
A migration held a lock. [More](https://example.com/a) <!-- unsure -->
**Action items:**
- [x] Set a timeout of 30s"""
TALK = """\
should we scale cart-api from 3 to 10? don't flush the cache
ok restarting the workers, then ```kubectl -n prod delete pod/a-1 && psql -c 'select 1'```
no change, that made it worse
root cause was the deploy; p99=2.5s 93% errors 3/4 up from 10.0.0.7 user=bob
password: hunter2 Authorization: Bearer abc123def456 redis://:pw@cache"""
LINES = [*DOCUMENT.splitlines(), *TALK.splitlines(), *CHANGE.splitlines(), *BLOCKED]
WORDS = sorted({word for line in LINES for word in line.split()})
ODDITIES = [
    *"\n\r\t\0 *_~`<>|&\"'()[]{}:=#,.-\\İß²٣½障🔥\u202e\u200b\xa0\u2028",
    *["```", "&amp;", "<!channel>", "<@U1>", "<https://a.example|b>", "@@ -1 +1 @@", "9" * 5000],
    *["1e999", "-0", "0/0", "0001-01-01T00:00+14:00", "9999-12-31 23:59 -12:00", "25:61", "31/02"],
]

pieces = st.sampled_from(WORDS) | st.sampled_from(ODDITIES) | st.text(max_size=3)
joints = st.sampled_from(["", " "])


@st.composite
def spliced(draw, original):
    """A real text, with some stretches of it replaced."""
    text = draw(original)
    for _ in range(draw(st.integers(0, 3))):
        start, length = draw(st.integers(0, len(text))), draw(st.integers(0, 12))
        text = text[:start] + draw(pieces) + text[start + length :]
    return text


lines = spliced(st.sampled_from(LINES)) | st.builds(str.join, joints, st.lists(pieces, max_size=12))
texts = st.lists(lines, max_size=8).map("\n".join) | spliced(st.sampled_from([DOCUMENT, CHANGE]))
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | lines,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(pieces, inner, max_size=3),
    max_leaves=4,
)
FIELDS = """id type title service started_at resolved_at date duration attempts action_items
audience root_cause resolution description severity link text"""
attempts = st.fixed_dictionaries({"action": lines, "outcome": st.just("worked") | values})
rows = st.dictionaries(st.sampled_from(FIELDS.split()), values | st.lists(attempts, max_size=2))


def places_in(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places_in(child)


@st.composite
def events(draw):
    """A real sender's message, with a few of its values damaged."""
    event = json.loads(json.dumps(draw(st.sampled_from(EVENTS))))
    for node, key in draw(st.lists(st.sampled_from(list(places_in(event))), max_size=3)):
        node[key] = draw(spliced(st.just(str(node[key]))) | values)
    return event


def imported(name, text):
    """Its records, each of which must be readable once stored. No parser may trip."""
    file, options = File(Path(name), Path(name)), Options("workspace", None, None)
    try:
        contents = read_contents(file, text.encode(), options, Masker())
    except Refused as refusal:
        assert "damaged" not in str(refusal)
        return []
    records = [entry.record for entry in contents.entries]
    assert [RECORD.validate_json(record.model_dump_json()) for record in records] == records
    return records


@given(st.lists(events(), min_size=1, max_size=2))
def test_a_damaged_message_is_masked_and_read(history):
    masked = Masker().data(history)
    readings = [reading for reading, _ in read_history(masked)] + [read_requested(masked[0])]
    assert all(len(reading.text) <= MAX_LENGTH for reading in readings)
    assert isinstance(flatten(masked[0]), str)


@given(texts)
def test_a_paste_is_read_and_searched_for(text):
    reading = read_text(text)
    assert max(len(reading.text), len(condense(text))) <= MAX_LENGTH
    assert all(weight > 0 for weight in query_of(reading.text, {}).weights.values())


@given(texts)
def test_masking_is_stable(text):
    masker = Masker([r"ACME-\d+"])
    assert masker.text(masker.text(text)) == masker.text(text)


@given(texts, lines)
def test_a_message_is_read_for_actions_and_evidence(text, other):
    for proposal in proposed_actions(text) + refused_actions(text):
        assert proposal.text.strip()
        assert same_action(proposal, other) == same_action(other, proposal)
    assert evidence_in(text) != ""


@given(texts)
def test_a_change_is_cut_into_hunks(text):
    with suppress(Refused):
        for hunk in hunks_of(text):
            known = vocabulary()
            moves = diff_moves(hunk, known) if hunk.is_diff else prose_moves(hunk.text, known)
            assert all(move.weight > 0 for move in moves)


@given(st.sampled_from(["a.md", "a.txt", "a.html", "a.rst"]), texts)
def test_a_document_is_imported_or_refused(name, text):
    assert all(record.id for record in imported(name, text))


@given(st.sampled_from(["a.json", "a.jsonl"]), rows)
def test_a_row_is_imported_or_refused(name, row):
    assert len(imported(name, json.dumps({"title": "Outage"} | row))) <= 1


@given(st.lists(st.sampled_from(FIELDS.split()), min_size=1), st.lists(lines, max_size=8))
def test_a_table_is_imported_or_refused(header, cells):
    text = f"title,{','.join(header)}\nOutage,{','.join(cells)}"
    assert all(record.id for record in imported("a.csv", text))


@given(st.lists(st.tuples(st.sampled_from(["U1", "U2"]), lines), max_size=8))
def test_a_conversation_is_read(said):
    thread = {"channel": "C1", "episode": "e", "audience": "C1"}
    messages = [
        Message(ts=f"{n}.0", by=by, text=text, **thread) for n, (by, text) in enumerate(said)
    ]
    assert all(one.action.strip() for one in read_conversation(messages, "cart-api").tries)


@given(texts, texts)
def test_signs_are_read_and_compared(today, then):
    assert all(0 <= each.gap <= 2 for each in contrasts(read_signs(today), read_signs(then)))
    assert all(indicators(today))


@given(texts)
def test_a_models_prose_keeps_no_link_or_mention(text):
    assert not re.search(r"https?://\w|<[!@]\w", checked_prose(text, ()))


@given(texts, st.integers(5, 300))
def test_no_text_can_ping_link_or_leave_its_code_block(text, limit):
    line, block = markup.text(text, limit), markup.code(text, limit)
    assert not re.search(r"[<>\n]|```", line)
    assert not re.search(r"[<>]|```", block[3:-3])
    assert len(unescape(line).replace(markup.ZERO_WIDTH, "")) <= limit
    assert re.fullmatch(r"<https?://[^<>|]+\|[^<>]*>|[^<>]*", markup.link(f"https://{text}", text))
    assert len(plain(text)) <= len(text)
