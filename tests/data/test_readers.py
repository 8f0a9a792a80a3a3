"""Logs as people save and type them."""

import csv
import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jodem_dst import JodemError
from jodem_dst.data.dialogues import MAX_UTTERANCE
from jodem_dst.data.readers import read_dialogues, sources

CLEAN = [[("", "a hotel, cheap"), ("Where?", "north")], [("Hello.", "a café")]]
ROWS = [
    ("a", "user", "a hotel, cheap"),
    ("a", "system", "Where?"),
    ("a", "user", "north"),
    ("b", "system", "Hello."),
    ("b", "user", "a café"),
]
HEADER = ("dialogue_id", "speaker", "utterance")
LOG = [
    {
        "dialogue_id": name,
        "turns": [{"speaker": s, "utterance": u} for d, s, u in ROWS if d == name],
    }
    for name in "ab"
]
TRANSCRIPT = "User: a hotel, cheap\nSystem: Where?\nUser: north\n\nSystem: Hello.\nUser: a café\n"


def table(rows, **options):
    csv.writer(text := io.StringIO(), lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


def chat(dialogue):
    roles = {"user": "user", "system": "assistant"}
    said = [{"role": roles[t["speaker"]], "content": t["utterance"]} for t in dialogue["turns"]]
    calls = [{"role": "assistant", "content": None}, {"role": "tool", "content": "3 rows"}]
    return [{"role": "system", "content": "Be kind."}, said[0], *calls, *said[1:]]


FILES = {
    "log.jsonl": "\n\n".join(map(json.dumps, LOG)),
    "log.json": json.dumps(LOG, indent=2),
    "chat.jsonl": "\n".join(json.dumps({"messages": chat(dialogue)}) for dialogue in LOG),
    "chat.json": json.dumps(list(map(chat, LOG))),
    "rows.jsonl": "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS),
    "plain.csv": table([HEADER, *ROWS]),
    "plain.tsv": table([HEADER, *ROWS], delimiter="\t"),
    "semicolons.csv": table([HEADER, *ROWS], delimiter=";", quoting=csv.QUOTE_ALL),
    "title.csv": table([["Export of Monday"], [], HEADER, *ROWS, ["", "", ""]]),
    "capitals.csv": table(
        [(" Dialogue ID", "SPEAKER ", "Utterance"), *((d, f" {s.title()}", u) for d, s, u in ROWS)]
    ),
    "reordered.csv": table([(u, "note", s, d) for d, s, u in [HEADER, *ROWS]]),
    "interleaved.csv": table([HEADER, *(ROWS[n] for n in (0, 3, 1, 4, 2))]),
    "two-in-a-row.csv": table(
        [HEADER, ("a", "user", "a hotel,"), ("a", "user", "cheap"), *ROWS[1:]]
    ),
    "line-break.csv": table([HEADER, ("a", "user", "a hotel,\ncheap"), *ROWS[1:]]),
    "transcript.txt": TRANSCRIPT,
    "loose.txt": "Monday\n\n" + TRANSCRIPT.replace("User:", " USER :").replace(", ", ",\n"),
}


def read(path, encoding="utf-8"):
    dialogues = read_dialogues(path, None, encoding)
    return [[(t.system, " ".join(t.user.split())) for t in d.turns] for d in dialogues]


@pytest.mark.parametrize(
    "saved", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}], ids=["", "windows"]
)
@pytest.mark.parametrize("name", FILES)
def test_every_shape_gives_the_clean_result(tmp_path, name, saved):
    (tmp_path / name).write_text(FILES[name], **{"encoding": "utf-8"} | saved)
    assert read(tmp_path / name) == CLEAN


@pytest.mark.parametrize("name", ["log.json", "plain.csv", "transcript.txt"])
def test_standard_input_needs_no_suffix(monkeypatch, name):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(FILES[name].encode())))
    assert read(sources.STDIN) == CLEAN


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_never_guessed(tmp_path, encoding):
    (tmp_path / "log.csv").write_text(FILES["plain.csv"], encoding)
    with pytest.raises(JodemError, match="--encoding"):
        read(tmp_path / "log.csv")
    assert read(tmp_path / "log.csv", encoding) == CLEAN


BAD = {
    "empty.jsonl": ("\n", "is empty"),
    "cut.jsonl": (json.dumps(LOG[0]) + '\n{"turns": [\n', "line 2: not valid JSON"),
    "number.jsonl": ("\n7", "line 2: a dialogue must be"),
    "speaker.jsonl": ('{"turns": [{"speaker": "cat", "utterance": ""}]}', "line 1.*'cat'"),
    "newer.jsonl": ('{"version": 3, "turns": []}', "Upgrade"),
    "deep.json": ("[" * 100_000, "nests more than"),
    "deep-key.json": ('{"turns": [], "x": ' + "[" * 200 + "]" * 200 + "}", "nests more than"),
    "speaker.csv": (table([HEADER, ROWS[0], ("a", "cat", "hi")]), "line 3.*'cat'"),
    "column.csv": (table([HEADER[:2], ("a", "user")]), "line 1.*'utterance' is missing"),
    "comma.csv": (table([HEADER]) + "a,user,cheap, north", "line 2: more cells"),
    "state.csv": (table([(*HEADER, "state"), (*ROWS[0], "{no")]), "line 2: the state is not JSON"),
    "speaker.txt": ("User: hi\nCat: miaow", "line 2.*'Cat'"),
    "long.txt": ("User: " + "x" * (MAX_UTTERANCE + 1), "line 1.*the limit"),
    "broken.zip": ("PK", "not a whole zip"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_names_its_cause(tmp_path, name):
    (tmp_path / name).write_text(BAD[name][0])
    with pytest.raises(JodemError, match=BAD[name][1]):
        read(tmp_path / name)


def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "log.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("dialogues.json", FILES["log.json"])
    assert read(tmp_path / "log.zip") == CLEAN
    monkeypatch.setattr(sources, "MAX_UNPACKED", 100)
    with pytest.raises(JodemError, match="unpacks to more"):
        read(tmp_path / "log.zip")


texts = st.text(
    st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from('",;\t\n'), min_size=1
)
exchanges = st.lists(st.tuples(texts.map(str.strip), texts.map(str.strip)), min_size=1, max_size=3)


@given(st.lists(exchanges, min_size=1, max_size=3), st.sampled_from([",", ";", "\t", "json"]))
def test_any_text_is_read_back_as_it_was_written(tmp_path_factory, dialogues, form):
    rows = [
        (number, speaker, text)
        for number, turns in enumerate(dialogues)
        for turn in turns
        for speaker, text in zip(("system", "user"), turn, strict=True)
    ]
    lines = (json.dumps(dict(zip(HEADER, row, strict=True)), ensure_ascii=False) for row in rows)
    path = tmp_path_factory.getbasetemp() / "any"
    path.write_text(
        "\n".join(lines) if form == "json" else table([HEADER, *rows], delimiter=form), "utf-8"
    )
    assert [[(t.system, t.user) for t in d.turns] for d in read_dialogues(path)] == dialogues


@given(
    st.sampled_from(sorted(FILES)), st.integers(0, 300), st.integers(0, 9), st.binary(max_size=3)
)
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path_factory, name, at, lost, added):
    path, whole = tmp_path_factory.getbasetemp() / name, FILES[name].encode()
    path.write_bytes(whole[:at] + added + whole[at + lost :])
    try:
        outcome = all(read(path))
    except JodemError as error:
        outcome = name in str(error)
    assert outcome
