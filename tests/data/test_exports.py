"""Chat exports in JSON and tables, archives, and the limits on their size."""

import csv
import gzip
import io
import json
import zipfile

import pytest

from jodem_dst import JodemError
from jodem_dst.data.readers import json_stream, read_dialogues
from jodem_dst.data.readers.logs import read_json
from jodem_dst.data.readers.speakers import USUAL
from jodem_dst.data.readers.splits import Splits

TURNS = [("", "a pizza"), ("Which size?", "large")]


def said(role, content, **more):
    return {"role": role, "content": content, **more}


ASK, REPLY, ANSWER = CHAT = [
    said("user", "a pizza"),
    said("assistant", "Which size?"),
    said("user", "large"),
]


@pytest.fixture
def read(tmp_path):
    def run(data, name="log.json"):
        raw = data if isinstance(data, bytes) else json.dumps(data).encode()
        (tmp_path / name).write_bytes(raw)
        dialogues = read_dialogues(tmp_path / name)
        return {d.id: [(turn.system, turn.user) for turn in d.turns] for d in dialogues}

    return run


def lines(records):
    return "\n".join(map(json.dumps, records)).encode()


@pytest.mark.parametrize("shape", [list, lines, lambda messages: {"messages": messages}])
@pytest.mark.parametrize(
    "middle",
    [
        [{"type": "function_call", "name": "menu"}, {"type": "function_call_output"}, REPLY],
        [said("assistant", None, tool_calls=[{}]), said("tool", {"sizes": 2}), REPLY],
        [said("user", [{"type": "tool_result", "content": "2 sizes"}]), REPLY],
        [said("assistant", None, refusal="Which size?")],
        [said("assistant", [{"type": "refusal", "refusal": "Which size?"}])],
        [
            said(
                "assistant", [{"type": "image"}, {"type": "text", "text": {"value": "Which size?"}}]
            )
        ],
        [said("system", "Be brief."), REPLY],
        [{"role": "assistant", "parts": [{"type": "text", "text": "Which size?"}]}],
        [said("assistant", None, audio={"transcript": "Which size?"})],
        [{"type": "function_call", "call_id": "a"}, said("tool", "2", call_id="b"), REPLY],
        [{"sender": "bot", "text": "Which size?"}],
        [{"role": "system", "utterance": "Which size?"}],
    ],
)
def test_only_what_is_said_makes_a_turn(read, shape, middle):
    assert read(shape([said("system", "Sell pizza."), ASK, *middle, ANSWER])) == {"1": TURNS}


def test_in_turns_a_later_system_message_is_the_bots(read):
    turns = [said("system", "Sell pizza."), ASK, said("system", "Which size?"), ANSWER]
    assert read({"turns": turns}) == {"1": TURNS}


@pytest.mark.parametrize("shape", [list, lines, lambda messages: {"messages": messages}])
@pytest.mark.parametrize(
    "key", ["conversation_id", "sessionId", "Thread ID", "chat", "dialogue_no"]
)
def test_messages_are_grouped_by_their_dialogues_id(read, shape, key):
    messages = [message | {key: name} for message in CHAT for name in (0, "b")]
    assert read(shape(messages)) == {"0": TURNS, "b": TURNS}


@pytest.mark.parametrize(("outer", "inner"), [("metadata", "chat_id"), ("conversation", "id")])
def test_the_id_may_lie_one_level_down(read, outer, inner):
    messages = [message | {outer: {inner: name}} for name in "ab" for message in CHAT]
    assert read(messages) == {"a": TURNS, "b": TURNS}


def test_a_tools_call_id_joins_no_dialogues(read):
    chat = [ASK, {"type": "function_call", "call_id": "a"}, REPLY, ANSWER]
    assert read(lines([chat, chat])) == {"1": TURNS, "2": TURNS}


@pytest.mark.parametrize("stamp", ["{}", "2026-03-02 10:0{}", "2026-03-02T10:0{}:00Z"])
def test_rows_out_of_order_are_refused(read, stamp):
    rows = [f"a,{m['role']},{m['content']},{stamp.format(at)}\n" for at, m in enumerate(CHAT)]
    header = "dialogue_id,role,text,Timestamp\n"
    assert read("".join([header, *rows]).encode(), "log.csv") == {"a": TURNS}
    with pytest.raises(JodemError, match=r"line 4.*oldest first"):
        read("".join([header, *reversed(rows)]).encode(), "log.csv")


