"""The public library, with the bundled model."""

import copy
import itertools
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from pathlib import Path

import pytest

from jodem_dst import JodemError, Tracker
from jodem_dst.core.state import flatten
from jodem_dst.data.dialogues import MAX_UTTERANCE

V1_MODEL = Path(__file__).parent / "released" / "v1" / "model"
CLINIC = {
    "domains": {
        "visit": {
            "description": "An appointment at a clinic",
            "slots": {
                "doctor": {"description": "The doctor to see"},
                "date": {"kind": "date", "description": "The day of the appointment"},
            },
        }
    }
}
TOMORROW = "I would like an appointment tomorrow."
TRIP = [
    ("", "I am looking for an expensive Indian restaurant in the west."),
    ("How about Tandoori Palace?", "Lovely, book it for 5 people at 6:45 pm on Sunday."),
    ("It is booked.", "I also need a train to Ely on the same day."),
]


def play(tracker, turns=TRIP):
    dialogue = tracker.start()
    return [dialogue.update(user, system=system) for system, user in turns]


def as_log(turns):
    pairs = (zip(("system", "user"), turn, strict=True) for turn in turns)
    return {"turns": [{"speaker": who, "utterance": text} for pair in pairs for who, text in pair]}


def test_a_dialogue_gives_its_goal(tracker):
    assert play(tracker)[-1].state == {
        "restaurant": {
            "price range": "expensive",
            "food": "indian",
            "area": "west",
            "name": "tandoori palace",
            "book people": "5",
            "book time": "18:45",
            "book day": "sunday",
        },
        "train": {"destination": "ely", "day": "sunday"},
    }


def test_evidence_points_into_the_text_as_typed_or_at_a_slot(tracker):
    _, booking, train = play(tracker)
    found = {change.slot: change.evidence for change in [*booking.changes, *train.changes]}
    time, name = found["book time"], found["name"]
    assert (time.turn, time.speaker, TRIP[1][1][time.start : time.end]) == (1, "user", "6:45 pm")
    assert (name.speaker, TRIP[1][0][name.start : name.end]) == ("system", "Tandoori Palace")
    assert found["day"].source == ("restaurant", "book day")


def test_offsets_count_characters_after_emoji_and_accents(tracker):
    text = "😀 Très bien!  I need a train to   Norwich"
    [change] = tracker.start().update(text).changes
    assert text[change.evidence.start : change.evidence.end] == "Norwich"


def test_curly_quotes_read_as_straight_ones(tracker):
    straight = """I'd like to see "King's College". I don't mind the area."""
    curly = "I’d like to see “King’s College”. I don’t mind the area."
    assert tracker.start().update(curly) == tracker.start().update(straight)


def test_requests_and_the_domain_are_predicted(tracker):
    update = tracker.start().update("What is the phone number of the hospital?")
    assert (update.requests, update.domain) == ([("hospital", "phone")], "hospital")


@pytest.mark.parametrize("text", ["", "  ", "🎉🎉", "[SEP]", "[CLS] [PAD]", "é\x00\ud800"])
def test_odd_text_is_ordinary_input(tracker, text):
    first, second = play(tracker, [TRIP[0], ("Anything else?", text)])
    assert second.state == first.state


def test_a_turn_longer_than_the_encoder_is_read_to_both_ends(tracker):
    filler = "We have been walking around all day and it was great fun. " * 40
    text = f"I need a train to Ely. {filler} I also want a cheap restaurant."
    state = tracker.start().update(text).state
    assert (state["train"]["destination"], state["restaurant"]["price range"]) == ("ely", "cheap")


@pytest.mark.parametrize("bad", [None, 7, "x" * (MAX_UTTERANCE + 1)], ids=["none", "int", "long"])
def test_a_failed_update_leaves_the_dialogue_as_it_was(tracker, bad):
    dialogue = tracker.start()
    dialogue.update(TRIP[0][1])
    with pytest.raises(JodemError, match="utterance"):
        dialogue.update(bad)
    assert dialogue.update(TRIP[1][1], TRIP[1][0]) == play(tracker)[1]


def test_a_copy_follows_an_edit(tracker):
    dialogue = tracker.start()
    for system, user in TRIP[:2]:
        dialogue.update(user, system)
    dialogue.set("restaurant", "book day", "Monday")
    assert dialogue.update(TRIP[2][1], TRIP[2][0]).state["train"]["day"] == "monday"


@pytest.mark.parametrize(
    ("edit", "remedy"),
    [
        (("spa", "area", "x"), "hotel"),
        (("hotel", "view", "x"), "area"),
        (("hotel", "area", "x"), "north"),
    ],
)
def test_a_bad_edit_lists_the_choices(tracker, edit, remedy):
    with pytest.raises(JodemError, match=remedy):
        tracker.start().set(*edit)


