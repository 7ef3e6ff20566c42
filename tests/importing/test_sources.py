"""The habits of the tools that teams keep their incidents in."""

import json
from datetime import UTC, datetime

import pytest


def outcomes(incident):
    return [(one.action, one.outcome) for one in incident.attempts]


async def test_jira_comments_in_a_csv_are_a_timeline(bring, stored):
    comments = [
        "14/Mar/25 9:20 AM;5b10ac8d;Restarted nginx. No change.",
        "14/Mar/25 9:55 AM;5b10ac8d;Rotated the password. Logins are working again.",
    ]

    await bring({"a.csv": "Summary,Issue key,Comment,Comment\n502s,OPS-7," + ",".join(comments)})

    [incident] = await stored()
    assert outcomes(incident) == [("Restart nginx", "failed"), ("Rotate the password", "worked")]


async def test_jira_rich_text_and_pages_of_comments_are_read(bring, stored):
    runs = [{"type": "text", "text": text} for text in ("Mail failed because of ", "a quota.")]
    comments = [{"body": "Restarted the mailer, still failing."}, {"body": "Asked the vendor."}]
    fields = {
        "summary": "No mail",
        "resolutiondate": "2025-04-02T10:00:00.000+0200",
        "description": {"type": "doc", "content": [{"type": "paragraph", "content": runs}]},
        "comment": {"comments": comments, "total": 2},
    }

    await bring({"a.json": json.dumps({"issues": [{"key": "OPS-9", "fields": fields}]})})

    [incident] = await stored()
    assert incident.root_cause == "Mail failed because of a quota."
    assert incident.resolved_at == datetime(2025, 4, 2, 8, tzinfo=UTC)
    assert outcomes(incident) == [("Restart the mailer", "failed")]


async def test_an_email_is_read_as_it_was_written(bring, stored):
    mail = (
        "Subject: =?UTF-8?Q?VPN_outage_=E2=80=93_Tuesday?=\n"
        "Date: Wed, 12 Feb 2025 09:14:00 +0100\n"
        "Content-Type: text/plain; charset=UTF-8\n"
        "Content-Transfer-Encoding: quoted-printable\n\n"
        "We rebooted the concen=\ntrator, which didn=E2=80=99t help.\n"
    )

    await bring({"a.eml": mail})

    [incident] = await stored()
    assert incident.title == "VPN outage – Tuesday"
    assert incident.started_at == datetime(2025, 2, 12, 8, 14, tzinfo=UTC)
    assert outcomes(incident) == [("Reboot the concentrator", "failed")]


async def test_a_wiki_table_gives_the_cause_without_the_footer(bring, stored):
    page = (
        "<h1>Search is empty</h1><table><tr><td>Affected product(s)</td><td>Catalog Search</td>"
        "</tr><tr><td>Five whys root cause identification</td><td>An empty index.</td></tr></table>"
        "<div id='footer'>Document generated on Jul 01, 2024</div>"
    )

    await bring({"a.html": page})

    [incident] = await stored()
    assert (incident.service, incident.root_cause) == ("Catalog Search", "An empty index.")


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("Date: March 4, 2025 2:15 PM (PST)", datetime(2025, 3, 4, 22, 15, tzinfo=UTC)),
        ("Date: 04-Mar-2025", datetime(2025, 3, 4, tzinfo=UTC)),
        ("Datum: 4. März 2025", datetime(2025, 3, 4, tzinfo=UTC)),
        ("2025年3月4日に発生しました。", datetime(2025, 3, 4, tzinfo=UTC)),
    ],
)
async def test_a_date_is_read_as_its_author_writes_it(bring, stored, line, start):
    await bring({"a.md": f"# Checkout\n\n{line}\n\n## Root cause\n\nA lock."})

    assert (await stored())[0].started_at == start


@pytest.mark.parametrize(
    ("impact", "service"),
    [
        ("Calls to billing-api failed.", "billing-api"),
        ("Calls from cart-api to billing-api failed.", None),
        ("A denial-of-service attack took the self-service portal down.", None),
    ],
)
async def test_the_one_service_that_the_symptoms_name_is_taken(bring, stored, impact, service):
    await bring({"a.md": f"# Outage\n\n## Impact\n\n{impact}"})

    assert (await stored())[0].service == service


@pytest.mark.parametrize(
    ("title", "impact", "service"),
    [
        ("Checkout is down", "Calls to billing-api failed.", "checkout"),
        ("The till is slow", "Queues grew.", "point-of-sale"),
        ("Checkout and the till are down", "Nobody could pay.", None),
        ("Grafana is down", "The Grafana pod crashed.", None),
    ],
)
async def test_a_title_names_a_known_service(bring, stored, title, impact, service):
    await bring({"z.csv": "id,title,service\nZ,Slow,checkout"})

    await bring({"a.md": f"# {title}\n\n## Impact\n\n{impact}"}, aliases={"till": "point-of-sale"})

    assert [one.service for one in await stored() if one.id != "Z"] == [service]


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.csv", "a.eml"])
@pytest.mark.parametrize("encoding", ["cp1251", "utf-16"])
async def test_text_that_is_not_utf_8_is_refused(bring, stored, name, encoding):
    text = "title,root cause\nСбой оплаты 2025-03-01,Платежи не проходили"

    [file] = (await bring({name: text.encode(encoding)})).files

    assert file.errors == ["It is not UTF-8 text. Save it as UTF-8 and import it again."]
    assert await stored() == []


@pytest.mark.parametrize(("harm", "fixes"), [("Deleting", ["Drain the nodes"]), ("Draining", [])])
async def test_harm_in_the_summary_refutes_only_the_step_that_it_names(bring, stored, harm, fixes):
    timeline = "- 09:00 Requests fail\n- 09:10 Drained the nodes\n- 09:15 Checkout recovers"

    await bring({"a.md": f"## Summary\n{harm} the nodes made it worse.\n## Timeline\n{timeline}"})

    [incident] = await stored()
    assert [one.action for one in incident.attempts if one.outcome == "worked"] == fixes
