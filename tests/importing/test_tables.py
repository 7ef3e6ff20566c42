import json
from datetime import UTC, datetime

import pytest

CSV = """\
Incident ID,Title,Service,Severity,Date,Root Cause,What didn't work,Resolution
INC-1,Search is down,search,2,2025-03-14 09:05,"The disk, again",\
Restarted the nodes,Deleted old snapshots
"""


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.replace(",", ";").replace("disk;", "disk,"),
        CSV.replace(",", "\t").replace("disk\t", "disk,"),
        f"Incidents, first quarter\n\n{CSV},,,\n",
        CSV.replace("Root Cause", "ROOT_CAUSE").replace("2025-03-14", "14 March 2025"),
    ],
)
async def test_a_spreadsheet_row_becomes_an_incident(bring, stored, content):
    await bring({"a.csv": content})

    [incident] = await stored()
    assert (incident.id, incident.title, incident.service) == ("INC-1", "Search is down", "search")
    assert incident.started_at == datetime(2025, 3, 14, 9, 5, tzinfo=UTC)
    assert (incident.root_cause, incident.symptoms) == ("The disk, again", "")
    assert [(one.action, one.outcome) for one in incident.attempts] == [
        ("Restart the nodes", "failed"),
        ("Delete old snapshots", "worked"),
    ]


async def test_a_date_that_reads_two_ways_needs_an_option(bring, stored):
    files = {"a.csv": "title,date\nSearch is down,01/02/2025\n"}

    [error] = (await bring(files)).files[0].errors
    assert error.startswith("Line 2: '01/02/2025' could be two dates")

    await bring(files, date_order="MDY")
    assert (await stored())[0].started_at == datetime(2025, 1, 2, tzinfo=UTC)


async def test_a_date_at_the_end_of_time_fails_only_its_row(bring, stored):
    await bring({"a.csv": "title,date\nDown,9999-12-31 23:59 -12:00\nSlow,2025-03-14\n"})

    assert [incident.title for incident in await stored()] == ["Slow"]


async def test_a_row_with_shifted_cells_fails_and_the_rest_is_kept(bring, stored):
    summary = await bring({"a.csv": "id,title\n1,Down, badly\n2,Slow\n"})

    assert summary.files[0].errors[0].startswith("Line 2: It has more cells")
    assert [one.title for one in await stored()] == ["Slow"]


async def test_rows_with_one_title_stay_apart(bring, stored):
    await bring({"a.csv": "title,cause\nDown,A bad disk\nDown,A bad deploy\n"})

    assert {one.root_cause for one in await stored()} == {"A bad disk", "A bad deploy"}


async def test_terse_cells_give_attempts_too(bring, stored):
    cells = "Down,Restart the pods; scale up workers,Rollback to v2"
    await bring({"a.csv": f"title,failed attempts,fix\n{cells}\n"})

    assert [(one.action, one.outcome) for one in (await stored())[0].attempts] == [
        ("Restart the pods", "failed"),
        ("Scale up workers", "failed"),
        ("Rollback to v2", "worked"),
    ]


async def test_a_table_of_something_else_is_skipped(bring):
    [file] = (await bring({"a.csv": "x,y\n1,2\n"})).files

    assert file.status == "skipped"


@pytest.mark.parametrize(
    "export",
    [
        {
            "incidents": [
                {
                    "id": "OPS-7",
                    "type": "incident",
                    "title": "Search is down",
                    "service": {"id": "P1", "summary": "search"},
                    "created_at": "2025-03-14T09:05:00Z",
                }
            ],
            "more": False,
        },
        {
            "issues": [
                {
                    "id": "10001",
                    "key": "OPS-7",
                    "fields": {
                        "summary": "Search is down",
                        "description": "Nobody can search at all.",
                        "components": [{"name": "search"}],
                        "created": "2025-03-14T10:05:00.000+0100",
                    },
                }
            ]
        },
        [
            {
                "Number": "OPS-7",
                "shortDescription": "Search is down",
                "App": "search",
                "Opened": 1741943100,
            }
        ],
    ],
)
async def test_a_trackers_json_is_read(bring, stored, export):
    await bring({"a.json": json.dumps(export, indent=2)})

    [incident] = await stored()
    assert (incident.id, incident.title, incident.service) == ("OPS-7", "Search is down", "search")
    assert incident.started_at == datetime(2025, 3, 14, 9, 5, tzinfo=UTC)
