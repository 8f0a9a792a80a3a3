import json
import shutil

import pytest

from jodem_dst import JodemError, Tracker
from jodem_dst.model.folder import BUNDLED, CONFIG, TOKENIZER, WEIGHTS, Folder, writing
from jodem_dst.model.onnx_cache import find_graph


@pytest.fixture
def folder(toy_model, tmp_path):
    return shutil.copytree(toy_model, tmp_path / "model")


def test_the_bundled_model_is_small_and_its_graph_is_current():
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) < 40e6
    assert find_graph(Folder.open()) == (BUNDLED / "graph.onnx").read_bytes()


def test_a_folder_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(JodemError, match="not a JoDeM model"):
        Tracker.load(tmp_path)
    with pytest.raises(JodemError, match="no model folder"):
        Tracker.load(tmp_path / "absent")


def test_a_newer_format_is_refused_whatever_else_it_holds(folder):
    (folder / CONFIG).write_text(json.dumps({"format": 2, "novelty": 1}))
    with pytest.raises(JodemError, match="Upgrade"):
        Tracker.load(folder)


@pytest.mark.parametrize("precision", ["auto", "fp32"])
@pytest.mark.parametrize("name", [WEIGHTS, TOKENIZER, CONFIG])
def test_a_file_that_was_cut_short_is_named(folder, name, precision):
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(JodemError, match=name):
        Tracker.load(folder, "cpu", precision=precision)


def test_tracking_writes_nothing_in_the_folder(folder):
    before = {file: file.stat().st_mtime_ns for file in (folder, *folder.iterdir())}
    Tracker.load(folder).start().update("a small pizza")
    assert {file: file.stat().st_mtime_ns for file in (folder, *folder.iterdir())} == before


def test_a_write_that_stops_leaves_the_old_model_whole(folder):
    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(KeyboardInterrupt), writing(folder, Folder.open().config):
        raise KeyboardInterrupt
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == before
    assert list(folder.parent.iterdir()) == [folder]
