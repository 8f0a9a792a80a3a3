"""The Cambridge bot, in its ConvLab pipeline, over a made-up database."""

import re
from datetime import datetime

import pytest

from jodem_demo.bots.town.directory import Directory
from jodem_demo.host import Host, Town


def restaurant(name, food, area):
    return {"name": name, "food": food, "area": area, "pricerange": "cheap", "address": "1 a st"}


def train(leaves, arrives):
    route = {"departure": "cambridge", "destination": "ely", "day": "friday", "price": "4 pounds"}
    return route | {"trainID": f"TR{leaves[:2]}", "leaveAt": leaves, "arriveBy": arrives}


TIMES = ("05:00", "05:30"), ("15:00", "15:30"), ("17:00", "17:30"), ("19:00", "19:30")
TABLES = {
    "restaurant": [
        restaurant("bibim", "korean", "centre"),
        restaurant("nonna", "italian", "centre"),
        restaurant("forno", "italian", "north"),
    ],
    "hotel": [{"name": "rookery", "type": "hotel", "area": "north", "phone": "555"}],
    "attraction": [{"name": "clock hall", "type": "museum", "area": "west", "address": "2 b st"}],
    "train": [
        *(train(*times) for times in (*TIMES, ("23:50", "00:20"))),
        train("09:00", "09:30") | {"departure": "ely", "destination": "cambridge"},
    ],
    "police": [{"name": "police house", "address": "3 c st", "postcode": "x1", "phone": "999"}],
    "taxi": {"taxi_colors": ["red", "blue", "grey"], "taxi_types": ["ford", "audi", "kia"]},
}
TABLE = "restaurant.book day=friday; restaurant.book time=19:00; restaurant.book people=2"
TERMS = "a table for 2 people at Nonna on Friday at 19:00"
ROUTE = "train.departure=cambridge; train.destination=ely; train.day=friday"
RIDE = "taxi.departure=rookery; taxi.destination=clock hall; taxi.leave at=14:00"


@pytest.fixture
def say(convlab, tracker, talk_to):
    from jodem_demo.bots.town.pipeline import TownBot

    directory = Directory(TABLES)
    town = Town(TownBot(tracker, directory), directory, simulate=None)
    return talk_to(Host(tracker, town, datetime(2026, 3, 2, 9)))


@pytest.fixture
def reference(say):
    """Book a table."""
    assert "How about Nonna" in say("restaurant.food=italian")
    assert say(TABLE) == f"Shall I book {TERMS}?"
    assert say.bookings == []
    reply = say("yes")
    assert reply.startswith(f"I have booked {TERMS}.")
    return re.search(r"\d{8}", reply)[0]


def test_a_yes_to_an_offer_leads_to_the_missing_details(say):
    assert say("restaurant.food=korean").endswith("Would you like to book it?")
    assert say("yes") == "For which day, at what time and for how many people?"
    assert say.state["restaurant"]["name"] == "bibim"
    assert say("restaurant.book people=2; go") == "For which day and at what time?"


@pytest.mark.parametrize("refusal", ["no", "another", "restaurant.name!=nonna"])
def test_a_refusal_brings_another_offer(say, refusal):
    say("restaurant.food=italian")
    assert "How about Forno" in say(refusal)
    assert "no other Italian restaurant. The closest is Bibim" in say("no")
    say("yes")
    assert say.state == {"restaurant": {"name": "bibim"}}


def test_a_value_that_is_ruled_out_is_not_offered(say):
    assert "Forno" in say("restaurant.area!=centre")


@pytest.mark.parametrize(
    ("labels", "words", "reply"),
    [
        ("", "great", "Is there anything else"),
        ("thank", "ta", "You are welcome. Is there"),
        ("?restaurant.address", "where is it?", "The address is 1 A St. Is there"),
        ("?restaurant.phone", "phone?", "I do not know the phone"),
        (
            "",
            "are they open on sunday?",
            f"Sorry, I do not know that. Your booking stands: {TERMS}",
        ),
        ("go", "book it", "Your booking stands"),
        ("no", "no", "Goodbye"),
    ],
)
def test_a_booking_is_remembered(say, reference, labels, words, reply):
    assert say(labels, words).startswith(reply)
    assert reference in say("?restaurant.ref")
    assert say.bookings == [f"{TERMS} ({reference})"]


def test_a_booking_can_be_cancelled(say, reference):
    assert say("cancel").startswith(f"I have cancelled {TERMS}.")
    assert (say.bookings, say.state) == ([], {})
    assert say("cancel").startswith("There is nothing to cancel.")


def test_a_booking_moves_only_after_a_yes(say, reference):
    assert say("restaurant.book day=sunday").startswith("Shall I change your booking to")
    assert TERMS in say("no")
    assert say.state["restaurant"]["book day"] == "friday"
    say("restaurant.book day=sunday")
    say("yes")
    assert say.bookings == [f"{TERMS.replace('Friday', 'Sunday')} ({reference})"]


