"""Algorithm 1, branch by branch."""

from hypothesis import given
from hypothesis import strategies as st

from jodem_dst.core.state import Evidence
from jodem_dst.core.update import Decision, Decisions, apply
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.model.scores import HOWS

SCHEMA = multiwoz_schema()
AREA, NAME, EATING_AREA = ("hotel", "area"), ("hotel", "name"), ("restaurant", "area")


def decide(key, how, text=None, *, gate=0.9, source=None, turn=0, fallback=None):
    return Decision(key, gate, how, Evidence(turn, source=source), text, fallback)


def step(state, *slots, **options):
    return apply(state, Decisions({"hotel": 0.8, "restaurant": 0.2}, slots), SCHEMA, **options)


def test_a_shut_gate_keeps_the_slot():
    assert step({AREA: "east"}, decide(AREA, "user", "west", gate=0.4)) == ({AREA: "east"}, [])


def test_a_user_span_is_normalised():
    state, [change] = step({AREA: "east"}, decide(AREA, "user", "Center"))
    assert state == {AREA: "centre"}
    assert (change.old, change.new, change.how) == ("east", "centre", "user")


def test_a_system_span_is_taken():
    assert step({}, decide(NAME, "system", "the Acorn"))[0] == {NAME: "acorn guest house"}


def test_a_closed_value_is_taken():
    assert step({}, decide(AREA, "value", "dontcare"))[0] == {AREA: "dontcare"}


def test_a_copy_reads_the_previous_state_and_not_this_turns():
    moves = decide(EATING_AREA, "user", "west"), decide(AREA, "copy", source=EATING_AREA)
    assert step({EATING_AREA: "east"}, *moves)[0] == {EATING_AREA: "west", AREA: "east"}


def test_a_copy_of_none_or_of_an_empty_slot_keeps_the_slot():
    for source in (None, EATING_AREA):
        assert step({AREA: "east"}, decide(AREA, "copy", source=source)) == ({AREA: "east"}, [])


def test_delete_empties_a_slot_and_leaves_an_empty_one():
    state, [change] = step({AREA: "east"}, decide(AREA, "delete"), decide(NAME, "delete"))
    assert (state, change.old, change.new) == ({}, "east", None)


def test_the_domain_limits_the_update_only_when_asked_to():
    move = decide(EATING_AREA, "user", "west")
    assert step({}, move, limit_to_domain=True)[0] == {}
    assert step({}, move)[0] == {EATING_AREA: "west"}


def test_a_span_on_cls_vetoes_a_wrong_update():
    wrong = decide(AREA, "user", None, gate=1, fallback="west")
    assert step({AREA: "east"}, wrong) == ({AREA: "east"}, [])


def test_a_later_turn_mends_a_value_that_was_missed():
    missed, _ = step({}, decide(NAME, "system", "Acorn", gate=0.1))
    assert missed == {}
    assert step(missed, decide(NAME, "system", "Acorn", turn=1))[0] == {NAME: "acorn guest house"}


def test_words_that_are_no_value_give_the_fallback_or_nothing():
    assert step({}, decide(AREA, "user", "heart", fallback="centre"))[0] == {AREA: "centre"}
    assert step({}, decide(AREA, "user", "banana"))[0] == {}


def test_only_words_after_an_edit_can_change_it():
    edit = {"edited": {AREA: 3}}
    assert step({AREA: "east"}, decide(AREA, "user", "west", turn=2), **edit)[0] == {AREA: "east"}
    assert step({AREA: "east"}, decide(AREA, "user", "west", turn=3), **edit)[0] == {AREA: "west"}


keys = st.sampled_from(SCHEMA.keys)
texts = st.sampled_from(["east", "4", "7 pm", "acorn"]) | st.text(min_size=1, max_size=8)
decisions = st.builds(
    decide,
    keys,
    st.sampled_from(HOWS),
    st.none() | texts,
    gate=st.floats(0, 1),
    source=st.none() | keys,
)


@given(st.dictionaries(keys, texts), st.lists(decisions, unique_by=lambda d: d.key))
def test_the_changes_are_just_the_difference_and_the_input_stays(previous, slots):
    kept = dict(previous)
    state, changes = step(previous, *slots)
    assert previous == kept
    assert all(state.values())
    assert {(c.domain, c.slot): (c.old, c.new) for c in changes} == {
        key: (kept.get(key), state.get(key))
        for key in SCHEMA.keys
        if kept.get(key) != state.get(key)
    }


def test_a_copy_from_an_empty_slot_opens_its_half_open_gate():
    offer, start = decide(NAME, "system", "the Acorn", gate=0.3), ("taxi", "departure")
    copy, acorn = decide(start, "copy", source=NAME), "acorn guest house"
    assert step({}, offer)[0] == {}
    assert step({}, offer, copy)[0] == {NAME: acorn, start: acorn}
    assert step({NAME: "avalon"}, offer, copy)[0] == {NAME: "avalon", start: "avalon"}
