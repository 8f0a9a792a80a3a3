"""The official layouts, and their download."""

import json
import zipfile
from pathlib import Path

import pytest

from jodem_dst import JodemError
from jodem_dst.data.corpora import CORPORA
from jodem_dst.data.downloads import Remote
from jodem_dst.data.readers import read_dialogues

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


def test_fetch_downloads_once_and_gives_2_3_its_splits(jodem, mirror):
    served = [pack(mirror, name) for name in ("multiwoz23", "multiwoz24")]
    path = Path(jodem("data", "fetch", "multiwoz23").out.strip())
    assert [dialogue.id for dialogue in read_dialogues(path, ["test"])] == ["C.json"]
    for file in served:
        file.unlink()
    assert jodem("data", "fetch", "multiwoz23").out.strip() == str(path)


def test_a_bad_download_is_refused_and_not_kept(jodem, mirror, tmp_path):
    assert "multiwoz24" in jodem("data", "fetch", "multiwoz99").refusal()
    assert "HTTP 404" in jodem("data", "fetch", "multiwoz24").refusal()
    pack(mirror, "multiwoz24").write_text("<html>Please log in</html>")
    assert "not a corpus" in jodem("data", "fetch", "multiwoz24").refusal()
    with pytest.raises(JodemError, match="checksum"):
        Remote(CORPORA["multiwoz24"].name, "", "0" * 64).fetch()
    assert [path for path in (tmp_path / "cache").rglob("*") if path.is_file()] == []
