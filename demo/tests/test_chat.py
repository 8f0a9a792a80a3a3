"""Undoing, correcting, saving and downloading, without a browser."""

import json
import re
from html import unescape
from pathlib import Path

import pytest

from jodem_demo import catalogue, cli, server, views
from jodem_demo.chat import Chat
from jodem_demo.host import MAX_MESSAGE, Host
from jodem_demo.transcript import Transcript
from jodem_dst import JodemError, Tracker
from jodem_dst.data.readers import read_dialogues
from jodem_pipelines.simulation.outcomes import Exchange, Failure, Outcome

AREA, FOOD = ("restaurant", "area"), ("restaurant", "food")


@pytest.fixture(scope="module")
def host(tracker):
    return Host(tracker, "ConvLab is absent.")


@pytest.fixture
def say(host, talk_to):
    """Three turns: west, thai, north."""
    talk = talk_to(host)
    talk("restaurant.area=west; ?restaurant.phone", "In the west.")
    talk("restaurant.food=thai", "Some thai.")
    talk("restaurant.area=north", "No, north.")
    return talk


def states(chat):
    return [moment.state for moment in Transcript(chat).moments[1:]]


def test_a_correction_holds_until_the_slot_next_moves(say, host):
    say.do(host.edit, AREA, "East", 1)
    assert [state[AREA] for state in states(say.chat)] == ["east", "east", "north"]
    assert say.state["restaurant"]["area"] == "north"
    say.do(host.edit, FOOD, None, 2)
    assert not any(FOOD in state for state in states(say.chat))
    say("")
    assert say.state == {"restaurant": {"area": "north"}}


def test_undo_takes_back_one_edit_or_a_new_start(say, host):
    before = say.chat
    assert host.edit(before, AREA, "south").undo() == before
    assert host.choose(host.start_over(host.start_over(before)), "Clinic").undo() == before
    assert len(states(before.undo())) == 2


def test_the_download_has_corrected_states_an_id_and_the_closing_line(say, host, tmp_path):
    say.do(host.edit, AREA, "east", 1)
    say.do(host.say, "", "Goodbye then.")
    log = json.loads(unescape(views.download_link(Transcript(say.chat)).split('"')[5]))
    assert log["turns"][-1] == {"speaker": "system", "utterance": "Goodbye then."}
    (tmp_path / "log.jsonl").write_text(json.dumps(log))
    [dialogue] = read_dialogues(tmp_path / "log.jsonl")
    assert [turn.state for turn in dialogue.turns] == states(say.chat)
    assert {turn.requests for turn in dialogue.turns} == {None}
    fresh = Transcript(host.say(host.start_over(say.chat), "Hello.")).to_log()
    assert fresh["dialogue_id"] != dialogue.id
    assert [turn["utterance"] for turn in fresh["turns"]] == ["Hello."]


def test_rows_keep_their_order_and_cite_the_chats_numbers(say, host):
    say.do(host.edit, AREA, None)
    say("restaurant.area=east", "Well, east.")
    transcript = Transcript(say.chat)
    panel = views.state_panel(transcript, None, {})
    assert re.findall(r'data-slot="(\w+)"', panel) == ["area", "food"]
    assert re.findall(r"user, turn (\d)", panel) == ["4", "2"]
    marked = re.findall(
        r"user (\d)<.*<mark.*>(\w+)</mark>", views.messages(say.chat, transcript, "")
    )
    assert marked == [("2", "thai"), ("4", "east")]


def test_every_kind_of_slot_can_be_edited(host):
    chat = host.choose(host.new_chat(), "Clinic")
    for slot, value in {"date": "3/4/2026", "symptoms": "cough, Fever", "email": "A@b.c"}.items():
        chat = host.edit(chat, ("visit", slot), value)
    panel = views.state_panel(Transcript(chat), None, {})
    assert re.findall("<b>(.*?)</b>", panel) == ["2026-04-03", "cough", "fever", "A@b.c"]
    with pytest.raises(JodemError, match="Give an amount"):
        host.edit(host.choose(chat, "Bank"), ("transfer", "amount"), "plenty")


