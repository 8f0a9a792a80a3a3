from datetime import datetime

import pytest

DATE = {"kind": "date"}
DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
WEEKDAY = {"kind": "closed", "values": DAYS}
MONDAY = datetime(2026, 3, 2, 9)
FROM_NOW = {
    "tomorrow": "2026-03-03", "tomorow": "2026-03-03", "tonight": "2026-03-02",
    "the day after tomorrow": "2026-03-04", "yesterday": "2026-03-01", "Friday": "2026-03-06",
    "this Friday": "2026-03-06", "next Friday": "2026-03-13", "last Friday": "2026-02-27",
    "Friday week": "2026-03-13", "a week on Tuesday": "2026-03-10", "the 3rd": "2026-03-03",
    "the 1st": "2026-04-01", "Friday the 3rd": "2026-04-03", "1 March": "2027-03-01",
    "in 15 minutes": "2026-03-02", "in two weeks": "2026-03-16", "3 days ago": "2026-02-27",
    "end of the month": "2026-03-31", "the 11th of next month": "2026-04-11",
    "last Friday of April": "2026-04-24", "Christmas Eve": "2026-12-24", "4/17": "2026-04-17",
    "Easter Monday": "2026-04-06", "twelfth of June": "2026-06-12", "Tuesday at 6pm": "2026-03-03",
    "18 March last year": "2025-03-18", "Tuesday next week": "2026-03-10", "29 Feb": "2028-02-29",
    "next week on Friday": "2026-03-13", "tomorrow at half two": "2026-03-03",
    "4 / 17": "2026-04-17",
    "noon tomorrow": "2026-03-03", "this day next week": "2026-03-09", "after 3 days": "2026-03-05",
    "Thanksgiving": "2026-11-26", "Black Friday": "2026-11-27", "Memorial Day": "2026-05-25",
    "the Friday before Christmas": "2026-12-18", "Palm Sunday": "2026-03-29",
}  # fmt: skip


@pytest.mark.parametrize(("typed", "value"), FROM_NOW.items())
def test_a_date_that_depends_on_now_resolves_only_with_it(read, typed, value):
    assert read(DATE, typed, now=MONDAY) == value
    assert read(DATE, typed) == typed


@pytest.mark.parametrize(
    "typed",
    [
        *(
            "2026-08-14",
            "14/08/2026",
            "8/14/26",
            "14.08.2026",
            "14-Aug-2026",
            "Aug-14-2026",
            "2026-08-14T09:00:00",
        ),
        *("Friday, August 14th, 2026", "the fourteenth of August 2026", "Aug. 14 2026", "20260814"),
    ],
)
def test_a_whole_date_needs_no_now(read, typed):
    assert read(DATE, typed) == "2026-08-14"


@pytest.mark.parametrize(
    "typed", ["next week", "mid June", "after Easter", "next payday", "3/4", "the 2nd Tuesday"]
)
def test_a_vague_date_stays_as_typed(read, typed):
    assert read(DATE, typed, now=MONDAY) == typed


@pytest.mark.parametrize(
    "typed", ["banana", "31 February", "13/13/2026", "3 nights", "7pm", "£20", "4", "a nice day"]
)
def test_what_is_no_date_is_refused(read, typed):
    assert read(DATE, typed) is read(DATE, typed, now=MONDAY) is None


def test_the_schema_says_which_number_is_the_day(read):
    assert read(DATE, "3/4/2026", day_first=True) == "2026-04-03"
    assert read(DATE, "3/4/2026", day_first=False) == "2026-03-04"


@pytest.mark.parametrize(
    ("old", "typed", "value"),
    [
        ("2026-05-15", "the 20th", "2026-05-20"),
        ("2026-03-30", "the 1st", "2026-04-01"),
        ("2026-05-30", "the 2nd", "2026-06-02"),
        ("2026-03-05", "the 1st", "2026-04-01"),
        ("2026-04-15", "the 31st", "2026-03-31"),
    ],
)
def test_a_day_of_the_month_is_near_the_old_date(read, old, typed, value):
    assert read(DATE, typed, old=old, now=MONDAY) == value


def test_a_date_can_lie_in_the_past(read):
    assert read(DATE | {"past": True}, "10 June", now=MONDAY) == "2025-06-10"
    assert read(DATE, "it happened on [Friday]", now=MONDAY) == "2026-02-27"


@pytest.mark.parametrize(
    ("old", "typed", "value"),
    [
        ("2026-02-28", "the day after", "2026-03-01"),
        ("2026-03-10", "a week earlier", "2026-03-03"),
        ("2026-04-15", "the Friday before", "2026-04-10"),
        ("2026-04-17", "the following Friday", "2026-04-24"),
        ("2026-04-15", "same day next week", "2026-04-22"),
        ("Friday", "the day before", "Thursday"),
        ("31 March", "a day later", "1 April"),
        ("today", "the next day", "tomorrow"),
        ("28 February", "the day after", "the day after"),
        ("2026-03-10", "an hour later", None),
    ],
)
def test_a_move_counts_from_the_old_date(read, old, typed, value):
    assert read(DATE, typed, old=old) == value


@pytest.mark.parametrize(
    ("turn", "context", "value"),
    [
        ("tomorrow", {}, None),
        ("tomorrow", {"now": MONDAY}, "tuesday"),
        ("the day after [tomorrow]", {"now": MONDAY}, "wednesday"),
        ("the 5th", {"now": MONDAY}, "thursday"),
        ("4 August", {}, None),
        ("2026-08-14", {}, "friday"),
        ("next Fri", {}, "friday"),
        ("the day before [Friday]", {}, "thursday"),
        ("a day later", {"old": "sunday"}, "monday"),
        ("a day later", {}, None),
        ("the exam is on Friday, so [the evening before]", {}, "thursday"),
        ("I work Monday, so [the next morning]", {"old": "friday"}, "tuesday"),
        ("it runs Friday and Saturday, so [the day before]", {}, None),
        ("Friday or Saturday", {}, None),
    ],
)
def test_a_weekday_slot_reads_dates(read, turn, context, value):
    assert read(WEEKDAY, turn, **context) == value
