"""Fixtures for all three test folders."""

import functools
import http.server
import json
import os
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from jodem_dst import Tracker
from jodem_dst.cli import main
from jodem_pipelines.setup.install import missing_parts

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")
pytest_plugins = ["tests.tiny"]


@pytest.fixture(scope="session")
def need():
    """Skip a test for want of something. Under JODEM_TEST_STRICT, fail it."""

    def check(is_there, what):
        if not is_there:
            (pytest.fail if os.environ.get("JODEM_TEST_STRICT") else pytest.skip)(f"needs {what}")

    return check


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JODEM_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("GRADIO_ANALYTICS_ENABLED", "False")
        patch.setenv("COLUMNS", "160")
        yield


@pytest.fixture(scope="session")
def data(need):
    """Return the path of a file in the data folder."""

    def find(name):
        folder = os.environ.get("JODEM_TEST_DATA")
        need(folder and Path(folder, name).exists(), f"{name} in a folder: `make test DATA=FOLDER`")
        return Path(folder, name).resolve()

    return find


@pytest.fixture(scope="session")
def convlab(need):
    need(not missing_parts(), "ConvLab and its data: `jodem setup-convlab`")


@pytest.fixture(scope="session")
def cuda():
    import torch

    if not torch.cuda.is_available():
        pytest.skip("needs a GPU")


@pytest.fixture(scope="session")
def tracker():
    return Tracker.load(device="cpu")


@pytest.fixture(scope="session")
def fp32():
    return Tracker.load(device="cpu", precision="fp32")


@dataclass
class Result:
    status: int
    out: str
    err: str

    def lines(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]

    def json(self):
        (only,) = self.lines()
        return only

    def refusal(self):
        """Return the one line of a command that refused its input."""
        assert self.status == 1
        (line,) = (line for line in self.err.splitlines() if "Error: " in line)
        return line


@pytest.fixture
def jodem(monkeypatch, capsys):
    """Run the command line in this process. An error that it does not handle fails the test."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["jodem", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit:
            main()
        return Result(exit.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    """Serve a folder on loopback, as the mirror for an empty cache."""
    folder = tmp_path / "mirror"
    folder.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("JODEM_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("JODEM_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()
