import pytest

from corpus import written
from corpus.written.__main__ import main
from jodem_dst import JodemError
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.readers import read_dialogues
from jodem_dst.data.schemas import read_schema

HEAD = """schema deli
domain sub: Order a sandwich
- size | closed: small, large | How big it is
- fillings | list | What goes in
- time | time | When it is wanted
requests: price

"""
SIZE, FILLINGS = ("sub", "size"), ("sub", "fillings")
DIALOGUE = """U: a big one with ham and egg
= sub.size: large ~ big; sub.fillings: ham + egg
S: Anything else?
U: not big, small, and drop the egg. how much?
= sub.size: small; sub.size: not large ~ big; sub.fillings: ham; ?sub.price
S: Four pounds.
U: forget it
= !cancel; sub.size: -; sub.fillings: -
"""


def save(tmp_path, text):
    (tmp_path / "deli.txt").write_text(HEAD + text)
    return tmp_path / "deli.txt"


def test_labels_become_states_words_and_refusals(tmp_path):
    (dialogue,) = written.read([save(tmp_path, DIALOGUE)])
    first, second, third = dialogue.turns
    assert (dialogue.id, dialogue.schema.slots[SIZE].description) == ("deli-8", "How big it is")
    assert first.state == {SIZE: "large", FILLINGS: ["ham", "egg"]}
    assert second.state == {SIZE: "small", FILLINGS: ["ham"]}
    assert second.rejected == ((SIZE, "large"), (FILLINGS, "egg"))
    assert second.words == ((SIZE, "big"), (SIZE, "small"))
    assert second.requests == (("sub", "price"),)
    assert (third.state, third.rejected, third.domains) == ({}, (), ("sub",))
    assert [act for act, is_done in third.acts.items() if is_done] == ["cancel"]


@pytest.mark.parametrize(
    ("label", "fault"),
    [
        ("sub.size: huge", "'huge' is not one of"),
        ("sub.fillings: tuna", "nobody has typed 'tuna'"),
        ("sub.time: 7pm", "'7pm' is no time"),
        ("sub.size: -", "sub.size is empty"),
        ("sub.bread: rye", "Unknown sub slot 'bread'"),
        ("!maybe", "unknown act"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, label, fault):
    with pytest.raises(JodemError, match=f"deli.txt:9: {fault}"):
        written.read([save(tmp_path, f"U: ham at 7pm\n= {label}")])


def test_the_checker_writes_logs_that_read_back(tmp_path, capsys):
    path = save(tmp_path, DIALOGUE)
    main([str(path), "--out", str(tmp_path / "out")])
    assert capsys.readouterr().out == "1 schemas, 1 dialogues, 3 user turns\n"
    (dialogue,) = written.read([path])
    assert list(read_dialogues(tmp_path / "out/deli.jsonl")) == [dialogue]
    assert read_schema(tmp_path / "out/deli.schema.json") == dialogue.schema


def test_every_file_is_sound_and_multiwoz_has_the_librarys_schema():
    dialogues = written.read(sorted(written.FOLDER.glob("*.txt")))
    schemas = {id(d.schema) for d in dialogues if d.schema.name == "multiwoz"}
    assert schemas == {id(multiwoz_schema())}
