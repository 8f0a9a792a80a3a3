"""Transcripts: nothing is dropped, or given to the other speaker."""

import pytest

from jodem_dst import JodemError
from jodem_dst.data.readers import read_dialogues
from jodem_dst.data.readers.speakers import Speakers

ONE = "User: a pizza\nSystem: Which size?\nUser: large\n"
TURNS = [("", "a pizza"), ("Which size?", "large")]
BADLY_TYPED = ["System", "System -", "Bot>", "[Bot]", "System;", "**Assistant**", "10:02 Bot |"]


@pytest.fixture
def read(tmp_path):
    def run(text, *names):
        (tmp_path / "log.txt").write_text(text, "utf-8")
        dialogues = read_dialogues(tmp_path / "log.txt", speakers=Speakers(*names))
        return [[(turn.system, turn.user) for turn in dialogue.turns] for dialogue in dialogues]

    return run


@pytest.mark.parametrize(
    ("user", "system"),
    [
        ("Customer:", "Agent:"),
        ("HUMAN :", "AI Assistant:"),
        ("Caller:", "Customer Support:"),
        ("User:", "Human agent (Sam):"),
        ("**User:**", "**Bot**:"),
        ("\x1b[1;32mUser:\x1b[0m", "\x1b[34mBot\x1b[0m:"),
        ("[User]:", "🤖 Bot:"),
        ("- User:", "2. Bot:"),
        ("[10:01] User:", "(10:01 AM) System:"),
        ("2026-03-02T10:01:33.5Z User:", "2026-03-02 10:01:34,120 | System:"),
        ("02/03/2026, 10:01 - User:", "Mar 2, 2026 10:01 pm System:"),
        ("User (10:01):", "System 10:01 AM:"),
        ("### User:", "### Assistant:"),
    ],
)
def test_the_usual_ways_to_name_a_speaker(read, user, system):
    assert read(ONE.replace("User:", user).replace("System:", system)) == [TURNS]


@pytest.mark.parametrize(
    "between",
    ["\n", "---\n", "\n* * *\n\n", "\nDialogue 2\n", "Conversation #2:\n", "=== Ann ===\n",
     "Dialogue two\n", "[END OF CHAT]\n", "[10:04] Chat ended\n", "\nconversation_id: 7\n",
     "\n## Tuesday\n\n", "\nConversation ID: ab-7\nDate: 2 March\n\n"],
)  # fmt: skip
def test_what_divides_dialogues(read, between):
    assert read(f"Monday's orders\n{ONE}{between}{ONE}") == [TURNS, TURNS]


@pytest.mark.parametrize(
    "reply",
    [
        "We have two.\n\nWhich size?",
        "Here it is.\nAddress: 5 Mill Road\nOpens at 10:30",
        "Your order:\n\nSize: none yet\nPrice: 9",
        "Pick one.\nSession 1: yoga\nSession 2: judo\nTicket 12",
        "Booked.\n- User: Ann\nUsers: 2\nUser guides are online.\n10:30",
        "Two sizes.\n\n## Sizes\n---\n- small: 9\n- large: 12",
    ],
)
def test_a_reply_keeps_its_paragraphs_and_colons(read, reply):
    [[_, (system, user)]] = read(ONE.replace("Which size?", reply))
    assert (system, user) == (" ".join(reply.split()), "large")


@pytest.mark.parametrize(
    "heading", ["Example {}", "\nTest case #{}", "Sample {}: pizza", "Session ID: a{}", "{}."]
)
def test_a_heading_like_the_first_begins_a_dialogue(read, heading):
    assert read("".join(f"{heading.format(n)}\n{ONE}" for n in (1, 2))) == [TURNS, TURNS]


def test_a_users_message_may_go_on(read):
    more = "at 7:30, see http://example.org\n- size: large\nand what I want is this: olives"
    [[(_, user)]] = read(f"User: a pizza\n{more}\nSystem: Done.")
    assert user == " ".join(["a pizza", *more.split()])


def test_under_a_numbered_heading_blank_lines_divide_nothing(read):
    spaced = ONE.replace("\n", "\n\n")
    assert read(f"Dialogue 1\n\n{spaced}Dialogue 2\n{spaced}") == [TURNS, TURNS]


def test_other_names_can_be_given_and_win(read):
    text = ONE.replace("User", "Agent").replace("System", "Dr. Lee")
    assert read(text, ["agent"], ["dr lee"]) == [TURNS]
    with pytest.raises(JodemError, match="both"):
        Speakers(["Sam"], ["sam"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ONE.replace("System", "Sam Smith"), "line 2: unknown speaker 'Sam Smith'.*--system-name"),
        (ONE.replace("System", "sam from the shop"), "line 2: unknown speaker"),
        (ONE.replace("System", "[10:02] @sam"), "line 2: unknown speaker 'sam'"),
        (ONE.replace("User", "Ann Lee"), "line 1: unknown speaker 'Ann Lee'"),
        (ONE.replace("User", "Speaker 1"), "line 1: unknown speaker 'Speaker 1'"),
        (ONE.replace("?", "?\0"), "line 2: a NUL"),
        ("Bot: Hello.\nAnn: a pizza", "line 2: unknown speaker 'Ann'"),
        ("User: hi\nBot: Yes?\nAnn: a pizza\nBot: Done.", "line 3: unknown speaker 'Ann'"),
        (f"{ONE}\nAnn Lee: a pizza\nSystem: Which size?", "line 5: unknown speaker 'Ann Lee'"),
        ("User: hi\nSystem: Booked.\nGuest: Ann\nUser: bye", "line 3: both 'User' and 'Guest'"),
        (ONE.replace("\n", "\n\n"), "line 3: a blank line"),
        ("System: Hello.\n\nUser: a pizza", "line 3: a blank line"),
        (f"{ONE}System: Bye.\n\nTuesday\n{ONE}", "line 6: this could be a heading"),
        (f"How can I help?\n{ONE}", "line 1: no speaker"),
        ("<user> a pizza\n<bot> Which size?", "line 1: no speaker.*'User:'"),
        *((ONE.replace("System:", name), "line 2: no speaker") for name in BADLY_TYPED),
        ("User: hi\nSystem: Yes?\nUesr: a pizza", "line 3: unknown speaker 'Uesr'"),
        (ONE.replace("\n", " "), "line 1: two speakers"),
        (ONE.replace("\n", "\n10:02\n"), "line 2: a timestamp"),
        ("[10:01] User: a pizza\n[10:02] Sam has joined", "line 2: a timestamp"),
        (f"{ONE}---\nTuesday\n{ONE}", "line 5: this could be a heading"),
        ("User: hi\n" + "more\n" * 6000, "line 2.*over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_ambiguous_is_refused_with_its_line(read, text, cause):
    with pytest.raises(JodemError, match=cause):
        read(text)
