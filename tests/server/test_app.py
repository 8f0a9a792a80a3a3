import json

import pytest
from fastapi.testclient import TestClient

from jodem_dst.data.schemas import read_schema
from jodem_dst.server.app import MAX_BODY, create_app
from jodem_dst.server.messages import UpdateReply
from jodem_dst.server.service import Service

JSON = {"Content-Type": "application/json"}
TURNS = [
    {"user": "An Indian restaurant in the west, please. \ud83d"},
    {"system": "How about Tandoori Palace?", "user": "Let me think."},
    {"system": "Well?", "user": "Yes, book it for 5 people."},
]


def client_of(tracker, token=None, cache_bytes=10**8):
    return TestClient(create_app(Service(tracker, None, cache_bytes), token))


def post(client, body):
    return client.post("/v1/update", content=json.dumps(body), headers=JSON)


@pytest.fixture(scope="module")
def client(tracker):
    with client_of(tracker) as client:
        yield client


def test_servers_that_take_turns_give_what_the_library_does(tracker, client):
    dialogue, snapshot = tracker.start(), None
    for server, turn in zip((client, client, client_of(tracker)), TURNS, strict=True):
        reply = post(server, turn | {"snapshot": snapshot}).json()
        wanted = dialogue.update(turn["user"], turn.get("system")).to_dict()
        assert reply["update"] == json.loads(json.dumps(wanted))
        assert UpdateReply.model_validate(reply).update.model_fields_set == wanted.keys()
        snapshot = reply["snapshot"]
        assert snapshot == dialogue.snapshot()


@pytest.mark.parametrize(("cache_bytes", "encoded"), [(10**8, 3), (0, 1 + 2 + 3)])
def test_the_cache_spares_earlier_turns(tracker, monkeypatch, cache_bytes, encoded):
    runtime, steps, snapshot = tracker.predictor.runtime, [], None
    step, client = runtime.step, client_of(tracker, cache_bytes=cache_bytes)
    monkeypatch.setattr(runtime, "step", lambda *given: steps.append(1) or step(*given))
    for turn in TURNS:
        snapshot = post(client, turn | {"snapshot": snapshot}).json()["snapshot"]
    assert len(steps) == encoded


def test_the_cache_is_bounded(tracker):
    service = Service(tracker, None, 2 * 10**6)
    client = TestClient(create_app(service))
    for number in range(8):
        post(client, {"user": f"For {number} people"})
    assert 10**6 < service.cached_bytes <= 2 * 10**6


def test_the_cache_holds_no_state(client):
    snapshot = post(client, TURNS[0]).json()["snapshot"] | {"state": {"taxi": {"departure": "x"}}}
    reply = post(client, {"user": "", "snapshot": snapshot}).json()
    assert reply["update"]["state"] == snapshot["state"]


def test_now_holds_until_it_is_given_again(client):
    snapshot = None
    for given, held in ((None, None), ("2026-03-02", 2), (None, 2), ("2026-03-05", 5)):
        snapshot = post(client, {"user": "", "snapshot": snapshot, "now": given}).json()["snapshot"]
        assert snapshot["now"] == (held and f"2026-03-0{held}T00:00:00")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "user: Field required"),
        ([], "Send an object"),
        ({"user": 7}, "user: "),
        ({"user": "x" * 20_001}, "20,000"),
        ({"user": "", "snapshots": {}}, "snapshots"),
        ({"user": "", "\ud800": 1}, ""),
        ({"user": "", "now": "noon"}, "no time"),
        ({"user": "", "snapshot": "{}"}, "snapshot: "),
        ({"user": "", "snapshot": {}}, "snapshot.version"),
        ({"user": "", "snapshot": {"version": 2}}, "newer release"),
    ],
)
def test_a_bad_request_names_its_cause(client, body, cause):
    reply = post(client, body)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]


def test_other_bad_bodies_are_refused(tracker, client):
    foreign = tracker.start().snapshot() | {"schema_digest": "0"}
    assert "another schema" in post(client, {"user": "", "snapshot": foreign}).json()["detail"]
    assert "not JSON" in client.post("/v1/update", content="{", headers=JSON).json()["detail"]
    assert "Content-Type" in client.post("/v1/update", data={"user": "Hi"}).json()["detail"]
    for content in ("[" * 10**5, b'{"user": "\xff"}'):
        assert client.post("/v1/update", content=content, headers=JSON).status_code in (400, 422)
    assert post(client, {"user": " " * MAX_BODY}).status_code == 413


def test_a_failure_logs_no_utterance(tracker, client, monkeypatch, caplog):
    monkeypatch.setattr(tracker.predictor, "predict", lambda turn, system, user, _: {}[user])
    reply = post(client, TURNS[2])
    assert reply.status_code == 500
    assert "KeyError" in caplog.text
    assert "book it" not in caplog.text + reply.text


def test_a_token_guards_all_but_health(tracker):
    client = client_of(tracker, "secret")
    assert client.get("/health").json()["status"] == "ok"
    for given, status in ((b"", 401), (b"Bearer \xe9", 401), (b"Bearer secret", 200)):
        client.headers = {"Authorization": given}
        assert client.get("/v1/schema").status_code == status
        assert post(client, {"user": ""}).status_code == status


def test_the_schema_is_a_schema_file_and_the_api_is_typed(tracker, client):
    assert read_schema(client.get("/v1/schema").json()) == tracker.schema
    shapes = client.get("/openapi.json").json()["components"]["schemas"]
    assert shapes["UpdateRequest"]["required"] == ["user"]
    assert shapes["Snapshot"]["properties"].keys() == tracker.start().snapshot().keys()
    assert "evidence" in shapes["Change"]["properties"]
