import pytest

from jodem_dst.adapter.history import exchanges, marks, unread

READ = [["sys", "null"], ["user", "A hotel"], ["sys", "Cheap?"], ["user", "Yes"]]
NEW = [["sys", "The Acorn?"], ["user", "Yes"]]


@pytest.mark.parametrize("kept", range(2, 7))
def test_what_is_new_is_found_however_the_history_was_trimmed(kept):
    assert unread([*READ, *NEW][-kept:], len(READ), marks(READ)) == NEW


def test_several_unread_turns_are_found_in_a_trimmed_history():
    assert unread([*READ[2:], *NEW, *NEW], len(READ), marks(READ)) == NEW * 2


def test_a_rewritten_history_is_not_read_again():
    redacted = [[speaker, "***"] for speaker, _ in READ]
    assert unread([*redacted, *NEW], len(READ), marks(READ)) == NEW


@pytest.mark.parametrize("kept", range(2, 9))
def test_the_rl_environments_second_copy_is_not_a_turn(kept):
    history = [*READ, ["sys", "Cheap?"], ["usr", "Yes"], *NEW][-kept:]
    assert exchanges(unread(history, len(READ), marks(READ))) == [("The Acorn?", "Yes")]
