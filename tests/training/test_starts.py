"""What a run checks before it trains, and what it takes from the model that it starts from."""

import json
import shutil

import pytest
import torch
from filelock import FileLock
from transformers import DebertaV2Config, DebertaV2Model

from jodem_dst import JodemError
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.schemas import read_schema
from jodem_dst.model.config import Config, TrainingConfig, find_config
from jodem_dst.model.folder import Folder
from jodem_dst.model.loading import load_network
from jodem_dst.training import run
from jodem_dst.training.build import build
from tests.tiny import PIZZERIA

AREA = "hotel", "area"


class Stopped(Exception):
    pass


@pytest.mark.parametrize(
    ("name", "asked", "repair", "omission"),
    [
        ("chat-1", {}, False, 0),
        ("PMUL0001.json", {}, True, 0.1),
        ("multiwoz21-train-0", {"repair_labels": False, "omission": 0}, False, 0),
        ("chat-1", {"repair_labels": True, "omission": 0.2}, True, 0.2),
    ],
)
def test_labels_are_mended_for_multiwoz_or_on_request(
    tmp_path, monkeypatch, name, asked, repair, omission
):
    def stop(job, *_):
        raise Stopped(job.sources[0])

    log = Conversation(name, (Turn("in the north", "", {AREA: "north"}),)).to_log()
    (tmp_path / "log.jsonl").write_text(json.dumps(log))
    monkeypatch.setattr(run, "fit", stop)
    config = Config(training=TrainingConfig(**asked))
    with pytest.raises(Stopped) as stopped:
        run.train(run.Job(tmp_path / "log.jsonl", tmp_path / "model", config, device="cpu"))
    [source] = stopped.value.args
    assert (source.repair, source.omission) == (repair, omission)


def test_a_second_run_into_one_folder_is_refused(jodem, toy, tmp_path):
    with FileLock(tmp_path / "model.lock"):
        result = jodem("train", toy / "train.jsonl", "--out", tmp_path / "model")
    assert "Another run" in result.refusal()


def test_a_place_that_cannot_be_written_is_refused_before_training(jodem, toy, tmp_path):
    (tmp_path / "file").write_text("")
    result = jodem("train", toy / "train.jsonl", "--out", tmp_path / "file" / "model")
    assert "Cannot write" in result.refusal()
    assert "Starting from" not in result.err


def test_an_encoder_that_misreads_the_mask_is_refused(toy, tmp_path):
    folder = shutil.copytree(toy / "encoder", tmp_path / "deberta")
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    DebertaV2Model(DebertaV2Config(vocab_size=99, intermediate_size=64, **sizes)).save_pretrained(
        folder
    )
    config = find_config(str(toy / "default.json"))
    network = config.network.model_copy(update={"encoder": str(folder)})
    with pytest.raises(JodemError, match="deberta-v2 encoder"):
        build(config.model_copy(update={"network": network}), read_schema(PIZZERIA), None)


def test_learned_slots_are_inherited_by_name_across_schemas(toy, toy_model):
    start = Folder.open(toy_model)
    domains = dict(reversed(PIZZERIA["domains"].items()))
    network, _ = build(
        find_config(str(toy / "default.json")), read_schema({"domains": domains}), start
    )
    old, new = load_network(start).heads.own_part, network.heads.own_part
    assert old.names.index("order-topping") != new.names.index("order-topping")
    rows = (part.table[part.names.index("order-topping")] for part in (old, new))
    assert torch.equal(*rows)
    assert torch.equal(load_network(start).heads.keys.weight, network.heads.keys.weight)
