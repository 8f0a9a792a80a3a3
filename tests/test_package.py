"""The package as users install it: outside the checkout, with its model inside."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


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
    assert (site / "jodem_dst" / "reports" / "page.html").exists()
