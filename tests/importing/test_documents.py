from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.importing.outline import outline
from bot.importing.postmortem import narrative_fields
from memory.records.record import Runbook
from tests.importing.packed import docx, pdf

TITLE = "Search is down"
CAUSE = "The index disk was full."
FIX = "We deleted the old snapshots, which fixed it."


FORMATS = {
    "a.md": f"# {TITLE}\n\n## Root cause\n{CAUSE}\n\n## Resolution\n{FIX}",
    "bold.md": f"# {TITLE}\n\n- **Root cause**: {CAUSE}\n- **Resolution:** {FIX}",
    "a.rst": f"{TITLE}\n==============\n\nRoot cause\n~~~~~~~~~~\n{CAUSE}\n\nFix\n~~~\n{FIX}",
    "a.adoc": f"= {TITLE}\n\n== Root cause\n{CAUSE}\n\n== Resolution\n{FIX}",
    "a.org": f"#+TITLE: {TITLE}\n\n* Root cause\n{CAUSE}\n* Resolution\n{FIX}",
    "a.wiki": f"h1. {TITLE}\nh2. Root cause\n{CAUSE}\nh2. Resolution\n{FIX}",
    "a.txt": f"{TITLE}\r\n\r\nROOT CAUSE\r\n{CAUSE}\r\nResolution: {FIX}".encode("utf-8-sig"),
    "no extension": f"{TITLE}\n\n1. Root cause\n{CAUSE}\n\n2. Resolution\n{FIX}",
    "a.html": f"<title>{TITLE}</title><nav>Home</nav><script>x()</script>"
    f"<table><tr><th>Root cause</th><td>{CAUSE}</td></tr></table><h2>Resolution</h2><p>{FIX}",
    "a.docx": docx(
        ("Heading1", TITLE), ("Heading2", "Root cause"), ("", CAUSE), ("", "Resolution"), ("", FIX)
    ),
    "a.pdf": pdf(
        [(9, "Acme wiki"), (20, TITLE), (12, "Root cause"), (10, "The index disk"), (9, "Page 1")],
        [(9, "Acme wiki"), (10, "was full."), (12, "Resolution"), (10, FIX), (9, "Page 2")],
    ),
}

LOG = """\
# Incident log

## 2025

### 2025-02-03 Search is down

- **Impact**: Nobody could search.
- **Resolution**: We deleted the old snapshots.

### No incidents in January

## 2024

### 2024-11-20 Mail is late

- **Impact**: Receipts took an hour.
- **Resolution**: Scaled the mailer to 8 replicas.

### YYYY-MM-DD Title

- **Impact**:
- **Resolution**:
"""


async def test_a_write_up_becomes_an_incident(bring, stored, folder, write_up):
    await bring({"2025/check out.md": write_up}, base_url="https://wiki.example/pm/")

    [incident] = await stored()
    assert incident.model_dump(exclude_defaults=True, exclude={"attempts", "digest"}) == {
        "id": "2025-03-14-checkout-cannot",
        "title": "Checkout cannot reach the orders database",
        "service": "checkout-api",
        "severity": "SEV2",
        "started_at": datetime(2025, 3, 14, 9, 5, tzinfo=UTC),
        "resolved_at": datetime(2025, 3, 14, 9, 50, tzinfo=UTC),
        "symptoms": "Customers saw errors at checkout for 45 minutes. "
        "Alert fires: connection pool exhausted",
        "root_cause": "A migration held a lock on the orders table.",
        "trigger": "Release 7.31.",
        "lesson": "Look for locks first.",
        "action_items": (
            {"text": "Set a lock timeout"},
            {"text": "Alert on lock waiters", "done": True},
        ),
        "link": "https://wiki.example/pm/2025/check%20out.md",
        "source": str(folder / "2025/check out.md"),
        "text": write_up,
    }
    assert [(one.action, one.outcome, one.quote in write_up) for one in incident.attempts] == [
        ("Restart the checkout pods", "failed", True),
        ("Cancel the migration", "worked", True),
    ]


@pytest.mark.parametrize("name", FORMATS)
async def test_every_format_is_read_alike(bring, stored, name):
    await bring({name: FORMATS[name]})

    [incident] = await stored()
    assert (incident.title, incident.root_cause) == (TITLE, CAUSE)
    assert [one.action for one in incident.attempts] == ["Delete the old snapshots"]


async def test_a_log_is_split_at_its_incidents(bring, stored, folder):
    summary = await bring({"log.md": LOG}, base_url="https://wiki.example")

    mail, search = await stored()
    assert mail.source == f"{folder}/log.md#2024-11-20 Mail is late"
    assert mail.link == "https://wiki.example/log.md#2024-11-20-mail-is-late"
    assert [one.action for one in mail.attempts] == ["Scale the mailer to 8 replicas"]
    assert search.symptoms == "Nobody could search."
    assert len(summary.files[0].notes) == 2


async def test_a_plain_text_log_is_split_too(bring, stored):
    await bring({"log.txt": "INC-11 Search down\nDisk full.\n\nINC-12 Mail late\nQueue stuck."})

    assert [one.id for one in await stored()] == ["INC-11", "INC-12"]


