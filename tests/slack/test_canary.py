"""Secrets and a private lesson go in by every way, and are looked for in all that comes out."""

import json
import logging
import re
import stat
from contextlib import asynccontextmanager
from datetime import timedelta

import aiohttp
import pytest
from aiohttp import web
from sqlalchemy import Engine, event

from bot.reports.scheduling import ask_for_digests
from handlers.cli import advising, backfill, correcting, importing, incidents, operating, reading
from handlers.demo.scenarios import NEW, REWORDED
from handlers.logs import OWN, configure_logs
from handlers.questions import QUESTIONS
from handlers.settings import variable
from handlers.slack.commands.dispatch import ON_ITS_WAY
from handlers.slack.commands.table import COMMANDS
from handlers.web.server import listening
from hotstove_sandbox import text_of
from memory.credentials import MASK
from memory.hindsight import Address
from tests.importing.packed import docx, pdf

SECRET = re.compile(r"q7rw\w*", re.IGNORECASE)
PRIVATE = re.compile(r"wombat\w*", re.IGNORECASE)  # in every text, id and service of the channel
OWN_PATTERN = r"ACME-\w+"
API_TOKEN = "for-the-test"
SYMPTOMS = REWORDED[1]
TALLIES = ("status", "list", "drafts", "duplicates", "rule list", "stats", "digest", "channel log")
TALLIES += ("playbook", "playbook backfired", "playbook actions", "playbook recurring")


def secret(way):
    """Named for its way in, so that a failure says where to look."""
    return f"q7Rw{way}Zk9x4Tb8Lm2Pv6Hs"


def spill(way):
    value = secret(way)
    forms = (f"postgres://app:{value}@db/x", "gh" + f"p_{value}", f"ACME-{value}")
    return " ".join([*forms, f"*password*={value}", f"Authorization: Bearer {value}"])


