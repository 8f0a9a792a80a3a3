"""The real page, in Chromium."""

import json
import re
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from jodem_demo import server
from jodem_demo.server import build_page, launch

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(need):
    need(shutil.which("chromium"), "chromium on PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture(scope="module")
def address(convlab, tracker):
    page = build_page(tracker)
    yield launch(page, "127.0.0.1", None)
    page.blocks.close()


class Visitor:
    def __init__(self, browser, address, **options):
        self.page, self.outside = browser.new_context(**options).new_page(), []
        self.page.route(lambda url: not url.startswith(address), self._block)
        self.page.goto(address)
        self.state, self.chat = self.page.locator("#state"), self.page.locator("#chat")
        expect(self.state).to_contain_text("Empty")

    def _block(self, route):
        self.outside.append(route.request.url)
        route.abort()

    def say(self, text):
        box = self.page.get_by_label("Your message")
        box.fill(text)
        box.press("Enter")
        expect(box).to_have_value("")

    def click(self, name):
        self.page.get_by_role("button", name=name).click()

    def choose(self, box, option):
        self.page.get_by_label(box, exact=True).click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def reload(self, holding):
        self.page.wait_for_function("text => jodem.load().includes(text)", arg=holding)
        self.page.reload()

    def slot(self, name):
        return self.state.locator(f'[data-slot="{name}"]')


@pytest.fixture
def visit(browser):
    visitors = []

    def start(address, **options):
        visitors.append(Visitor(browser, address, **options))
        return visitors[-1]

    yield start
    for visitor in visitors:
        visitor.page.context.close()
        assert visitor.outside == []


def test_a_booking_on_a_small_phone_outlasts_a_reload(visit, address, script):
    script["Somewhere korean."] = "restaurant.food=korean"
    script["Friday."] = (
        "restaurant.book day=Friday; restaurant.book time=7 pm; restaurant.book people=2"
    )
    script["Yes."] = "yes"
    visitor = visit(address, viewport={"width": 320, "height": 640})
    expect(visitor.chat).to_contain_text("in Cambridge")
    visitor.say("Somewhere korean.")
    expect(visitor.state).to_contain_text("1 in the database")
    expect(visitor.chat.locator("mark")).to_have_text(["korean"])
    visitor.say("Friday.")
    visitor.reload(holding="Shall I book")
    expect(visitor.slot("book day")).to_contain_text("+ new")
    visitor.say("Yes.")
    expect(visitor.chat.locator(".line").last).to_contain_text(re.compile(r"number is \d{8}"))
    expect(visitor.chat.locator(".line").last).to_be_in_viewport(ratio=0.9)
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 320

    visitor.click("New simulated user")
    expect(visitor.page.locator("#goal")).to_contain_text("Turns played: 1")
    visitor.click("Next turn")
    expect(visitor.chat.locator(".user")).to_have_count(2)
    visitor.click("Undo")
    expect(visitor.chat.locator(".user")).to_have_count(1)
    visitor.click("Undo")
    expect(visitor.chat).to_contain_text("I have booked")


def test_labelling_both_sides(visit, address, script):
    typed = "# <img src=x onerror=alert(1)> **b** ${1} {{x}} $$a^2$$ &amp; \\n www.a.example"
    script[typed] = "restaurant.area=west"
    visitor = visit(address)
    page = visitor.page
    page.get_by_label("Type both sides").check()
    page.get_by_label("The system said").fill("How can I help?")
    visitor.say(typed)
    expect(visitor.chat.locator(".said")).to_have_text(["How can I help?", typed])
    visitor.say("That is all.")

    visitor.click("Edit the state")
    visitor.choose("After turn", "1")
    expect(visitor.state).to_contain_text("after turn 1")
    visitor.choose("Slot", "restaurant-area")
    expect(page.locator("#hint")).to_contain_text("north")
    page.get_by_label("Value", exact=True).fill("upstairs")
    visitor.click("Set slot")
    expect(page.locator("#edit-error")).to_contain_text("no value for restaurant-area")
    page.get_by_label("Value", exact=True).fill("East")
    visitor.click("Set slot")
    expect(visitor.slot("area")).to_contain_text("by hand")

    page.get_by_label("The system said").fill("Goodbye.")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    turns = json.loads(download.value.path().read_text())["turns"]
    assert [t["state"] for t in turns if "state" in t] == [{"restaurant": {"area": "east"}}] * 2
    assert turns[-1] == {"speaker": "system", "utterance": "Goodbye."}
    visitor.click("Start over")
    expect(visitor.state).to_contain_text("Empty")
    expect(page.get_by_label("The system said")).to_have_value("")


def test_without_convlab_a_pasted_schema_has_a_bot_that_outlasts_a_restart(
    visit, tracker, script, monkeypatch
):
    monkeypatch.setattr(server, "missing_parts", lambda: ["ConvLab"])
    script |= {"Rex": "pet.name=Rex", "Yes": "yes"}
    first, second = build_page(tracker), build_page(tracker)
    try:
        visitor = visit(address := launch(first, "127.0.0.1", None))
        expect(visitor.chat).to_contain_text("jodem setup-convlab")
        expect(visitor.page.get_by_label("The system said")).to_be_visible()
        visitor.click("Edit or paste a schema")
        editor = visitor.page.get_by_label("The schema, as JSON")
        editor.fill('{"domains": {}}')
        visitor.click("Use this schema")
        expect(visitor.page.locator("#schema-error")).to_contain_text("at least one slot")
        editor.fill('{"domains": {"pet": {"slots": {"name": {}}}}}')
        visitor.click("Use this schema")
        expect(visitor.chat).to_contain_text("I can help with this: pet")
        visitor.say("Rex")
        first.blocks.close()
        launch(second, "127.0.0.1", urlsplit(address).port)
        visitor.say("Yes")
        expect(visitor.chat).to_contain_text("That is confirmed: name rex.")
    finally:
        first.blocks.close()
        second.blocks.close()
