"""The package as users install it: outside the checkout, with its model inside."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.serving import serving

ROOT = Path(__file__).parents[1]
LIGHT = ROOT / "requirements-tracking.txt"


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_tracks(need, tmp_path, source):
    need((ROOT / ".git").exists() and shutil.which("git"), "a git checkout")
    pip, site = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "site"
    what = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run("git", "clone", "--quiet", ROOT, tmp_path / "clone")
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, tmp_path / "clone")
        [what] = tmp_path.glob("*.whl")
    run(*pip, "install", "--no-deps", "--target", site, what)
    outside = {
        "cwd": tmp_path,
        "env": os.environ | {"PYTHONPATH": str(site), "HF_HUB_OFFLINE": "1"},
    }
    where = run(sys.executable, "-c", "import jodem_dst; print(jodem_dst.__file__)", **outside)
    assert where.startswith(str(site))
    command = sys.executable, site / "bin" / "jodem", "track", "-", "--json"
    printed = run(*command, input="User: A train to Ely", **outside)
    assert json.loads(printed)["state"] == {"train": {"destination": "ely"}}
    assert (site / "jodem_demo" / "panels.html").exists()
    assert (site / "jodem_dst" / "evaluation" / "reports" / "page.html").exists()


def test_the_tracking_only_requirements_are_among_the_packages_own():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    serve, lines = project["optional-dependencies"]["serve"], LIGHT.read_text().splitlines()
    assert {*serve} <= {*lines[1:]} <= {*project["dependencies"], *serve}


def test_a_tracking_only_install_is_small_tracks_serves_and_names_what_it_lacks(need, tmp_path):
    need((ROOT / ".git").exists() and shutil.which("git"), "a git checkout")
    light, log = tmp_path / "light", ROOT / "examples" / "pizza.csv"
    run(sys.executable, "-m", "venv", light)
    run(light / "bin" / "pip", "--quiet", "install", "--requirement", LIGHT)
    run(light / "bin" / "pip", "--quiet", "install", "--no-deps", f"git+{ROOT.as_uri()}")
    assert sum(file.lstat().st_size for file in light.rglob("*")) < 350e6

    jodem, schema = light / "bin" / "jodem", ROOT / "examples" / "rasa-domain.yml"
    printed = run(jodem, "track", "-", "--json", input="User: A train to Ely")
    assert json.loads(printed)["state"] == {"train": {"destination": "ely"}}
    with serving([jodem], "--schema", schema) as (_, client):
        assert client.post("/v1/update", json={"user": "Hello"}).json()["update"]["turn"] == 0
    for arguments in (
        ["train", log, "--out", tmp_path / "out"],
        ["track", log, "--precision=fp32"],
    ):
        said = subprocess.run([jodem, *arguments], capture_output=True, text=True).stderr
        assert said.startswith("Error: This needs")
        assert "`pip install .`" in said
