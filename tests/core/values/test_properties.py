"""What holds for every kind."""

from datetime import datetime
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jodem_dst.core.schema import Schema
from jodem_dst.core.values import Context
from jodem_dst.core.values.numbers import spell

LIKES = {
    "time": ["19:30", "03:00", "12:00"],
    "count": ["2", "40", "5000"],
    "date": ["Friday", "3 March", "14/02/1951", "last night"],
    "amount": ["25 GBP", "1250.50 USD", "62 kg", "8%", "40000", "600 INR", "90 CHF"],
    "text": ["AB-1234", "jo@example.org", "12 High Street"],
    "name": ["dr lee"],
    "list": ["olives"],
    "closed": ["small"],
}
SLOTS = {kind: {"kind": kind} for kind in LIKES} | {
    "closed": {"kind": "closed", "values": ["small", "extra_large"]},
    "day": {"kind": "closed", "values": ["monday", "friday"]},
    "nights": {"kind": "count", "unit": "nights"},
}
SCHEMA = Schema(domains={"d": {"slots": SLOTS}})
PIECES = (
    "0 1 2 7 12 31 99 2026 99999999999999999999 : . , / - + £ $ % k am pm st th a an the of and to"
    " past half quarter two twenty hundred dozen more less later before after next last in from ago"
    " hour day week month year friday march may tomorrow night me my wife end double easter ² ٣"
).split()
words = st.builds(
    str.join, st.sampled_from([" ", " ", ""]), st.lists(st.sampled_from(PIECES), max_size=5)
)


@pytest.mark.parametrize("kind", LIKES)
def test_a_sample_reads_back_and_is_found(kind):
    reader, rng = SCHEMA.kinds["d", kind], Random(0)
    for like in LIKES[kind] * 40:
        typed, value = reader.sample(like, rng)
        assert reader.normalise(typed) == value, typed
        assert reader.find(f"so {typed}, thanks", value), typed


@settings(max_examples=200)
@given(words | st.text(max_size=12), words, words, st.booleans())
def test_any_words_give_nothing_or_a_value_that_is_its_own_spelling(text, before, after, has_now):
    now = datetime(2026, 3, 2, 9) if has_now else None
    for key in SCHEMA.keys:
        old = LIKES.get(key[1], ["3" if key[1] == "nights" else "monday"])[0]
        context = Context(before + " ", " " + after, old=old, now=now)
        value = SCHEMA.normalise(key, text, context)
        assert value is None or SCHEMA.normalise(key, value) == value
        assert SCHEMA.kinds[key].allows(text, old, context) in (True, False)


@given(st.integers(0, 999_999))
def test_a_number_reads_back_in_words_and_in_groups(number):
    for typed in (spell(number), f"{number:,}"):
        assert SCHEMA.normalise(("d", "count"), typed) == str(number)
        assert SCHEMA.normalise(("d", "amount"), f"{typed} euros") == f"{number} EUR"


@given(st.dates(datetime(1900, 1, 1).date(), datetime(2099, 1, 1).date()))
def test_a_written_date_reads_back(day):
    for typed in (f"{day:%d %B %Y}", f"{day:%a, %b} {day.day}, {day.year}", f"{day:%Y/%m/%d}"):
        assert SCHEMA.normalise(("d", "date"), typed) == day.isoformat()
