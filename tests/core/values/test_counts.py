import pytest

from jodem_dst.core.values import Counts

COUNT = {"kind": "count"}
FORMS = {
    "two hundred people": "200", "1,200": "1200", "half a dozen": "6", "A dozen people": "12",
    "two dozen": "24", "a couple": "2", "x3": "3", "just me": "1", "none": "0", "the 3rd": "3",
    "me and my wife": "2", "2 adults and 3 kids": "5", "2 adults 1 child": "3", "fvie": "5",
    "me, my parents and two friends": "5", "two couples": "4", "party of five": "5",
    "a hundred and six": "106", "four of us": "4", "a suitcase": "1", "2 extra towels": "2",
    "[two] hundred people": "200", "1,[200]": "1200", "half a [dozen]": "6", "up to 4": "4",
    "on 3 May [4] of us": "4", "I am coming with [my wife]": "2", "4.0": "4", "1.2k": "1200",
    "a dozen and a half": "18", "no little ones": "0", "two adults and the two little ones": "4",
    "mum dad and one child": "3", "nan mum dad me my brother and his wife": "6",
}  # fmt: skip


@pytest.mark.parametrize(("turn", "value"), FORMS.items())
def test_ordinary_forms(read, turn, value):
    assert read(COUNT, turn) == value


@pytest.mark.parametrize(
    "turn",
    [
        *("-3", "minus 3", "2.5", "two and a half", "£20", "20 pounds", "7pm", "4 August", "19:30"),
        *("4 or 5", "4-5", "a few", "me and my friends", "two more", "a fortnight", "10%", "3/4"),
        *("on [4] August", "at [7] pm", "$[20]", "-[3]", "2.[5]", "ref TR9[2]19", "the next one"),
        *("us + 4", "2 dogs and a cat", "three boys, 4, 6 and 9", "4 cousins, each with a partner"),
    ],
)
def test_what_is_no_count_is_refused(read, turn):
    assert read(COUNT, turn) is None


@pytest.mark.parametrize(
    ("settings", "turn", "value"),
    [
        ({"unit": "nights"}, "a fortnight", "14"),
        ({"unit": "nights"}, "[2] weeks", "14"),
        ({"unit": "nights"}, "a week and a day", "8"),
        ({"unit": "nights"}, "Friday to Monday", "3"),
        ({"unit": "nights"}, "3rd to 5th March", "2"),
        ({"unit": "nights"}, "3 to 5", None),
        ({"unit": "days"}, "Monday to Friday", "5"),
        ({"unit": "nights"}, "a month", None),
        ({"unit": "nights"}, "I need [2] rooms", None),
        ({"unit": "people"}, "3 nights", None),
        ({"description": "The length in minutes"}, "an hour and a half", "90"),
        ({"description": "How many months"}, "two years", "24"),
        ({"description": "Brightness, in percent"}, "[40]%", "40"),
        ({"min": 1, "max": 5}, "5 stars", "5"),
        ({"min": 1, "max": 5}, "9 stars", None),
        ({"min": 1, "max": 5}, "0", None),
    ],
)
def test_units_and_ranges(read, settings, turn, value):
    assert read(COUNT | settings, turn) == value


@pytest.mark.parametrize(
    ("turn", "value"),
    [
        *(("two more people", "6"), ("one night fewer", "3"), ("another go", "5"), ("+1", "5")),
        *(("double it", "8"), ("halve that", "2"), ("knock two off", "2"), ("an extra night", "5")),
        *(
            ("2 dropped out", "2"),
            ("[two] more", "6"),
            ("add [3] nights", "7"),
            ("five fewer", None),
        ),
        *(("down to 3", "3"), ("5 or more", "5"), ("more", None), ("another [2]-star hotel", "2")),
        *(("two are walking", None), ("my sister is coming too", "5"), ("make it 3", "3")),
        *(("[two] have dropped out", "2"), ("[Three cousins] are coming too", "7")),
        *(("[one] of us can't make it", "3"), ("one's dropped out", "3"), ("one for me too", "5")),
        *(("[two lads] are injured so take them off", "2"), ("[2 cousins] rang so add them", "6")),
        *(("[5] my sister is coming too", "5"), ("[6], her parents are coming too", "6")),
        *(("make it [6] friends are joining", "6"), ("[6] now two rang so add them", "6")),
        *(("[3] are coming", "3"), ("all [6] are coming along", "6")),
    ],
)
def test_a_change_counts_from_the_old_value(read, turn, value):
    assert read(COUNT, turn, old="4") == value


def test_a_mention_is_a_whole_number():
    text = "two hundred, 2 adults, 2:30, £2, 1,200 and two"
    assert [text[a:b] for a, b in Counts().find(text, "2")] == ["2", "two"]
    assert [text[a:b] for a, b in Counts().find(text, "1200")] == ["1,200"]
