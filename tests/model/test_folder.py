import json
import shutil
from pathlib import Path

import pytest

from jodem_dst import JodemError, Tracker
from jodem_dst.data.schemas import read_schema
from jodem_dst.model.folder import BUNDLED, CONFIG, FORMAT, TOKENIZER, WEIGHTS, Folder, writing
from jodem_dst.model.onnx_cache import is_sealed

V1 = Path(__file__).parents[1] / "released" / "v1" / "model"
UNSORTED = {"domains": {"taxi": {"slots": {"to": {}, "from": {}}}, "bus": {"slots": {"to": {}}}}}


def write(path, config, names=(TOKENIZER, WEIGHTS, "graph.onnx")):
    with writing(path, config) as draft:
        for name in names:
            shutil.copy(V1 / name, draft.path)
    return path


def rewrite(path, change=lambda data: None, **options):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data, **options))


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "model", Folder.open(V1).config)


@pytest.fixture
def old_folder(tmp_path):
    return shutil.copytree(V1, tmp_path / "old")


def test_the_bundled_model_is_small_and_its_graphs_are_current():
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) < 40e6
    config = Folder.open().config
    assert {is_sealed(graph, config) for graph in BUNDLED.glob("*.onnx")} == {True}


def test_a_folder_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(JodemError, match="not a JoDeM model"):
        Tracker.load(tmp_path)
    with pytest.raises(JodemError, match="no model folder"):
        Tracker.load(tmp_path / "absent")


def test_a_newer_format_is_refused_whatever_else_it_holds(folder):
    (folder / CONFIG).write_text(json.dumps({"format": FORMAT + 1, "novelty": 1}))
    with pytest.raises(JodemError, match="Upgrade"):
        Tracker.load(folder)


@pytest.mark.parametrize("which", ["folder", "old_folder"])
@pytest.mark.parametrize("name", [WEIGHTS, TOKENIZER, CONFIG])
def test_a_file_that_was_cut_short_is_named(request, which, name):
    folder = request.getfixturevalue(which)
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(JodemError, match=name):
        Tracker.load(folder, "cpu")


@pytest.mark.parametrize(("which", "size"), [("folder", 4), ("old_folder", 2**16)])
def test_zeroed_weights_are_refused(request, which, size):
    weights = request.getfixturevalue(which) / WEIGHTS
    data = bytearray(weights.read_bytes())
    data[20_000 : 20_000 + size] = bytes(size)
    weights.write_bytes(data)
    with pytest.raises(JodemError, match=f"{WEIGHTS} is damaged"):
        Tracker.load(weights.parent, "cpu")


def test_a_tokenizer_with_two_words_swapped_is_refused(folder):
    def swap(data):
        words = data["model"]["vocab"]
        words["small"], words["large"] = words["large"], words["small"]

    rewrite(folder / TOKENIZER, swap)
    with pytest.raises(JodemError, match=f"{TOKENIZER} is damaged"):
        Tracker.load(folder, "cpu")


def test_format_1_refuses_a_tokenizer_of_another_size(old_folder):
    shutil.copy(BUNDLED / TOKENIZER, old_folder)
    with pytest.raises(JodemError, match=f"{TOKENIZER} is damaged"):
        Tracker.load(old_folder, "cpu")


def test_the_slots_keep_their_order_when_the_keys_are_sorted(tmp_path):
    config = Folder.open(V1).config.model_copy(update={"slot_schema": read_schema(UNSORTED)})
    folder = write(tmp_path / "model", config)
    rewrite(folder / CONFIG, sort_keys=True)
    opened = Folder.open(folder).config
    assert opened.format == 2
    assert opened.slot_schema.keys == [("taxi", "to"), ("taxi", "from"), ("bus", "to")]
    rewrite(folder / CONFIG, lambda data: data["slots"]["domains"].pop("bus"))
    with pytest.raises(JodemError, match="not those that the model learnt"):
        Folder.open(folder)


def test_format_1_with_sorted_keys_opens_only_if_its_graph_vouches_for_the_order(old_folder):
    rewrite(old_folder / CONFIG, sort_keys=True)
    assert Folder.open(old_folder).config == Folder.open(V1).config
    rewrite(old_folder / CONFIG, lambda data: data.update(slots=UNSORTED), sort_keys=True)
    with pytest.raises(JodemError, match="keys were sorted"):
        Folder.open(old_folder)


def test_tracking_writes_nothing_in_the_folder(folder):
    before = {file: file.stat().st_mtime_ns for file in (folder, *folder.iterdir())}
    update = Tracker.load(folder, "cpu").start().update("a small pizza")
    assert update.state == {"order": {"size": "small"}}
    assert {file: file.stat().st_mtime_ns for file in (folder, *folder.iterdir())} == before


def test_a_write_that_stops_leaves_the_old_model_whole(folder):
    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(KeyboardInterrupt), writing(folder, Folder.open(V1).config):
        raise KeyboardInterrupt
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == before
    assert list(folder.parent.iterdir()) == [folder]


def test_a_new_model_drops_the_old_graphs_and_keeps_the_users_files(folder):
    (folder / "mine.onnx").write_text("mine")
    write(folder, Folder.open(V1).config, (TOKENIZER, WEIGHTS))
    assert {file.name for file in folder.iterdir()} == {CONFIG, TOKENIZER, WEIGHTS, "mine.onnx"}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda config: None, None),
        (Path.unlink, "owner/name is not a JoDeM model"),
        (lambda config: config.write_text('{"format": 99}'), "Upgrade"),
    ],
)
def test_weights_come_from_the_hub_only_for_a_model_that_will_open(
    folder, tmp_path, monkeypatch, spoil, cause
):
    def download(name, allow_patterns):
        for file in (file for file in folder.iterdir() if file.name in allow_patterns):
            shutil.copy(file, local)
        return str(local)

    (local := tmp_path / "local").mkdir()
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    spoil(folder / CONFIG)
    if cause:
        with pytest.raises(JodemError, match=cause):
            Folder.open("owner/name")
    else:
        assert Folder.open("owner/name").path == local
    assert (local / WEIGHTS).exists() == (cause is None)
