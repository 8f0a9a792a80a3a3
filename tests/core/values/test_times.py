from datetime import datetime

import pytest

from jodem_dst.core.values import Times

TIME = {"kind": "time"}
FORMS = {
    "25 to 7 p.m.": "18:35", "ten past eight": "08:10", "half two": "14:30",
    "quarter after 7": "07:15", "4:15p": "16:15", "7:30:00 PM": "19:30", "9:20 at night": "21:20",
    "20 minutes to 4pm": "15:40", "10 past eight in the morning": "08:10", "03:15": "03:15",
    "a quarter before 9pm": "20:45", "half past 2": "14:30", "0915": "09:15", "15h30": "15:30",
    "2024-05-06 17:30": "17:30", "2024-05-06T17:30:00": "17:30", "oh eight hundred": "08:00",
    "twelve oh five am": "00:05", "quarter to 12 in the morning": "11:45", "sevenish": "07:00",
    "ten to midnight": "23:50", "12 noon": "12:00", "12 at night": "00:00", "0730pm": "19:30",
    "1 at night": "01:00", "quarter to 1 pm": "12:45", "evening 6:15": "18:15", "14hr": "14:00",
    "between 4 and 5pm": "16:00", "11-1pm": "11:00", "from 10 to 11": "10:00", "930": "09:30",
    "an hour before 6:30pm": "17:30", "Friday at 7 pm": "19:00", "six forty-five pm": "18:45",
    "one o clock": "13:00", "07:30 in the evening": "19:30", "１７：３０": "17:30",
    "twenty-five minutes past nine": "09:25", "5 o'clock in the morning": "05:00",
    "3 in the AM": "03:00", "PM 7:30": "19:30", "7,30 pm": "19:30", "19 h 30": "19:30",
    "7pm Eastern time": "19:00", "19:00 UTC+1": "19:00", "shortly after 7pm": "19:00",
    "7pm or thereabouts": "19:00", "the 7pm showing": "19:00", "high noon": "12:00",
    "last night at 8": "20:00", "7pm the day after tomorrow": "19:00", "1 after lunch": "13:00",
}  # fmt: skip


@pytest.mark.parametrize(("typed", "value"), FORMS.items())
def test_ordinary_forms(read, typed, value):
    assert read(TIME, typed) == value


@pytest.mark.parametrize(
    "turn",
    [
        *("£18.30", "21 October", "in 15 minutes", "2 hours", "4 people", "1,200", "25:00", "7:75"),
        *("17:30 am", "an hour later", "3/4", "the 3rd", "2024-05-06", "evening", "7 or 8", ""),
        *("the 7 people", "7 before lunch", "the 21st", "after 2 hours"),
        *("below [16.40] pounds", "£[18.30]", "on [4] August", "in [15] minutes", "[2] nights"),
    ],
)
def test_what_is_no_time_is_refused(read, turn):
    assert read(TIME, turn) is None


@pytest.mark.parametrize(
    ("turn", "old", "value"),
    [
        ("tonight at [9:30]", None, "21:30"),
        ("Dinner for two people on Friday at [9].", None, "21:00"),
        ("Sunday morning at [6:30]", "19:00", "06:30"),
        ("leave between [4] and 5am", None, "04:00"),
        ("from 4pm until [9]", None, "21:00"),
        ("After lunch, so leaving after [2].", None, "14:00"),
        ("on Friday evening, leaving after [8]", None, "20:00"),
        ("Good evening, a taxi at [8] please", None, "08:00"),
        ("out at 8 in the morning, back at [5]", None, "17:00"),
        ("bed and breakfast, arriving at [6]", None, "18:00"),
        ("make it [8:30]", "19:00", "20:30"),
        ("make it [half past 2]", "03:00", "02:30"),
        ("make it [4]", "09:00", "16:00"),
        ("dinner at [03:15]", "19:00", "03:15"),
        ("at [7]:30 pm", None, "19:30"),
        ("at 20 minutes to [4pm]", None, "15:40"),
        ("Thursday [5] to 9 pm", None, "17:00"),
        ("weds 10 to [1]", None, "13:00"),
        ("tickets for 2 after [10:15]", None, "10:15"),
        ("[half an hour later]", "23:45", "00:15"),
        ("[10 mins sooner]", "18:40", "18:30"),
        ("push it back [an hour and a half]", "12:00", "13:30"),
        ("[bring it forward 15 minutes]", "12:00", "11:45"),
        ("[an hour before] the show", "12:00", None),
        ("[quarter past]", "19:00", "19:15"),
        ("[ten to]", "19:00", "18:50"),
    ],
)
def test_the_turn_and_the_old_value_settle_it(read, turn, old, value):
    assert read(TIME, turn, old=old) == value


def test_the_slot_and_other_times_settle_what_the_turn_leaves_open(read):
    assert read(TIME | {"description": "When dinner starts"}, "8") == "20:00"
    assert read(TIME | {"description": "When dinner starts"}, "10:30") == "10:30"
    assert read(TIME | {"earliest_hour": 4}, "5:30") == "05:30"
    assert read(TIME, "half nine", related=("19:00",)) == "21:30"
    assert read(TIME, "an hour before", related=("19:00",)) == "18:00"
    assert read(TIME, "an hour before", related=("19:00", "09:00")) is None


def test_a_time_from_now_needs_now(read):
    now = datetime(2026, 3, 2, 23, 50)
    assert read(TIME, "in 15 minutes", now=now) == "00:05"
    assert read(TIME, "a couple of hours from now", now=now) == "01:50"
    assert read(TIME, "in 3/4 of an hour", now=now) == "00:35"
    assert read(TIME, "in 3 days", now=now) is None


def test_a_mention_is_found_whole_and_either_side_of_noon():
    text = "2 people at half past 2, or 2:30 am, or 14:30, for £2.30"
    assert [text[a:b] for a, b in Times().find(text, "14:30")] == ["half past 2", "14:30"]
    assert Times().find(text, "14:00") == []