def test_a_messages_own_id_divides_nothing(read):
    assert read([message | {"id": at} for at, message in enumerate(CHAT)]) == {"1": TURNS}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lines(m | {"order_id": n} for n in "ab" for m in CHAT), "line 4.*'order_id' seems"),
        (lines([ASK | {"chat_id": "a"}, ANSWER]), "line 2: this message has no dialogue_id"),
        ({"turns": [ASK | {"chat_id": n} for n in "ab"]}, "several dialogues"),
        ([said("user", [{"type": "text", "body": "a pizza"}])], "has no text"),
        ([said("user", {"type": "message", "body": "a pizza"})], "has no text"),
        ({"id": "export", "messages": [ASK | {"chat_id": n} for n in "ab"]}, "several dialogues"),
        ({"mapping": {}}, 'such as {"turns": '),
    ],
)
def test_what_is_ambiguous_or_unknown_is_refused(read, data, cause):
    with pytest.raises(JodemError, match=cause):
        read(data)


TABLE = "Conversation ID,role,text,notes\na,system,Sell pizza.\na,user,a pizza,{}\n"
TABLE += "a,assistant,Which size?\na,user,large\n"


def test_a_table_may_have_other_names_and_a_large_unused_cell(read):
    limit = csv.field_size_limit()
    assert read(TABLE.format("x" * (limit + 1)).encode(), "log.csv") == {"a": TURNS}
    assert csv.field_size_limit() == limit


def test_gzip_is_unpacked(read):
    packed = gzip.compress(TABLE.encode())
    assert read(packed, "log.csv.gz") == {"a": TURNS}
    for damaged in (packed[:-12], b"plain"):
        with pytest.raises(JodemError, match="damaged"):
            read(damaged, "log.csv.gz")


def zipped(*names):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, json.dumps(CHAT))
    return data.getvalue()


@pytest.mark.parametrize("name", ["log.xlsx", "renamed.csv"])
def test_a_spreadsheet_is_called_one(read, name):
    with pytest.raises(JodemError, match=r"a spreadsheet.*as CSV"):
        read(zipped("xl/workbook.xml"), name)


@pytest.mark.parametrize("names", [("a/data.json", "b/data.json"), ("log.json", "b/log.json")])
def test_no_member_of_an_archive_is_passed_over(read, names):
    assert read(zipped(names[0]), "log.zip") == {"1": TURNS}
    with pytest.raises(JodemError, match="several files"):
        read(zipped(*names), "log.zip")


def streamed(file):
    return read_json(json_stream.JsonStream(file, "log"), Splits(None), USUAL)


@pytest.mark.parametrize("chunk", [1, 2, 3, 7])
def test_a_wrapped_list_is_read_a_dialogue_at_a_time(monkeypatch, chunk):
    monkeypatch.setattr(json_stream, "_CHUNK", chunk)
    text = json.dumps({"size": 1.25e30, "dialogues": [{"turns": CHAT}] * 50, "pages": 1234})
    dialogues = streamed(file := io.StringIO(text))
    assert next(dialogues).turns[1].user == "large"
    assert file.tell() < len(text) / 10
    assert len(list(dialogues)) == 49


@pytest.mark.parametrize("dialogue", [{"turns": CHAT, "note": "x" * 100}, CHAT])
@pytest.mark.parametrize("wrapping", ["{}", '{{"dialogues": [{}]}}'])
def test_the_limit_on_a_dialogue_is_the_stated_one(monkeypatch, dialogue, wrapping):
    text = json.dumps(dialogue)
    monkeypatch.setattr(json_stream, "MAX_VALUE", len(text))
    assert len(list(streamed(io.StringIO(wrapping.format(text))))) == 1
    monkeypatch.setattr(json_stream, "MAX_VALUE", len(text) - 2)
    with pytest.raises(JodemError, match="one dialogue is over"):
        list(streamed(io.StringIO(wrapping.format(text))))
