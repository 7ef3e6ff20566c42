import aiohttp
import pytest
from playwright.async_api import expect

from hotstove_sandbox import Scenario


def plain(text):
    return {"type": "plain_text", "text": text}


def section(text):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}}


def options(*values):
    return [{"text": plain(value), "value": value.lower()} for value in values]


def field(label, **element):
    element = {"action_id": "answer"} | element
    return {"type": "input", "block_id": label.lower(), "label": plain(label), "element": element}


def actions(**element):
    return [{"type": "actions", "elements": [{"action_id": "go"} | element]}]


FORM = {
    "type": "modal",
    "callback_id": "form",
    "title": plain("Teach"),
    "submit": plain("Save"),
    "blocks": [
        field("Cause", type="plain_text_input"),
        field("Outcome", type="static_select", options=options("Worked", "Failed")),
        field("Advice", type="radio_buttons", options=options("Right", "Wrong")),
        field("Tell", type="checkboxes", options=options("Channel", "Digest")),
    ],
}


@pytest.fixture
async def page(slack, alerts, person, online, browser):
    page = await browser.new_page(timezone_id="UTC")
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    await page.goto(slack.url)
    await expect(page.get_by_role("heading", name="# alerts")).to_be_visible()
    yield page
    assert errors == []


@pytest.fixture
def clicks(app):
    received = []

    @app.action("go")
    async def note(ack, body):
        received.append(body)
        await ack()

    return received


async def test_a_pasted_alert_opens_its_thread_where_typing_survives_updates(slack, alerts, page):
    await page.get_by_label("Paste an alert").fill("latency > 2s")
    await page.get_by_role("button", name="Post as Monitoring").click()
    thread = page.get_by_role("complementary", name="Thread")
    await expect(thread).to_contain_text("latency > 2s")
    await thread.get_by_role("textbox", name="Reply").fill("half a thou")
    alert = alerts.history()[0]
    slack.post_as_bot(alerts, "still firing", thread_ts=alert["ts"])
    await expect(thread).to_contain_text("still firing")
    await page.keyboard.type("ght\n")
    await expect(thread.get_by_role("article").last).to_contain_text("half a thought")
    assert alert["text"] == "latency &gt; 2s"


async def test_a_form_shows_errors_inline_and_keeps_what_was_typed(
    slack, app, client, alerts, person, clicks, page
):
    submitted = []

    @app.view("form")
    async def save(ack, view):
        submitted.append({key: value["answer"] for key, value in view["state"]["values"].items()})
        is_first = len(submitted) == 1
        await (ack(response_action="errors", errors={"cause": "Too vague"}) if is_first else ack())

    blocks = actions(type="button", text=plain("Teach"))
    await client.chat_postMessage(channel=alerts.id, text="card", blocks=blocks)
    await page.get_by_role("button", name="Teach").click()
    await slack.until(lambda: clicks)
    await client.views_open(trigger_id=clicks[0]["trigger_id"], view=FORM)
    modal = page.get_by_role("dialog", name="Teach")
    await modal.get_by_role("button", name="Save").click()
    await expect(modal.get_by_role("alert")).to_have_count(4)

    await modal.get_by_label("Outcome").select_option(label="Failed")
    await modal.get_by_role("radio", name="Wrong").check()
    await modal.get_by_role("checkbox", name="Digest").check()
    await modal.get_by_label("Cause").fill("a lo")
    longer = FORM | {"blocks": [section("Loaded"), *FORM["blocks"]]}
    await client.views_update(view_id=person.modal["id"], view=longer)
    await expect(modal).to_contain_text("Loaded")
    await page.keyboard.type("ck")
    await modal.get_by_role("button", name="Save").click()
    await expect(modal.get_by_role("alert")).to_have_text(["Too vague"])
    await modal.get_by_role("button", name="Save").click()
    await expect(modal).to_be_hidden()

    assert submitted[1]["cause"]["value"] == "a lock"
    assert submitted[1]["outcome"]["selected_option"]["value"] == "failed"
    assert submitted[1]["advice"]["selected_option"]["value"] == "wrong"
    assert submitted[1]["tell"]["selected_options"] == options("Digest")


async def test_on_a_phone_the_channel_has_the_whole_width(page):
    await page.set_viewport_size({"width": 390, "height": 700})
    assert (await page.get_by_role("main").bounding_box())["width"] == 390
    await expect(page.get_by_role("textbox", name="Message")).to_be_in_viewport()


async def test_mrkdwn_is_drawn_and_html_stays_text(slack, alerts, person, page):
    text = (
        f"*bold* lock_wait_time `a &lt; b` :fire: <@{person.id}> <!date^86400^{{date_short}}|then> "
        "&lt;b&gt;tag&lt;/b&gt; <ftp://files|unlinked>"
    )
    slack.post_as_bot(alerts, blocks=[section(text)])
    message = page.get_by_role("article")
    await expect(message).to_contain_text(
        "bold lock_wait_time a < b 🔥 @on-call Jan 2, 1970 <b>tag</b> unlinked"
    )
    assert await message.locator("b, a, em").count() == 0


async def test_commands_shortcuts_scenarios_home_and_permalinks_work(
    slack, app, client, alerts, person, heard, clicks, page
):
    @app.command("/stove")
    async def status(ack):
        await ack("all quiet")

    @app.shortcut("look_up")
    async def look_up(ack, respond):
        await respond("looked up")
        await ack()

    async def fire():
        return slack.post_as_bot(alerts, "disk full")

    slack.page.scenarios.append(Scenario("Fire one", "A full disk", fire))
    await page.get_by_role("textbox", name="Message").fill("/stove status")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("article")).to_contain_text("Only visible to you")
    await page.get_by_role("button", name="Fire one").click()
    thread = page.get_by_role("complementary", name="Thread")
    await thread.get_by_role("button", name="Message actions").click()
    await page.get_by_role("menuitem", name="Look up").click()
    await expect(page.get_by_role("log", name="Messages")).to_contain_text("looked up")

    await page.get_by_role("button", name="Stove").click()
    await slack.until(lambda: heard[-1]["type"] == "app_home_opened")
    confirm = {key: plain(key.title()) for key in ("title", "text", "confirm", "deny")}
    blocks = actions(type="overflow", options=options("Forget"), confirm=confirm)
    await client.views_publish(user_id=person.id, view={"type": "home", "blocks": blocks})
    await page.get_by_role("button", name="More options").click()
    await page.get_by_role("menuitem", name="Forget").click()
    await page.get_by_role("alertdialog").get_by_role("button", name="Confirm").click()
    await slack.until(lambda: clicks)
    assert clicks[0]["actions"][0]["selected_option"]["value"] == "forget"

    await page.goto(slack.permalink(person.reply(alerts.history()[0], "on it")))
    await expect(thread.get_by_role("article")).to_contain_text(["disk full", "on it"])


@pytest.mark.parametrize("path", ["", "page/feed", "page/act", "api/auth.test"])
@pytest.mark.parametrize("header", [{"Origin": "http://other.test"}, {"Host": "other.test"}])
async def test_another_origin_or_host_is_turned_away(slack, path, header):
    method = "POST" if path == "page/act" else "GET"
    async with aiohttp.request(method, slack.url + path, headers=header) as response:
        assert response.status == 403


@pytest.mark.parametrize(
    ("body", "status"), [({"data": "text"}, 415), ({"json": []}, 400), ({"json": {"do": 1}}, 400)]
)
async def test_a_malformed_action_is_refused(slack, body, status):
    async with aiohttp.request("POST", f"{slack.url}page/act", **body) as response:
        assert response.status == status