def test_another_server_goes_on_from_the_saved_chat(tracker, host):
    chat = host.say(host.new_chat(), "I need a train to Ely.")
    saved = Chat.read(chat.model_dump_json())
    here = host.say(chat, "On Monday.", "Which day?").steps[-1].update
    assert Host(tracker, "None.").say(saved, "On Monday.", "Which day?").steps[-1].update == here


@pytest.mark.parametrize(
    ("saved", "cause"),
    [("{", "damaged"), ('{"version": 1, "steps": []}', "damaged"), ('{"version": 2}', "newer")],
)
def test_a_chat_that_cannot_be_read_says_why(saved, cause):
    with pytest.raises(JodemError, match=cause):
        Chat.read(saved)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"domains":\n {]}', "Line 2, column 3"),
        ('"examples/pizza-schema.json"', "must be an object"),
        ('{"domains": {"a": {"slots": {"b": {"kind": "colour"}}}}}', "domains.a.slots.b.kind"),
        ("[" * 9000, "too deeply"),
        (" ", "Paste a schema"),
    ],
    ids=range(5),
)
def test_a_bad_schema_names_its_fault(text, cause):
    with pytest.raises(JodemError, match=cause):
        catalogue.parse(text)


def test_an_empty_message_does_nothing_and_a_long_one_is_refused(host):
    chat = host.new_chat()
    assert host.say(chat, "  ") is chat
    with pytest.raises(JodemError, match="1,000"):
        host.say(chat, "x" * (MAX_MESSAGE + 1))


def test_a_failing_bot_apologises_and_keeps_the_turn(host, script, monkeypatch):
    script["Large."] = "order.size=large"
    monkeypatch.setattr("jodem_demo.bots.form.respond", lambda *_: 1 / 0)
    said = host.say(host.choose(host.new_chat(), "Pizza"), "Large.").steps[-1]
    assert "policy failed" in said.reply
    assert said.state == {"order": {"size": "large"}}


def test_a_given_schema_comes_first_and_has_a_bot(tracker, talk_to):
    given = tracker.with_schema({"name": "vet", "domains": {"pet": {"slots": {"name": {}}}}})
    say = talk_to(server.build_host(given))
    assert say.chat.opening.schema_name == "vet (given)"
    assert say("pet.name=Rex") == "I have name rex. Is that right?"


def test_a_model_with_learnt_slots_only_listens():
    host = server.build_host(
        Tracker.load(Path(__file__).parents[2] / "tests/released/v1/model", "cpu")
    )
    setting = host.setting(host.new_chat().opening)
    assert (setting.bot, host.examples) == (None, {})
    assert "type both sides" in setting.about


def test_a_verdict_names_what_failed_and_the_goal_uses_the_states_names(convlab):
    from jodem_demo.simulated import explain, goal_rows

    goal = {
        "hotel": {"info": {"pricerange": "cheap"}, "book": {"stay": "2"}, "reqt": {"phone": "?"}}
    }
    assert [slots for _, _, slots in goal_rows(goal)] == [
        "price range cheap",
        "book stay 2",
        "phone",
    ]
    exchange = Exchange("", [], False, {}, {("hotel", "book stay"): "2"}, "", [])
    failures = [Failure("hotel", "no booking"), Failure("hotel", "request unanswered", "phone")]
    assert list(explain(Outcome(0, goal, [exchange], failures=failures))) == [
        "hotel: no booking",
        "hotel: request unanswered (phone)",
        "hotel-book stay: the state holds nothing, and the user said 2",
    ]


def test_without_gradio_the_command_names_pip(jodem, monkeypatch):
    monkeypatch.setattr(cli, "find_spec", lambda name: None)
    assert "pip install" in jodem("demo").refusal()
