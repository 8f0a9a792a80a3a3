import pytest

AMOUNT = {"kind": "amount"}
FORMS = {
    "$1,250.5": "1250.50 USD", "1250.50 USD": "1250.50 USD", "1.250,50 €": "1250.50 EUR",
    "25 quid": "25 GBP", "a tenner": "10 GBP", "99p": "0.99 GBP", "£70k": "70000 GBP",
    "two grand": "2000", "half a million": "500000", "$1.2 million": "1200000 USD",
    "£3m": "3000000 GBP", "a hundred and forty pounds": "140 GBP", "Rs 1,20,000": "120000 INR",
    "12 pounds 50": "12.50 GBP", "five dollars and ten cents": "5.10 USD", "20.00": "20",
    "about £80 a night": "80 GBP", "usd 30": "30 USD", "$50 CAD": "50 CAD", "95 dollors": "95 USD",
    "62kg": "62 kg", "4.5 kilos": "4.5 kg", "8 percent": "8%", "half an acre": "0.5 acre",
    "-£20": "-20 GBP", "1 200 euros": "1200 EUR", "it is £[1],200": "1200 GBP",
    "[forty] pounds": "40 GBP", "a thousand": "1000", "twelve fifty": None,
    "1.250 €": "1250 EUR", "€1.859": "1.859 EUR", "1.250 kg": "1.25 kg", "50¢": "0.50 USD",
    "1'250.50 CHF": "1250.50 CHF", "£9.99p": "9.99 GBP", "$2b": "2000000000 USD", "₽500": "500 RUB",
    "a million and a half": "1500000", "a quarter million": "250000", "1 1/2 kg": "1.5 kg",
    "10 U.S. dollars in cash": "10 USD", "a couple of bucks": "2 USD", "10 thanks": "10",
    "10 tomorrow": None, "150 for": None,
}  # fmt: skip


@pytest.mark.parametrize(("turn", "value"), FORMS.items())
def test_ordinary_forms(read, turn, value):
    assert read(AMOUNT, turn) == value


@pytest.mark.parametrize(
    "turn",
    ["banana", "7pm", "19:30", "3 March", "4 people", "£20 or £30", "$", "£5 more", "the 3rd"],
)
def test_what_is_no_amount_is_refused(read, turn):
    assert read(AMOUNT, turn) is None


@pytest.mark.parametrize(
    ("turn", "value"),
    [
        *(("£50 more", "250 GBP"), ("knock 20 off", "180 GBP"), ("double it", "400 GBP")),
        *(("10% less", "180 GBP"), ("$50 more", None), ("300 less", None), ("up to 90", "90")),
    ],
)
def test_a_change_counts_from_the_old_value(read, turn, value):
    assert read(AMOUNT, turn, old="200 GBP") == value


def test_a_slots_unit_and_range(read):
    assert read(AMOUNT | {"unit": "CAD"}, "$5") == "5 CAD"
    assert read(AMOUNT | {"unit": "kg"}, "150 pounds") == "150 lb"
    assert read(AMOUNT | {"unit": "kg"}, "$5") is None
    assert read(AMOUNT | {"max": 100}, "£100.01") is None
