"""`jodem setup-convlab`, into a folder of the test's own."""

import json

import pytest

from jodem_dst.data.multiwoz.act_names import LEGACY_SLOTS
from jodem_pipelines.compat import normalize_domain_slot_value, reverse_da
from jodem_pipelines.setup import install


@pytest.fixture
def root(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    monkeypatch.setattr(install, "convlab_root", lambda: tmp_path / "site")
    return tmp_path / "site"


def stamps(root):
    return {path: path.stat().st_mtime_ns for path in root.rglob("*")}


def test_a_second_run_changes_nothing_and_a_third_mends_damage(jodem, root, data):
    assert "jodem setup-convlab" in jodem("simulate").refusal()
    assert jodem("setup-convlab", "--data", data(".")).status == 0
    assert install.missing_parts() == []
    before = stamps(root)
    jodem("setup-convlab", "--data", data("."))
    assert stamps(root) == before
    goals = "multiwoz/goal/new_goal_model.pkl"
    (root / "data" / goals).write_text("altered")
    jodem("setup-convlab", "--data", data("."))
    assert (root / "data" / goals).read_bytes() == data(f"convlab/{goals}").read_bytes()


def test_the_files_are_downloaded(jodem, root, data, mirror):
    for name in ("convlab", "multiwoz21"):
        (mirror / name).symlink_to(data(name))
    assert jodem("setup-convlab").status == 0
    assert install.missing_parts() == []


def test_a_file_with_the_wrong_checksum_is_not_installed(jodem, root, mirror):
    first = mirror / next(iter(install.FILES.values())).name
    first.parent.mkdir(parents=True)
    first.write_text("[]")
    assert "checksum" in jodem("setup-convlab").refusal()
    assert "checksum" in jodem("setup-convlab", "--data", mirror).refusal()
    assert list(root.rglob("*.json")) == []


def test_a_checkout_is_left_alone(jodem, root, data):
    (root / "setup.py").touch()
    before = stamps(root)
    assert "left as it is" in jodem("setup-convlab", "--data", data(".")).refusal()
    assert stamps(root) == before


def test_a_checkout_is_named_by_its_own_version(root):
    (root / "setup.py").write_text("setup(name='convlab', version='3.0.9')")
    assert install.convlab_version() == "3.0.9, checkout"


def test_act_names_are_translated_as_convlab_does(data):
    observed = json.loads(data("convlab/act_names.json").read_text())
    assert observed["reverse_da_slot_name_map"] == LEGACY_SLOTS
    for case in observed["reverse_da"]:
        act = dict(zip(("intent", "domain", "slot", "value"), case["unified"], strict=True))
        assert reverse_da({"categorical": [act]}) == case["legacy"]
    for case in observed["normalize_domain_slot_value"]:
        try:
            unified = list(normalize_domain_slot_value(*case["legacy"]))
        except ValueError:
            unified = "raises"
        assert unified == case["unified"], case