def test_a_second_table_has_its_own_reference_and_can_replace_the_first(say, reference):
    assert "at Bibim" in say("restaurant.food=korean")
    reply = say("yes")
    assert reference not in reply
    assert reply.endswith(f"You have booked {TERMS}. Shall I cancel that?")
    say("yes")
    [kept] = say.bookings
    assert "Bibim" in kept
    assert say.state["restaurant"]["name"] == "bibim"


def test_a_yes_with_a_change_is_read_back_again(say):
    say(f"restaurant.name=nonna; {TABLE}; go")
    assert say("yes; restaurant.book people=3").startswith("Shall I book a table for 3")
    assert say("no").endswith("What would you like to change?")
    assert say("go").startswith("Shall I book")
    assert say.bookings == []


def test_a_go_for_another_task_confirms_nothing(say):
    say(f"restaurant.name=nonna; {TABLE}")
    assert say("go; taxi.destination=nonna") == "Where are you leaving from?"
    assert say("go; restaurant", "Book the restaurant.").startswith("Shall I book")
    assert say.bookings == []


@pytest.mark.parametrize(
    ("slot", "value", "place"), [("name", None, "Forno"), ("food", "korean", "Bibim")]
)
def test_an_edit_before_the_yes_leads_to_a_place_that_fits(say, slot, value, place):
    say(f"restaurant.food=italian; restaurant.name=nonna; {TABLE}")
    say.do(say.host.edit, ("restaurant", slot), value)
    assert f"Shall I book a table for 2 people at {place}" in say("yes")
    assert say("yes").startswith(f"I have booked a table for 2 people at {place}")
    assert say.state["restaurant"]["name"] == place.lower()


def test_an_unknown_name_is_dropped_at_the_next_wish(say):
    assert "no restaurant called Purple Walrus" in say("restaurant.name=purple walrus")
    assert "How about Nonna" in say("restaurant.food=italian")
    assert say.state == {"restaurant": {"food": "italian"}}


def test_an_unknown_food_gets_suggestions(say):
    assert "no Welsh restaurant. Which would you like instead: Italian, Korean or" in say(
        "restaurant.food=welsh"
    )


def test_a_taxi_needs_two_places_and_keeps_its_car(say):
    assert "start and end at Rookery" in say(RIDE.replace("clock hall", "rookery"))
    assert "start and end" in say("yes; go")
    assert "from Rookery to Clock Hall, leaving at 14:00?" in say("taxi.destination=clock hall")
    car = re.search(r"The car is .*? The phone number is [\d ]+\.", say("yes"))[0]
    for _ in range(3):
        assert say("?taxi.type; ?taxi.phone").startswith(car)


def test_trains_count_back_from_the_time_of_arrival(say):
    assert say(f"{ROUTE}; train.arrive by=18:00").startswith("TR17")
    assert say("another", "An earlier one?").startswith("TR15")
    assert say("another", "A later one?").startswith("TR17")
    assert "arrives after 18:00. TR19" in say("another", "A later one?")
    assert "2 tickets on TR19" in say("train.book people=2")
    assert say("yes").startswith("I have booked 2 tickets on TR19")
    assert say.state["train"]["arrive by"] == "19:30"


def test_a_journey_back_is_a_second_booking(say):
    say(f"{ROUTE}; train.leave at=08:00; train.book people=1")
    say("yes")
    assert "Shall I book" in say("train.departure=ely; train.destination=cambridge")
    assert say("yes").endswith("anything else I can help with?")
    assert len({booking[-9:] for booking in say.bookings}) == 2


@pytest.mark.parametrize(
    ("labels", "words", "reply"),
    [
        ("other", "Hello", "I can find you"),
        ("restaurant", "I need a restaurant", "What kind of food"),
        (
            "thank; taxi",
            "Thanks. A taxi too",
            "Where are you leaving from and where are you going?",
        ),
        ("?police.phone", "Police?", "Police House is at 3 C St, X1. The phone number is 999. Is"),
        ("?taxi.phone", "Its number?", "I can tell you that once it is booked."),
        ("train.destination=paris", "To Paris", "I have no Paris station."),
        (f"{ROUTE}; train.leave at=23:55", "Late", "The closest one leaves before 23:55. TR23"),
        ("attraction.type=museum", "A museum", "I found 1 match. How about Clock Hall"),
    ],
)
def test_a_first_turn_is_answered(say, labels, words, reply):
    assert say(labels, words).startswith(reply)


def test_a_second_task_waits_for_the_first(say):
    assert "Rookery" not in say("attraction.type=museum; hotel.area=north")
    assert say("yes").startswith("The address is 2 B St. I found 1 match. How about Rookery")


def test_a_doubtful_change_is_asked_about(say):
    say("restaurant.food=italian")
    assert say("restaurant.food=korean|0.3") == 'Did you mean korean for "food"?'
    assert "Bibim" not in say("no")
    assert say.state == {"restaurant": {"food": "italian"}}
    assert "north" in say("restaurant.area=north|0.55|centre")
    assert "Would you like to book" in say("no")
    assert say.state["restaurant"]["area"] == "centre"


def test_today_is_the_servers_day(say):
    say("restaurant.book day=tomorrow")
    assert say.state == {"restaurant": {"book day": "tuesday"}}