def test_results_and_the_dialogue_do_not_change_each_other(tracker):
    dialogue = tracker.start()
    first = dialogue.update(TRIP[0][1])
    kept = copy.deepcopy(first)
    dialogue.update("Make that the east.").state["restaurant"].clear()
    assert first == kept
    assert dialogue.state["restaurant"]["area"] == "east"


def test_threads_share_a_tracker(tracker):
    scripts = [TRIP[start:] for start in (0, 1, 2)] * 4
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda turns: play(tracker, turns), scripts))
    assert together == [play(tracker, turns) for turns in scripts]


def test_track_is_lazy_and_agrees_with_live_tracking(tracker):
    [first] = itertools.islice(tracker.track(itertools.repeat(as_log(TRIP)), batch_size=2), 1)
    assert [flatten(u.state) for u in first] == [flatten(u.state) for u in play(tracker)]


def test_the_cache_of_a_long_dialogue_is_bounded(tracker):
    dialogue = tracker.start()
    for _ in range(30):
        dialogue.update("Hello again.")
    window = tracker.predictor.config.network.window
    assert (len(dialogue.memory.caches), len(dialogue.snapshot()["recent"])) == (window, 2 * window)


@pytest.mark.parametrize(
    "call",
    [
        lambda t: t.track(None),
        lambda t: t.track(7),
        lambda t: list(t.track([None])),
        lambda t: list(t.track([[7]])),
        lambda t: t.track([], batch_size="2"),
        lambda t: t.track([], now=7),
        lambda t: t.start(now="Tuesday"),
        lambda t: t.start(now=datetime.max),
        lambda t: t.start().update("Hello", system=["Hello"]),
        lambda t: t.start().set(["hotel"], "area", "north"),
        lambda t: t.start().set("hotel", None, "north"),
        lambda t: t.start().set("hotel", "name", {"name": "acorn"}),
        lambda t: t.start().set("hotel", "name", b"acorn"),
        lambda t: t.resume(None),
        lambda t: t.resume("{}"),
        lambda t: t.with_schema(None),
        lambda t: t.with_schema(7),
        lambda t: Tracker.load(7),
        lambda t: Tracker.load(V1_MODEL, device=None),
        lambda t: Tracker.load(V1_MODEL, precision=8),
        lambda t: Tracker.load(schema=7),
    ],
)
def test_a_wrong_type_is_a_jodem_error(tracker, call):
    with pytest.raises(JodemError):
        call(tracker)


def test_a_schema_is_a_path_or_data_and_leaves_the_first_tracker_alone(tracker, tmp_path):
    (tmp_path / "clinic.json").write_text(json.dumps(CLINIC))
    loaded = Tracker.load(None, "cpu", schema=tmp_path / "clinic.json")
    shared = tracker.with_schema(CLINIC)
    assert loaded.schema.keys == shared.schema.keys == [("visit", "doctor"), ("visit", "date")]
    assert loaded.start().update(TOMORROW) == shared.start().update(TOMORROW)
    assert ("hotel", "area") in tracker.schema.keys


@pytest.mark.parametrize("now", [datetime(2026, 3, 2, 9), date(2026, 3, 2), "2026-03-02T09:00Z"])
def test_tomorrow_counts_from_now_live_in_bulk_and_by_hand(tracker, now):
    clinic, wanted = tracker.with_schema(CLINIC), {"visit": {"date": "2026-03-03"}}
    by_hand = clinic.resume(clinic.start(now=now).snapshot())
    by_hand.set("visit", "date", "tomorrow")
    assert by_hand.state == wanted
    assert clinic.start(now=now).update(TOMORROW).state == wanted
    assert next(clinic.track([as_log([("", TOMORROW)])], now=now))[0].state == wanted


def test_a_pickle_keeps_the_schema(tracker):
    clinic = tracker.with_schema(CLINIC)
    assert pickle.loads(pickle.dumps(clinic)).schema == clinic.schema


def test_a_model_with_learnt_slots_takes_no_other_schema():
    with pytest.raises(JodemError, match="takes no other schema"):
        Tracker.load(V1_MODEL, "cpu", schema=CLINIC)


def test_a_pickle_opens_from_another_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(V1_MODEL.parent)
    saved = pickle.dumps(Tracker.load("model", "cpu"))
    monkeypatch.chdir(tmp_path)
    assert pickle.loads(saved).start().update("a small pizza").state == {"order": {"size": "small"}}


def test_a_taxi_between_two_places_gets_both_ends(tracker):
    dialogue = tracker.start()
    dialogue.update("I'm staying at the Acorn Guest House")
    dialogue.update("I'd like to visit a museum", "Would you like to book it?")
    dialogue.update("yes", "How about Broughton House Gallery? Does that suit you?")
    taxi = dialogue.update("a taxi between the two at 2pm", "It is on King Street.").state["taxi"]
    assert {taxi["departure"], taxi["destination"]} == {
        "acorn guest house",
        "broughton house gallery",
    }
