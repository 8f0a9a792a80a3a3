import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.readers import read_dialogues
from jodem_dst.data.schema_induction import Ontology, choose_schema, read_ontology
from jodem_dst.model.folder import WEIGHTS, Folder
from jodem_dst.training import loop
from jodem_dst.training.data import gather

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def train(jodem, toy, tmp_path):
    def run(*options, config="default", file=toy / "train.jsonl"):
        where = "--out", tmp_path / "model", "--device", "cpu"
        return jodem("train", file, *where, "--config", toy / f"{config}.json", *options)

    return run


def figures(jodem, toy, model):
    return jodem("evaluate", toy / "test.jsonl", "--model", model, "--json").json()


def test_default_learns_states_and_requests(jodem, toy, toy_model):
    result = figures(jodem, toy, toy_model)
    assert result["joint_goal_accuracy"] > 90
    assert result["request_f1"] > 90


def test_paper_learns_and_says_what_it_does(train, jodem, toy, tmp_path):
    said = train(config="paper").err
    assert "order-size" in said
    assert "No decision can reach 0 of" in said
    assert said.count("validation JGA") == 15 + 1
    assert figures(jodem, toy, tmp_path / "model")["joint_goal_accuracy"] > 90


def test_a_run_that_is_killed_goes_on_to_the_same_weights(train, toy_model, tmp_path, monkeypatch):
    step, budget = loop.Loop._step, iter(range(23))

    def mortal(*arguments):
        if next(budget, None) is None:
            raise KeyboardInterrupt
        return step(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(loop.Loop, "_step", mortal)
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        assert train().status == 130
    assert not (tmp_path / "model").exists()
    assert "other data or settings" in train("--seed", 1).refusal()
    assert "Going on from step 23" in train().err
    assert (tmp_path / "model" / WEIGHTS).read_bytes() == (toy_model / WEIGHTS).read_bytes()
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_two_processes_train_under_accelerate_launch(jodem, toy, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    # Only --multi_gpu makes Accelerate start several processes itself. They can still use CPUs.
    command = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu"]
    command += ["--num_processes=2", f"--main_process_port={port}", "-m", "jodem_dst", "train"]
    command += [toy / "train.jsonl", "--out", tmp_path / "model", "--config", toy / "default.json"]
    run = subprocess.run([*command, "--epochs=25", "--device=cpu"], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "Processes: 2" in run.stderr
    assert run.stderr.count("Wrote") == 1
    assert figures(jodem, toy, tmp_path / "model")["joint_goal_accuracy"] > 90


def test_a_model_is_replaced_only_when_asked_and_can_be_a_start(train, toy_model, tmp_path):
    model = shutil.copytree(toy_model, tmp_path / "model")
    (model / "notes.txt").write_text("mine")
    assert "--overwrite" in train().refusal()
    assert "validation JGA 100.0" in train("--overwrite", "--init", model, "--epochs", 1).err
    assert (model / "notes.txt").read_text() == "mine"
    assert (model / WEIGHTS).read_bytes() != (toy_model / WEIGHTS).read_bytes()
    assert Folder.open(model).config.slot_schema == Folder.open(toy_model).config.slot_schema


def test_bad_training_input_is_refused(train, jodem, toy, tmp_path):
    assert "'state' label" in train(file=EXAMPLES / "sample.txt").refusal()
    assert (
        "order-size"
        in train("--schema", Path(loop.__file__).parents[1] / "data/multiwoz/schema.json").refusal()
    )
    unknown = jodem("train", toy / "train.jsonl", "--out", tmp_path / "m", "--config", "huge")
    assert "default, paper" in unknown.refusal()
    assert "not a model folder" in jodem("train", toy / "train.jsonl", "--out", toy).refusal()


def test_a_validation_split_is_made_and_the_test_split_stays_out(toy, tmp_path):
    held = {"data_split": "test", "turns": [{"speaker": "user", "utterance": "secret"}]}
    (tmp_path / "log.jsonl").write_text((toy / "train.jsonl").read_text() + json.dumps(held))
    data = gather(tmp_path / "log.jsonl", [], [], "utf-8")
    [validation] = data.validation
    assert (len(data.training), len(validation)) == (54, 6)
    assert {d.id for d in [*data.training, *validation]} == {f"train-{n}" for n in range(60)}


def test_kinds_are_inferred_from_labels():
    def dialogue(n):
        values = {"size": "sml"[n % 3], "count": str(n % 9), "at": f"1{n % 9}:30", "who": f"x{n}"}
        return Conversation("", (Turn("", "", {("d", s): v for s, v in values.items()}),))

    schema = choose_schema(list(map(dialogue, range(50))), Ontology(), multiwoz_schema())
    assert [slot.kind for slot in schema.slots.values()] == ["closed", "count", "time", "name"]


def test_a_unified_corpus_gives_its_ontology(data):
    corpus = data("kvret/data.zip")
    ontology = read_ontology(corpus, "utf-8")
    schema = choose_schema(list(read_dialogues(corpus, ["train"])), ontology, multiwoz_schema())
    assert schema.keys == list(ontology.slots())
    assert "hotel" not in schema.domains


def test_a_new_schema_keeps_known_aliases_in_its_own_spelling():
    area, state = ("restaurant", "area"), {("restaurant", "area"): "center", ("bar", "beer"): "ale"}
    schema = choose_schema(
        [Conversation("", (Turn("", "", state),))], Ontology(), multiwoz_schema()
    )
    assert schema.normalise(area, "Centre") == "center"
