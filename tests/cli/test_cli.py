import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parents[2] / "examples" / "sample.txt"


def test_track_prints_a_json_line_for_each_user_turn(jodem):
    rows = jodem("track", SAMPLE, "--json").lines()
    assert [(row["dialogue_id"], row["turn"]) for row in rows[3:]] == [("1", 3), ("2", 0), ("2", 1)]
    assert rows[1]["requests"] == [["restaurant", "phone"]]
    assert rows[3]["state"]["taxi"] == {"departure": "el shaddai", "destination": "charlie chan"}
    assert rows[-1]["state"]["train"] == {
        "departure": "cambridge",
        "destination": "norwich",
        "day": "wednesday",
        "arrive by": "12:00",
        "book people": "2",
    }


def test_a_table_shows_markup_and_escapes_as_text(jodem, tmp_path):
    (tmp_path / "log.txt").write_text("User: [/bold] \x1b[2J a train to Ely")
    shown = jodem("track", tmp_path / "log.txt").out
    assert r"[/bold] \x1b[2J" in shown
    assert "train-destination: ely" in shown


@pytest.mark.parametrize("start", ["=", "+", "-", "@"])
def test_csv_keeps_a_formula_as_text(jodem, tmp_path, start):
    turn = {"speaker": "user", "utterance": f"{start}SUM(1) a train to Ely"}
    (tmp_path / "log.json").write_text(json.dumps({"dialogue_id": f"{start}a", "turns": [turn]}))
    printed = jodem("track", tmp_path / "log.json", "--csv").out
    [row] = csv.DictReader(io.StringIO(printed.removeprefix("\ufeff")))
    assert (row["dialogue_id"], row["user"]) == (f"'{start}a", f"'{turn['utterance']}")
    assert row["train-destination"] == "ely"


def test_the_dialogues_before_a_bad_line_are_printed(jodem, tmp_path):
    (tmp_path / "log.jsonl").write_text('{"turns": [{"speaker": "user", "utterance": "hi"}]}\n{]\n')
    result = jodem("track", tmp_path / "log.jsonl", "--json")
    assert "line 2" in result.refusal()
    assert json.loads(result.out)["turn"] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["track", "absent.jsonl"], "does not exist"),
        (["track", SAMPLE, "--split", "test"], "no splits"),
        (["track", SAMPLE, "--model", SAMPLE.parent], "not a JoDeM model"),
        (["track", SAMPLE, "--device", "tpu"], "auto, cpu, cuda"),
        (["track", SAMPLE, "--precision", "int4"], "fp32"),
        (["track", SAMPLE, "--encoding", "klingon"], "--encoding"),
        (["track", SAMPLE, "--schema", "absent.json"], "absent.json"),
        (["track", SAMPLE, "--now", "noon"], "2026-03-02T09:00"),
        (["probe", SAMPLE, "--now", "noon"], "2026-03-02T09:00"),
        (["evaluate", SAMPLE], "'state' label"),
        (["evaluate", SAMPLE, "--predictions", SAMPLE], "is the input"),
    ],
)
def test_bad_input_gets_one_message(jodem, arguments, cause):
    assert cause in jodem(*arguments).refusal()


def test_schema_and_now_reach_track_evaluate_and_probe(jodem, tmp_path):
    slots = {"date": {"kind": "date", "description": "The day of the appointment"}}
    (tmp_path / "clinic.json").write_text(json.dumps({"domains": {"visit": {"slots": slots}}}))
    state, log = {"visit": {"date": "2026-03-03"}}, tmp_path / "log.json"
    turn = {"speaker": "user", "utterance": "I would like an appointment tomorrow.", "state": state}
    log.write_text(json.dumps({"turns": [turn]}))
    options = log, "--json", "--schema", tmp_path / "clinic.json", "--now", "2026-03-02 09:00"
    assert jodem("track", *options).json()["state"] == state
    assert jodem("evaluate", *options).json()["joint_goal_accuracy"] == 100
    assert jodem("probe", *options, "--ratio", 0).json()["joint_goal_accuracy"] == 100


def test_a_terminal_that_lacks_a_character_shows_its_escape():
    command = [sys.executable, "-m", "jodem_dst", "track", "-"]
    narrow = os.environ | {"PYTHONIOENCODING": "ascii"}
    run = subprocess.run(command, input="User: Café".encode(), env=narrow, capture_output=True)
    assert (run.returncode, b"Caf\\xe9" in run.stdout) == (0, True)


def test_the_bundled_model_holds_its_validation_figures(jodem, data, tmp_path):
    corpus, out = data("multiwoz24/data.zip"), tmp_path / "predictions.json"
    result = jodem(
        "evaluate", corpus, "--split", "validation", "--json", "--predictions", out
    ).json()
    assert result["joint_goal_accuracy"] > 72
    assert result["request_f1"] > 85
    rows = json.loads(out.read_text())
    assert len(rows) == result["turns"]
    assert {sum(map(len, row["state"].values())) for row in rows} == {30}
    assert "validation, test" in jodem("evaluate", corpus, "--split", "train").refusal()


@pytest.mark.parametrize(
    ("arguments", "heavy"),
    [(["--help"], "numpy pydantic"), (["track", SAMPLE, "--device=cpu"], "torch convlab gradio")],
)
def test_a_command_imports_only_what_it_needs(arguments, heavy):
    command = [sys.executable, "-X", "importtime", "-m", "jodem_dst", *arguments]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in said.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint(heavy.split())
