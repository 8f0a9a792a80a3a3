import socket
import sys
from pathlib import Path

import pytest

from tests.serving import serving

MODEL = Path(__file__).parents[1] / "released" / "v1" / "model"


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_server_answers_on_loopback_and_stops_cleanly(workers):
    options = "--model", MODEL, "--workers", workers, "--now", "2026-03-02"
    with serving([sys.executable, "-m", "jodem_dst"], *options, JODEM_TOKEN="t") as (
        server,
        client,
    ):
        assert client.base_url.host == "127.0.0.1"
        assert client.post("/v1/update?pizza", json={"user": "a pizza"}).status_code == 401
        client.headers["Authorization"] = "Bearer t"
        reply = client.post("/v1/update", json={"user": "a small pizza"}).json()
        assert reply["update"]["state"] == {"order": {"size": "small"}}
        assert reply["snapshot"]["now"] == "2026-03-02T00:00:00"
        server.terminate()
        log = server.stdout.read()
        assert server.wait() == 0
    assert "shutdown complete" in log
    assert "pizza" not in log


def test_a_bad_start_gets_one_message(jodem, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in jodem("serve", "--port", taken.getsockname()[1]).refusal()
    assert "absent.json" in jodem("serve", "--port", 0, "--schema", "absent.json").refusal()
    monkeypatch.setenv("JODEM_TOKEN", "")
    assert "JODEM_TOKEN" in jodem("serve", "--port", 0).refusal()


def test_an_absent_extra_is_named(jodem, monkeypatch):
    monkeypatch.delattr("jodem_dst.server.run", raising=False)
    monkeypatch.delitem(sys.modules, "jodem_dst.server.run", raising=False)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "pip install '.[serve]'" in jodem("serve").refusal()
