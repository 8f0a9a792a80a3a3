"""The chat and its bot, without a browser."""

import json
import random
import re
from functools import reduce

import pytest

from jodem_demo import cli, server, views
from jodem_demo.chat import MAX_MESSAGE, Chat, Listener
from jodem_demo.page import OPENERS
from jodem_dst import JodemError, Tracker
from jodem_dst.training.data import gather

AREA = "restaurant", "area"


@pytest.fixture(scope="module")
def pipeline(convlab, tracker):
    from jodem_demo.bot import Pipeline

    return Pipeline(tracker)


@pytest.fixture
def chat(pipeline):
    return Chat(pipeline.greet())


def say(chat, *texts):
    return reduce(Chat.say, texts, chat)


def test_a_recommendation_gives_no_booking_reference(chat):
    for seed in range(40):
        random.seed(seed)
        assert "reference" not in say(chat, *OPENERS["A plain request"]).reply


def test_the_bot_books_what_it_recommended_once_it_has_every_detail(chat):
    chat = chat.say("I'd like an expensive Indian restaurant.")
    name = re.search(r"I recommend (.*?)\.", chat.reply)[1]
    chat = chat.say("Great, book it for 3 people.")
    assert chat.reply == "At what time? For which day?"
    chat = chat.say("Monday at 7 pm.")
    reference = re.fullmatch(
        rf"I have booked {name}\. Your reference number is (\d{{8}})\.", chat.reply
    )
    assert reference[1] in chat.say("What was the reference number?").reply


@pytest.mark.parametrize(
    ("texts", "reply"),
    [
        (["Hello!"], "I can find you"),
        (["I need a place to stay."], "I recommend"),
        (["I need a taxi."], "Where are you leaving from?"),
        (["Where is the police station?"], "Parkside"),
        (["Thanks, goodbye."], "Goodbye"),
        (OPENERS["A plain request"], "I found 3 restaurants."),
        (OPENERS["A correction"], "The train is TR"),
        ([*OPENERS["A correction"], "Book 2 tickets."], "reference number"),
        ([*OPENERS["A co-reference"], "At 6 pm."], "I have booked a"),
        (OPENERS["A place in no database"], "purple walrus. What else"),
    ],
)
def test_the_bot_answers_sensibly(chat, texts, reply):
    assert reply in say(chat, *texts).reply


def test_a_copied_value_names_its_source(chat):
    panel = views.state_panel(say(chat, *OPENERS["A co-reference"]), {})
    assert "copied from hotel-name" in panel
    assert "copied from restaurant-name" in panel


def test_a_failing_policy_apologises_and_keeps_the_turn(chat, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("jodem_demo.policy.Manners.predict", lambda *_: 1 / 0)
        failed = chat.say("A restaurant in the west.")
    assert "policy failed" in failed.reply
    after = failed.say("Italian food, please.")
    assert after.partner.state == {AREA: "west", ("restaurant", "food"): "italian"}
    assert "I recommend" in after.reply


def test_twenty_chats_share_nothing(chat):
    days = ["monday", "tuesday", "wednesday", "thursday", "friday"] * 4
    chats = [chat.say(f"I need a train on {day}.") for day in days]
    chats = [one.say("To Ely.") for one in chats]
    assert [one.partner.state["train", "day"] for one in chats] == days
    assert (chat.partner.state, chat.partner.notes.domain) == ({}, None)


def test_a_simulated_user_can_be_played_and_taken_over(chat, pipeline):
    playing = Chat(chat.partner, script=pipeline.simulate(1)).play()
    assert playing.say("Hello.").script is None
    while playing.can_play:
        playing = playing.play()
    assert "succeeded" in views.goal_panel(playing)
    assert [turn.user for turn in playing.turns] == [text for text, _ in playing.script.turns]


def test_the_download_is_training_data_with_its_edits(tracker, tmp_path):
    chat = Chat(Listener(tracker.start())).say("A restaurant in the west.").edit(AREA, "East")
    (tmp_path / "log.jsonl").write_text(json.dumps(chat.say("Thanks.", "Fine.").to_log()))
    [dialogue] = gather(tmp_path / "log.jsonl", [], [], "utf-8").training
    assert [turn.state for turn in dialogue.turns] == [{AREA: "east"}] * 2


def test_an_empty_message_does_nothing_and_a_long_one_is_refused(tracker):
    chat = Chat(Listener(tracker.start()))
    assert chat.say("  ") is chat
    with pytest.raises(JodemError, match="1,000"):
        chat.say("x" * (MAX_MESSAGE + 1))


def test_the_page_says_why_it_has_no_bot(tracker, toy_model, monkeypatch):
    def text(page):
        return json.dumps(page.blocks.get_config_file(), default=str)

    assert "not MultiWOZ" in text(server.build_page(Tracker.load(toy_model)))
    monkeypatch.setattr(server, "missing_parts", lambda: ["ConvLab"])
    assert "jodem setup-convlab" in text(server.build_page(tracker))


def test_without_gradio_the_command_names_pip(jodem, monkeypatch):
    monkeypatch.setattr(cli, "find_spec", lambda name: None)
    assert "pip install" in jodem("demo").refusal()
