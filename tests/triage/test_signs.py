import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.triage.measures import OPPOSED
from bot.triage.signs import CLEAR_GAP, complaints, contrasts, read_signs


def widest_gap(today, then):
    return max((each.gap for each in contrasts(read_signs(today), read_signs(then))), default=0)


@pytest.mark.parametrize(
    ("today", "then"),
    [
        ("waiters=204", "waiters=0"),
        ("cpu at 97%", "cpu: 6%"),
        ("await=2s", "await=20ms"),
        ("free=2gb", "free=20MB"),
        ("heap=2Gi/8Gi", "heap=4096Mi/4096Mi"),
        ("used=40 limit=40", "used=30 limit=75"),
        ("300 blocked", "2 blocked"),
        ("stage=upload", "stage=connect"),
        ("fans spinning | no link flaps", "no alarms | link flaps on port 4"),
        ("no network partition", "Network partition detected"),
        ("the vendor API is healthy", "vendor API returns 503"),
    ],
)
def test_signs_that_disagree(today, then):
    assert widest_gap(today, then) >= CLEAR_GAP


@pytest.mark.parametrize(
    ("today", "then"),
    [
        ("waiters=204", "waiters=358"),
        ("lag=1,200,000", "lag=900k"),
        ("await=1s", "await=900ms"),
        ("share=0.1%", "share=0.4%"),
        ("pod=web-1 at 10:42:07 version=3.1.0", "pod=web-22 at 01:00:00 version=300.0.9"),
        ("no space left on device", "no space left on device"),
        ("no rebalances", "rebalances=0"),
        ("no session cookie", "session cookie absent"),
        ("no OutOfMemoryError", "cgroup out of memory"),
        ("disks fine", "disks were replaced in May"),
    ],
)
def test_signs_that_do_not_disagree(today, then):
    assert widest_gap(today, then) < CLEAR_GAP


@pytest.mark.parametrize(
    "text", ["pod is not healthy", "no healthy upstream", "rate 14x normal", "612GB (normal 20GB)"]
)
def test_a_complaint_may_use_a_word_of_health(text):
    assert complaints(text) == text


@given(st.text(alphabet="ab no=:/%.,()\n0179٣Gims", max_size=200) | st.text())
def test_a_text_never_disagrees_with_itself(text):
    assert widest_gap(text, text) == 0
    assert 0 <= widest_gap(text, "a=0 b=1/3 no ab") <= OPPOSED
