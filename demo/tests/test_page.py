"""The real page, in Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from jodem_demo.server import build_page, launch
from jodem_dst import Tracker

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


def test_a_booking_from_start_to_end_on_a_phone(visit, address):
    visitor = visit(address, viewport={"width": 375, "height": 800})
    visitor.click("A plain request")
    expect(visitor.state).to_contain_text("3 in the database")
    expect(visitor.chat.locator("mark")).to_have_text(["cheap", "Italian", "centre"])
    expect(visitor.slot("food")).to_contain_text("+ new")
    expect(visitor.page.locator("#decisions")).to_contain_text("restaurant-food")
    visitor.say("Book it for 2 people on Friday at 7 pm.")
    expect(visitor.chat).to_contain_text(re.compile(r"reference number is \d{8}"))
    visitor.say("What is their phone number?")
    expect(visitor.state).to_contain_text("Requested: restaurant-phone")
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 375


def test_edit_download_undo_and_start_over(visit, address, jodem, tmp_path):
    visitor = visit(address)
    visitor.say("I want a Chinese restaurant.")
    visitor.say("In the centre.")
    visitor.click("Edit the state")
    visitor.page.get_by_label("Slot", exact=True).click()
    visitor.page.get_by_role("option", name="restaurant-food").click()
    visitor.click("Clear slot")
    expect(visitor.slot("food")).to_contain_text("removed")
    visitor.page.get_by_label("Value", exact=True).fill("Korean")
    visitor.click("Set slot")
    expect(visitor.slot("food")).to_contain_text(re.compile(r"korean\s+~ changed"))
    visitor.say("What is the address?")
    expect(visitor.chat).to_contain_text("Little Seoul")
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("link", name="Download").click()
    download.value.save_as(tmp_path / "log.jsonl")
    assert '"food": "korean"' in (tmp_path / "log.jsonl").read_text()
    assert len(jodem("track", tmp_path / "log.jsonl", "--json").lines()) == 3
    visitor.click("Undo turn")
    expect(visitor.chat).not_to_contain_text("What is the address?")
    expect(visitor.slot("food")).to_contain_text("korean")
    visitor.click("Start over")
    expect(visitor.state).to_contain_text("Empty")


def test_markup_is_shown_as_typed_and_a_long_message_is_refused(visit, address):
    visitor = visit(address)
    typed = "# <img src=x onerror=alert(1)> **b** `c` [l](/x) $$a^2$$ &amp; \\n www.a.example"
    visitor.say(typed)
    expect(visitor.chat.locator(".said").first).to_have_text(typed)
    assert visitor.chat.locator(".said :not(mark)").count() == 0
    box = visitor.page.get_by_label("Your message")
    box.fill("x" * 1001)
    box.press("Enter")
    expect(visitor.page.locator("#note")).to_contain_text("the limit is 1,000")
    expect(box).to_have_value("x" * 1001)


def test_two_visitors_have_dialogues_of_their_own(visit, address):
    first, second = visit(address), visit(address)
    first.say("I need a train to Ely.")
    second.click("Simulated user")
    second.click("New simulated user")
    expect(second.page.locator("#goal")).to_contain_text("Turns played: 1")
    first.say("On Monday.")
    expect(first.state.locator("b")).to_have_text(["ely", "monday"])
    second.click("Next turn")
    expect(second.chat.locator(".said")).to_have_count(4)
    expect(second.chat).not_to_contain_text("I need a train to Ely.")


def test_with_another_schema_the_visitor_types_both_sides(visit, toy_model):
    page = build_page(Tracker.load(toy_model))
    try:
        visitor = visit(launch(page, "127.0.0.1", None))
        visitor.say("a small pizza")
        visitor.page.get_by_label("The system said").fill("which topping")
        visitor.say("with ham")
        expect(visitor.state.locator("b")).to_have_text(["small", "ham"])
        expect(visitor.chat).to_contain_text("which topping")
    finally:
        page.blocks.close()