async def test_the_days_of_a_timeline_are_not_incidents(bring, stored):
    days = "## 2025-01-02\nWrites fail.\n## 2025-01-03\nWrites recover."
    await bring({"a.md": f"# Long outage\n## Timeline\n{days}\n## Root cause\nA bad disk."})

    assert [one.title for one in await stored()] == ["Long outage"]


async def test_a_date_left_over_from_a_copy_is_outvoted(bring, stored):
    text = "---\ndate: 2023-01-01\n---\n# Down\n## Timeline\n- 2025-05-06 10:00 It fails."
    await bring({"2025-05-06-down.md": text})

    assert (await stored())[0].started_at.date().isoformat() == "2025-05-06"


async def test_a_date_that_reads_two_ways_is_not_guessed(bring, stored):
    files = {"a.md": "# Down\nDate: 01/02/2025\n\n## Impact\nIt failed."}

    summary = await bring(files)
    assert (await stored())[0].started_at is None
    assert "--day-first" in summary.files[0].notes[0]

    await bring(files, date_order="DMY")
    assert (await stored())[0].started_at == datetime(2025, 2, 1, tzinfo=UTC)


async def test_another_language_is_searchable_and_gets_no_outcomes(bring, stored):
    text = "# Ausfall der Suche\n\n## Resolution\nRestart der Pods hat nicht geholfen.\nFixed."
    await bring({"suche.md": text.replace("Suche", "Süche")})

    [incident] = await stored()
    assert (incident.title, incident.attempts) == ("Ausfall der Süche", ())


@pytest.mark.parametrize(
    ("name", "text", "alerts"),
    [
        ("DiskAlmostFull.md", "# Disk almost full\n## Impact\nWrites fail.", ("DiskAlmostFull",)),
        ("lag.md", "# Runbook: Consumer lag\n## Root cause\nSlow consumers.", ("Consumer lag",)),
        ("runbooks/a.md", "---\nalerts: [Lag, Idle]\n---\nRestart it if down.", ("Lag", "Idle")),
    ],
)
async def test_a_runbook_is_linked_to_its_alerts_and_is_no_incident(
    bring, stored, name, text, alerts
):
    await bring({name: text})

    assert [runbook.alerts for runbook in await stored(Runbook)] == [alerts]
    assert await stored() == []


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("new.md", "# Title\n## Summary\nTODO\n## Timeline\n## Root cause\n## Lessons", "blank"),
        ("template.md", "# Outage\n## Summary\nDescribe what failed, and for whom.", "blank"),
        ("LICENSE", "No warranty against failure.", "licence"),
        ("README.md", "# Postmortems\nWe write one after each outage.", "front page"),
        ("lunch.txt", "The menu for this week is soup.", "Nothing in it"),
        ("empty.md", "", "no text"),
        ("scan.pdf", pdf([]), "OCR"),
        ("graph.png", b"\x89PNG", "picture"),
        ("old.zip", b"PK", "Unpack"),
        ("core", b"\x7fELF\0\0", "not text"),
        (".env", "TOKEN=failed", "Hidden"),
    ],
)
async def test_what_holds_no_incident_is_skipped_with_the_reason(bring, name, content, reason):
    [file] = (await bring({name: content})).files

    assert (file.status, file.records) == ("skipped", [])
    assert reason in file.notes[0]


async def test_a_filled_in_template_is_an_incident(bring, stored):
    await bring({"copy of template.md": f"# Postmortem template\n## Resolution\n{FIX}"})

    assert len(await stored()) == 1


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("cut.pdf", b"%PDF-1.7 and no more", "damaged"),
        ("cut.docx", b"PK", "damaged"),
        ("huge.md", b"x" * 6_000_000, "larger than"),
        ("bomb.docx", docx(padding=30_000_000), "expands"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_file_fails_alone(bring, stored, write_up, name, content, reason):
    summary = await bring({name: content, "z.md": write_up})

    assert [file.status for file in summary.files] == ["failed", "added"]
    assert reason in summary.files[0].errors[0]


async def test_a_file_name_in_another_encoding_is_no_obstacle(bring, write_up):
    summary = await bring({"caf\udce9.md": write_up}, base_url="https://wiki.example")

    assert summary.files[0].status == "added"
    assert "caf\ufffd.md" in summary.model_dump_json()


async def test_a_link_out_of_the_folder_is_not_followed(bring, stored, folder, write_up):
    (folder.parent / "private.md").write_text(write_up)
    (folder / "link.md").symlink_to(folder.parent / "private.md")

    assert [file.status for file in (await bring()).files] == ["skipped"]


async def test_secrets_are_masked_and_quotes_still_match(bring, stored):
    secret = "postgres://app:hunter2hunter2@db/orders"
    await bring({"a.md": f"# Down\n## Fix\nWe changed the DSN to {secret} and it recovered."})

    [incident] = await stored()
    assert "hunter2" not in incident.model_dump_json()
    assert incident.attempts[0].quote in incident.text


PIECES = ["# ", "## Timeline", "Fix: ", "**", "|", "---", "```", "<!--", "- ", "10:00 ", "\n", FIX]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)).map("".join))
def test_any_text_has_passages_and_quotes_that_are_verbatim(text):
    sections = outline(text)
    for passage in (passage for section in sections for passage in section.passages):
        assert text.startswith(passage.text, passage.start)
    assert all(one.quote in text for one in narrative_fields(text, sections)["attempts"])
