import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.episodes.replay import read_history
from bot.reading import (
    Services,
    condense,
    flatten,
    read_message,
    read_requested,
    read_text,
)
from bot.reading.layout import MAX_CHARACTERS
from bot.reading.logs import MAX_LENGTH
from bot.reading.naming import MAX_NAME
from memory.records.reading import Kind

SERVICES = Services(["cart-api", "", "-"], {"cart": "cart-api"})
KEYS = [
    "type",
    "subtype",
    "text",
    "blocks",
    "attachments",
    "elements",
    "fields",
    "title",
    "value",
    "color",
    "message",
    "rows",
    "files",
    "previous_message",
    "ts",
    "thread_ts",
    "bot_id",
    "bot_profile",
    "username",
    "fallback",
    "url",
    "style",
    "title_link",
]
PIECES = [
    *[
        "[FIRING:1]",
        "[RESOLVED]",
        "ALERT",
        "deployed",
        "service:",
        "env=",
        "severity:",
        "host:",
        "Tags:",
        "```",
        "`",
        "*",
        "_",
        "~",
        "<",
        ">",
        "|",
        "(",
        ")",
        "[",
        "]",
        ":",
        ":x:",
        "&amp;",
        "<!",
        "<@U1>",
        "https://",
        "cart-api",
        "障害",
        "🔥",
        "İ",
        "²",
        "section",
        "rich_text_section",
        "table",
        "link",
        "message_changed",
        "#a30200",
    ],
    *" \n\t\x00\ud800",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=14).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=20,
)
events = st.dictionaries(st.sampled_from(KEYS), values, max_size=5).map(
    lambda event: event | {"bot_id": "B1"}
)


@given(st.lists(events, max_size=3))
def test_malformed_events_are_read_and_only_alerts_get_a_group(history):
    for reading, group in read_history(history, SERVICES):
        assert (reading.kind is Kind.ALERT) == (reading.state is not None)
        assert reading.kind is Kind.ALERT or group is None


@given(events)
def test_any_message_can_be_read_on_request(message):
    assert read_requested(message, SERVICES).kind is Kind.ALERT
    assert isinstance(flatten(message), str)


@given(texts, texts)
def test_any_alert_can_be_stored_and_joins_its_own_repeat(title, text):
    event = {"bot_id": "B1", "attachments": [{"title": f"[FIRING:1] {title}", "text": text}]}

    (reading, group), (_, repeat_group) = read_history([event, event], SERVICES)

    assert group == repeat_group
    assert reading.model_validate_json(reading.model_dump_json()) == reading


@given(texts)
def test_any_text_is_an_alert(text):
    assert read_text(text, SERVICES).kind is Kind.ALERT


@given(st.lists(texts, min_size=1, max_size=5))
def test_a_condensed_paste_is_bounded(lines):
    assert len(condense("\n".join(lines * 300))) <= MAX_LENGTH


@pytest.mark.parametrize("unit", ["a", "a-", "1.", "*a ", " _a", "<http://", "(", "a: ", "\n", "`"])
def test_a_huge_message_gives_a_small_reading(unit):
    message = {"bot_id": "B1", "text": "ALERT: " + unit * 1_000_000}

    reading = read_message(message, SERVICES)

    assert len(reading.text) <= MAX_LENGTH
    assert len(reading.name or "") <= MAX_NAME
    assert len(flatten(message)) <= MAX_CHARACTERS


def test_nesting_past_any_real_message_is_ignored():
    block = {"type": "section", "text": "unreachable"}
    for _ in range(50_000):
        block = {"type": "rich_text", "elements": [block]}

    assert flatten({"blocks": [{"type": "header", "text": "Disk full"}, block]}) == "Disk full"
