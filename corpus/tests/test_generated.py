"""The generator's labels, checked against its text by rules of the tests' own."""

import re

import pytest

from corpus import written
from corpus.generated import generate


@pytest.fixture(scope="module")
def sources():
    return written.read(written.FOLDER / f"{name}.txt" for name in ("shops", "multiwoz-1"))


@pytest.fixture(scope="module")
def moves(sources):
    """Each generated turn that changes one slot, with the old value, the new one and its words."""
    known = {turn.user for dialogue in sources for turn in dialogue.turns}
    found = []
    for dialogue in generate(sources, 1500, seed=0):
        before = {}
        for turn in dialogue.turns:
            moved = [key for key, value in turn.state.items() if before.get(key) != value]
            if len(moved) == 1 and turn.user not in known:
                (key,), words = moved, dict(turn.words)
                found.append((turn, before.get(key), turn.state[key], words.get(key)))
            before = turn.state
    return found


def minutes(clock):
    return int(clock[:2]) * 60 + int(clock[3:])


def test_a_seed_fixes_the_dialogues(sources):
    assert generate(sources, 50, 1) == generate(sources, 50, 1) != generate(sources, 50, 2)
    assert len(generate(sources, 50, 1)) == 50


@pytest.mark.parametrize(
    ("words", "step"), [("two more", 2), ("add one", 1), ("one fewer", -1), ("1 less", -1)]
)
def test_a_relative_count_is_the_result(moves, words, step):
    assert {int(new) - int(old) for _, old, new, said in moves if said == words} == {step}


@pytest.mark.parametrize(("words", "step"), [("an hour later", 60), ("half an hour earlier", -30)])
def test_a_relative_time_is_the_result(moves, words, step):
    assert {minutes(new) - minutes(old) for _, old, new, said in moves if said == words} == {step}


def test_the_last_is_the_one_after_or(moves):
    picks = [move for move in moves if re.search("the (last|final) one", move[0].user)]
    picks = [(turn.system, said or new) for turn, _, new, said in picks if " or " in turn.system]
    assert len(picks) > 10
    assert all(system.rpartition(" or ")[2].startswith(value) for system, value in picks)


def test_the_cheapest_has_the_lowest_price(moves):
    picks = [move for move in moves if re.search("cheapest|cheaper|costs le", move[0].user)]
    assert len(picks) > 10
    for turn, _, new, said in picks:
        price = r"(?: at | for | \()[£$€](\d+)"
        own = re.search(rf"(?<!\w){re.escape(said or new)}{price}", turn.system, re.IGNORECASE)
        assert int(own[1]) == min(map(int, re.findall(price, turn.system)))


def test_a_feature_picks_the_place_that_it_was_said_of(moves):
    asked = ((re.fullmatch(r"(?i)the one with (?:the|a) ([a-z ]+)", m[0].user), m) for m in moves)
    picks = [(found[1], turn.system, new) for found, (turn, _, new, _) in asked if found]
    picks = [pick for pick in picks if pick[0] in pick[1]]
    assert len(picks) > 3
    for feature, system, new in picks:
        clauses = re.split(r"[.;] |, and |, while ", system.lower())
        assert any(feature in clause and new.lower() in clause for clause in clauses)


def test_a_refused_value_is_never_the_new_one(moves):
    refusals = [(new, dict(turn.rejected).values()) for turn, _, new, _ in moves if turn.rejected]
    assert len(refusals) > 50
    assert all(new not in refused for new, refused in refusals)
