"""The official layouts, and their download."""

import hashlib
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from jodem_dst import JodemError
from jodem_dst.data.corpora import CORPORA
from jodem_dst.data.downloads import Remote
from jodem_dst.data.readers import read_dialogues
from jodem_dst.training.data import gather

METADATA = {
    "hotel": {
        "semi": {"pricerange": "cheap", "area": "do n't care", "name": "not mentioned"},
        "book": {"booked": [], "people": "2", "stay": ""},
    }
}
LOG = [
    {"text": "A cheap room .", "metadata": {}, "dialog_act": {"Hotel-Request": [["Post", "?"]]}},
    {"text": "Yes .", "metadata": METADATA},
]
CORPUS = json.dumps({f"{name}.json": {"goal": {}, "log": LOG} for name in "ABC"})
LAYOUTS = {
    "multiwoz21-original": (
        "MultiWOZ_2.1",
        {"valListFile.txt": "B.json\n", "testListFile.txt": "C.json"},
    ),
    "multiwoz24": ("MULTIWOZ2.4", {"valListFile.json": "B.json\r\n", "testListFile.json": "C"}),
    "multiwoz23": ("MultiWOZ2_3", {"dialogue_acts.json": "{}", "ontology.json": "{}"}),
}


def pack(folder, name):
    path, (top, files) = folder / CORPORA[name].name, LAYOUTS[name]
    path.parent.mkdir()
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"__MACOSX/{top}/._data.json", "\0")
        for member, text in (files | {"data.json": CORPUS, ".DS_Store": "\0"}).items():
            archive.writestr(f"{top}/{member}", text)
    return path


@pytest.mark.parametrize("name", ["multiwoz21-original", "multiwoz24"])
def test_an_original_layout_reads_zipped_or_unpacked(tmp_path, name):
    archive, unpacked = pack(tmp_path, name), tmp_path / "unpacked"
    zipfile.ZipFile(archive).extractall(unpacked)
    top = unpacked / LAYOUTS[name][0]
    for path in (archive, unpacked, top, top / "data.json"):
        dialogues = list(read_dialogues(path))
        assert [dialogue.split for dialogue in dialogues] == ["train", "validation", "test"]
        [turn] = dialogues[0].turns
        assert turn.requests == (("hotel", "postcode"),)
        assert turn.state == {
            ("hotel", "price range"): "cheap",
            ("hotel", "area"): "dontcare",
            ("hotel", "book people"): "2",
        }


def test_the_original_and_the_unified_validation_labels_agree(data):
    unified = data("multiwoz21/data.zip")
    raw = json.loads(zipfile.ZipFile(unified).read("data/dialogues.json"))
    names = {d["dialogue_id"]: d["original_id"].removesuffix(".json") for d in raw}
    original = {
        dialogue.id.removesuffix(".json"): [turn.state for turn in dialogue.turns]
        for dialogue in read_dialogues(data("original-format/val.json.zip"), ["validation"])
    }
    ours = {
        names[d.id]: [t.state for t in d.turns] for d in read_dialogues(unified, ["validation"])
    }
    assert len(ours) == 999
    assert [name for name, states in ours.items() if states != original[name]] == []


def test_training_needs_the_list_of_test_dialogues(tmp_path):
    (path := tmp_path / "data.json").write_text(CORPUS)
    assert len(list(read_dialogues(path))) == 3
    for name in ("valListFile.txt", "testListFile.txt"):
        with pytest.raises(JodemError, match="no testListFile"):
            gather(path, [], [], "utf-8")
        (tmp_path / name).write_text("B" if "val" in name else "C")
    assert [dialogue.id for dialogue in gather(path, [], [], "utf-8").training] == ["A.json"]


@pytest.fixture
def publish(mirror, monkeypatch):
    """Serve an imitation of a corpus, as if it had the official checksum."""

    def serve(name):
        data = (path := pack(mirror, name)).read_bytes()
        blob = hashlib.sha1(f"blob {len(data)}\0".encode() + data).hexdigest()
        monkeypatch.setitem(CORPORA, name, replace(CORPORA[name], git_blob=blob))
        return path

    return serve


@pytest.mark.parametrize("name", LAYOUTS)
def test_an_archive_that_is_not_the_official_one_is_refused(jodem, mirror, tmp_path, name):
    pack(mirror, name)
    assert "checksum" in jodem("data", "fetch", name).refusal()
    assert not list((tmp_path / "cache").rglob("*.zip"))


def test_a_file_is_checked_by_gits_id_and_fetched_again_if_altered(mirror):
    (mirror / "hello").write_bytes(b"hello\n")
    remote = Remote("hello", "", git_blob="ce013625030ba8dba906f756967f9e9ca394464a")
    remote.fetch().write_bytes(b"hullo\n")
    assert remote.fetch().read_bytes() == b"hello\n"


def test_fetch_downloads_once_and_gives_2_3_its_splits(jodem, publish):
    served = [publish(name) for name in ("multiwoz23", "multiwoz24")]
    path = Path(jodem("data", "fetch", "multiwoz23").out.strip())
    assert [dialogue.id for dialogue in read_dialogues(path, ["test"])] == ["C.json"]
    for file in served:
        file.unlink()
    assert jodem("data", "fetch", "multiwoz23").out.strip() == str(path)


def test_a_bad_download_is_refused_and_not_kept(jodem, mirror, tmp_path):
    assert "multiwoz24" in jodem("data", "fetch", "multiwoz99").refusal()
    assert "HTTP 404" in jodem("data", "fetch", "multiwoz24").refusal()
    (mirror / "multiwoz21").mkdir()
    (mirror / CORPORA["multiwoz21"].name).write_text("<html>Please log in</html>")
    assert "not a corpus" in jodem("data", "fetch", "multiwoz21").refusal()
    with pytest.raises(JodemError, match="checksum"):
        Remote(CORPORA["multiwoz21"].name, "", "0" * 64).fetch()
    assert [path for path in (tmp_path / "cache").rglob("*") if path.is_file()] == []