def private_key(way):
    begin, end = (f"-----{edge} PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
    return f"{begin}\n{secret(way)}\n{secret(way)}\n{end}"


def documents():
    def told(way):
        return (
            f"Wombat {way} outage",
            "Root cause",
            f"{SYMPTOMS}. The wombat job had {spill(way)} in it.",
            "Resolution",
            "We restarted the wombat workers, which made it worse.",
        )

    def row(way):
        return {"title": told(way)[0], "service": "wombat-api", "root_cause": told(way)[2]}

    native = {"id": "WOMBAT-1", "action_items": ["Feed the wombat"], "lesson": private_key("Jsonl")}
    return {
        "a.md": "# {}\n## {}\n{}\n## {}\n{}\n".format(*told("Md")) + private_key("Md"),
        "a.html": "<h1>{}</h1><h2>{}</h2><p>{}</p><h2>{}</h2><p>{}".format(*told("Html")),
        "a.docx": docx(*(("Normal", line) for line in told("Docx"))),
        "a.pdf": pdf([(9, line) for line in told("Pdf")]),
        "a.csv": 'title,service,root cause\n{},{},"{}"'.format(*row("Csv").values()),
        "a.json": json.dumps([row("Json") | {"notes": {"password": secret("Json")}}]),
        "a.jsonl": json.dumps(row("Jsonl") | native),
    }


@asynccontextmanager
async def tapped(address, requests):
    """The same Hindsight, with each request to it written down."""

    async def relay(request):
        body = await request.read()
        requests.append(f"{request.method} {request.path_qs} {body.decode()}")
        headers = {k: v for k, v in request.headers.items() if k.lower() != "host"}
        url = address.url + request.raw_path
        async with http.request(request.method, url, data=body, headers=headers) as answer:
            body, kind = await answer.read(), answer.content_type
        return web.Response(status=answer.status, body=body, content_type=kind)

    routes = [web.route("*", "/{path:.*}", relay)]
    async with aiohttp.ClientSession() as http, listening(routes, "127.0.0.1", 0) as port:
        yield Address(f"http://127.0.0.1:{port}", address.api_key)


@pytest.fixture
def statements():
    """All that is said to the database, since a job's row is gone before a file could show it."""
    said = []

    def note(parameters, **_):
        said.append(repr(parameters))

    event.listen(Engine, "before_cursor_execute", note, named=True)
    yield said
    event.remove(Engine, "before_cursor_execute", note)


@pytest.fixture
async def wired(team, groq, monkeypatch, caplog, capsys, tmp_path_factory):
    """Every dependency and the API are on, the log is at its fullest, and the CLI is set alike."""
    monkeypatch.setattr(logging.root, "handlers", [])
    for name in OWN:
        caplog.set_level(logging.DEBUG, name)  # which is undone afterwards
    monkeypatch.chdir(tmp_path_factory.mktemp("operator"))
    team.to_hindsight = []
    async with tapped(team.hindsight, team.to_hindsight) as team.hindsight:
        given = {"groq_api_key": groq.key, "groq_base_url": groq.url, "api_token": API_TOKEN}
        given |= {"tokens_per_minute": 10**6, "tokens_per_day": 10**8}
        await team.start(**given, secret_patterns=re.compile(OWN_PATTERN))
        given |= {"secret_patterns": OWN_PATTERN, "data_dir": team.folder}
        given |= {"slack_bot_token": team.slack.bot_token, "slack_app_token": team.slack.app_token}
        given |= {"slack_api_url": team.slack.api_url, "hindsight_url": team.hindsight.url}
        for name, value in (given | {"hindsight_api_key": team.hindsight.api_key or ""}).items():
            monkeypatch.setenv(variable(name), str(value))
        yield team
        await team.stop()


async def outcome(team, deed, person):
    """The answer or the modal that something leads to, past any word that it is on its way."""
    seen, modal = {message["ts"] for message in person.ephemerals}, person.modal
    await deed

    def answers():
        later = [message for message in person.ephemerals if message["ts"] not in seen]
        return [m for m in later if m["text"] != ON_ITS_WAY]

    await team.slack.until(lambda: answers() or person.modal not in (None, modal))
    return answers()[0] if answers() else person.modal


async def run(team, words, channel, person=None):
    person = person or team.on_call
    shown = await outcome(team, person.command(channel, f"/hotstove {words}"), person)
    if shown is person.modal:
        await person.close_modal()
    return shown


async def tallies(team, person):
    """All that counts or lists, without the time of day."""
    shown = {words: await run(team, words, team.alerts, person) for words in TALLIES}
    published = len(team.slack.calls_to("views.publish"))
    person.open_home()
    await team.slack.until(lambda: team.slack.calls_to("views.publish")[published:])
    texts = {words: text_of(each) for words, each in (shown | {"home": person.home}).items()}
    return {words: re.sub("As of .*", "", text) for words, text in texts.items()}


async def plant_in_an_episode(team, channel):
    person, slack = team.on_call, team.slack
    field = {"type": "mrkdwn", "text": f"*Password*\n{secret('Field')}"}
    blocks = [{"type": "section", "fields": [field]}]
    title = "[FIRING:1] WombatRenderFailures service=wombat-api"
    alert = team.fire(title, NEW[1], spill("Alert"), channel=channel, blocks=blocks)
    card = await team.card(alert)
    slack.edit(alert, text=f"{spill('Edit')}\n{private_key('Edit')}")
    slack.post_as_bot(channel, f"Deployed wombat-api v2 to prod with {spill('Deploy')}")
    reply = person.reply(alert, f"restarting wombat-api\n```ERROR wombat {spill('Reply')}```")
    person.edit(reply, f"restarted wombat-api `run {spill('ReplyEdit')}`, no change")
    await team.answer(mention(team, alert, f"check flush the wombat {spill('Mention')}"))
    await team.open(card, "Resolve & teach")
    person.fill({"root_cause": f"A wombat chewed {spill('Typed')}"})
    await team.open(person.modal, "Commands and more")
    graded = any(block["block_id"] == "grade" for block in person.modal["blocks"])
    await person.submit(
        {"guardrails": private_key("Form")} | ({"grade": "wrong"} if graded else {})
    )


async def mention(team, root, words):
    team.on_call.reply(root, f"<@{team.slack.bot_user_id}> {words}")


async def plant_by_commands(team, channel):
    person = team.on_call
    for name in [name for name, command in COMMANDS.items() if command.usage]:
        await run(team, f"{name} never feed the wombat {spill('Command')}", channel)
    await run(team, f"triage {SYMPTOMS} {private_key('Command')}", channel)

    await outcome(team, person.command(channel, "/hotstove teach Wombat stall"), person)
    step = {"action:0": f"Restarted the wombat {spill('Teach')}", "outcome:0": "made_worse"}
    await person.submit({"symptoms": f"{NEW[1]} {SYMPTOMS}", **step})
    await person.close_modal()

    await outcome(team, person.command(channel, "/hotstove review"), person)
    await team.answer(person.submit({"part:0": f"+wombat: {spill('ReviewForm')}"}))

    message = person.post(channel, f"wombat exports fail: {spill('Shortcut')}")
    await outcome(team, person.shortcut(message, "Review this change"), person)
    await person.shortcut(message, "Triage this")
    await team.card(message)


async def plant_by_the_operator(team, channel, folder):
    for name, content in documents().items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    await importing.import_([folder], audience=channel.id)
    await correcting.edit("WOMBAT-1", trigger=f"The wombat's {spill('CliEdit')}")

    team.slack.faults.discard_events = True
    past = team.fire(
        f"[FIRING:1] WombatLag {spill('Backfill')}", private_key("Backfill"), channel=channel
    )
    for words in (f"restarted the wombat pods\n```run {spill('Backfill')}```", "that fixed it"):
        team.on_call.reply(past, words)
    await team.slack.delivered()
    team.slack.faults.discard_events = False
    await backfill.backfill(channel.id, "1d")


async def ask_from_outside(team, person):
    """What the API answered. The rest is in the calls to Slack."""
    for words in (
        "triage",
        "similar",
        "compare",
        "review",
        "ask",
        "search",
        "check restart alert:",
    ):
        answer = await run(team, f"{words} {SYMPTOMS}", team.alerts, person)
        if "Share" in text_of(answer):
            posts = len(team.slack.bot_posts(team.alerts))
            await person.click(answer, "Share")
            await team.slack.until(lambda posts=posts: team.slack.bot_posts(team.alerts)[posts:])
    for words in ("show", "edit", "forget", "postmortem"):
        private = text_of(await run(team, f"{words} HS-1", team.alerts, person))
        unknown = text_of(await run(team, f"{words} HS-9", team.alerts, person))
        assert private == unknown.replace("HS-9", "HS-1")

    card = await team.card(team.fire(*REWORDED))
    assert "No precedent" in text_of(card)
    await outcome(team, person.click(card, "Why?"), person)
    await run(team, f"digest set daily {team.now() + timedelta(hours=1):%H:%M}", team.alerts)
    team.ahead += timedelta(hours=2)
    await ask_for_digests(team.bot)
    await team.idle()
    assert "Daily digest" in text_of(team.slack.bot_posts(team.alerts)[-1])

    asked = f"{SYMPTOMS} {spill('Api')}"
    body = {"text": f"restart the pods {asked}", "alert": asked, "service": spill("ApiService")}
    url, headers = f"http://127.0.0.1:{team.service.port}", {"Authorization": f"Bearer {API_TOKEN}"}
    async with aiohttp.ClientSession(url, headers=headers, raise_for_status=True) as http:
        answers = [await http.post(f"/v1/{kind.name}", json=body) for kind in QUESTIONS]
        return [await answer.text() for answer in (*answers, await http.get("/metrics"))]


def found(pattern, places):
    hits = {place: set(pattern.findall(str(content))) for place, content in places.items()}
    return {place: words for place, words in hits.items() if words}


async def test_no_secret_and_no_private_lesson_gets_out(
    wired, groq, statements, capsys, tmp_path_factory
):
    configure_logs("debug")
    team, slack = wired, wired.slack
    channel = slack.add_channel("quiet-room", private=True, members=[team.on_call])
    colleague = slack.person("colleague")
    before = await tallies(team, colleague)

    await plant_in_an_episode(team, channel)
    await plant_by_commands(team, channel)
    await plant_by_the_operator(team, channel, tmp_path_factory.mktemp("history"))
    await team.hurry()
    own_card = await team.card(team.fire(*REWORDED, channel=channel))
    await team.hurry()

    calls, prompts = len(slack.calls), len(groq.requests)
    assert await tallies(team, colleague) == before
    api = await ask_from_outside(team, colleague)
    workspace_bank = team.bot.memory.hindsight.bank("workspace")
    outside = {
        "slack": slack.calls[calls:],
        "groq": [request.text for request in groq.requests[prompts:]],
        "bank": [r for r in team.to_hindsight if f"{workspace_bank}/memories " in r],
        "api": api,
    }

    await advising.triage([SYMPTOMS, spill("Cli")])
    await incidents.search([SYMPTOMS, spill("CliSearch")])
    await reading.read([NEW[0], spill("CliRead")])
    await importing.export()
    await operating.audit()
    await operating.backup(team.folder / "backup.db")
    terminal, log = capsys.readouterr()
    files = [path for path in team.folder.rglob("*") if path.is_file()]
    everywhere = {
        "slack": slack.calls,
        "groq": [request.text for request in groq.requests],
        "hindsight": team.to_hindsight,
        "api": api,
        "database": statements,
        "terminal": terminal,
        "log": log,
        **{path.name: path.read_bytes() for path in files},
    }

    assert found(SECRET, everywhere) == {}
    assert found(PRIVATE, outside | {"log": log}) == {}
    assert [
        p.name for p in (*files, team.folder / "run") if stat.S_IMODE(p.stat().st_mode) & 0o77
    ] == []

    # The same searches do find what is there: the lesson in its own channel, and the masks.
    assert PRIVATE.search(text_of(own_card))
    carriers = {"slack", "groq", "hindsight", "database", "terminal", "backup.db"}
    assert found(PRIVATE, everywhere).keys() >= carriers
    assert found(re.compile(re.escape(MASK)), everywhere).keys() >= carriers
    assert SECRET.search(str(list(channel.messages.values())))
    assert '"level": "' in log
    for way in ("Md", "Html", "Docx", "Pdf", "Csv", "Json", "Jsonl"):
        assert f"Wombat {way} outage" in terminal
    assert '"draft":true' in terminal
    await team.stop()  # while its log can still be written
