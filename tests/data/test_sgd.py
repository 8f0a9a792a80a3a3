"""SGD's layout: its services, dialogues, wording and scoring rule."""

import json
import zipfile

import pytest

from jodem_dst import JodemError
from jodem_dst.core.state import Change, Evidence, Update, nest
from jodem_dst.data.corpora import CORPORA
from jodem_dst.data.readers import read_dialogues
from jodem_dst.data.readers.sgd import services_of
from jodem_dst.data.schema_induction import choose_schema, read_ontology
from jodem_dst.data.schemas import read_schema
from jodem_dst.data.sgd.acts import user_acts
from jodem_dst.data.sgd.wording import as_said
from jodem_dst.evaluation.sgd import score_frames
from jodem_dst.training.data import gather


def slot(name, description, *values):
    return {
        "name": name,
        "description": description,
        "is_categorical": bool(values),
        "possible_values": list(values),
    }


FERRY = {
    "service_name": "Ferries_1",
    "description": "Crossings by sea",
    "slots": [
        slot("port", "Where the boat goes"),
        slot("sailing_time", "When it sails"),
        slot("riders", "People aboard", "1", "2", "3"),
        slot("has_cabin", "Whether a cabin is included", "True", "False"),
        slot("fare", "What it costs"),
    ],
    "intents": [
        {
            "name": "Book",
            "required_slots": ["port", "sailing_time"],
            "optional_slots": {"riders": "1", "has_cabin": "dontcare"},
            "result_slots": ["port", "sailing_time", "has_cabin", "fare"],
        }
    ],
}
ALARM = {
    "service_name": "Clock_1",
    "slots": [slot("ring", "Time of the alarm")],
    "intents": [{"name": "Set", "required_slots": ["ring"], "optional_slots": {}}],
}


def user(text, service, values, acts=(), requested=()):
    state = {"active_intent": "Book", "requested_slots": list(requested), "slot_values": values}
    frame = {"service": service, "actions": [{"act": act} for act in acts], "state": state}
    return {"speaker": "USER", "utterance": text, "frames": [frame]}


def system(text):
    return {"speaker": "SYSTEM", "utterance": text, "frames": []}


FIRST = {"port": ["Oban"], "sailing_time": ["six in the evening"]}
SECOND = {"port": ["Oban"], "sailing_time": ["6 pm", "six in the evening"], "riders": ["2"]}
DIALOGUE = {
    "dialogue_id": "1_00000",
    "services": ["Ferries_1", "Clock_1"],
    "turns": [
        user("To Oban at six in the evening", "Ferries_1", FIRST, ["INFORM"]),
        system("Two to Oban at 6 pm?"),
        user("Yes. How much?", "Ferries_1", SECOND, ["AFFIRM", "REQUEST"], ["fare"]),
        system("Nine pounds."),
        user("Set an alarm for then", "Clock_1", {"ring": ["six in the evening", "6 pm"]}),
    ],
}
ALONE = {"dialogue_id": "1_00001", "services": ["Ferries_1"], "turns": DIALOGUE["turns"][:1]}
FILES = {
    "train/schema.json": [FERRY],
    "train/dialogues_001.json": [ALONE],
    "dev/schema.json": [FERRY, ALARM],
    "dev/dialogues_001.json": [DIALOGUE],
    "dev/dialogues_002.json": [DIALOGUE | {"services": ["Clock_1", "Ferries_1"]}],
    "sgd_x/data/v1/dev/schema.json": [],
    "sgd_x/data/v1/dev/dialogues_001.json": [DIALOGUE],
}


def pack(path, files=FILES):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, entries in files.items():
            archive.writestr(f"sgd-master/{name}", json.dumps(entries, indent=1))
    return path


@pytest.fixture
def archive(tmp_path):
    return pack(tmp_path / "sgd.zip")


@pytest.fixture
def dialogue(archive):
    return next(read_dialogues(archive, ["dev"]))


def updates(*turns):
    """Build updates from each turn's (key, value, evidence)."""
    state, made = {}, []
    for number, moves in enumerate(turns):
        changes = [Change(*key, state.get(key), new, "user", 1, at, 1) for key, new, at in moves]
        state |= {key: new for key, new, _ in moves}
        made.append(Update(number, nest(state), changes, [], [], "", {}))
    return made


PORT, TIME, RIDERS = (("Ferries_1", name) for name in ("port", "sailing_time", "riders"))
RING = "Clock_1", "ring"
RIGHT = (
    [(PORT, "oban", Evidence(0, "user", 3, 7)), (TIME, "18:00", Evidence(0, "user", 11, 29))],
    [(RIDERS, "2", Evidence(1, "system", 0, 3))],
    [(RING, "18:00", Evidence(2, source=TIME))],
)


def test_a_service_is_a_domain_whose_slots_have_kinds():
    domain = read_schema([FERRY]).domains["Ferries_1"]
    assert {name: (s.kind, s.values) for name, s in domain.slots.items()} == {
        "port": ("name", []),
        "sailing_time": ("time", []),
        "riders": ("count", ["1", "2", "3"]),
        "has_cabin": ("closed", ["True", "False"]),
    }
    assert domain.slots["port"].description == "Where the boat goes"
    assert domain.requests == ["has_cabin", "fare"]


def test_a_state_keeps_other_services_and_a_values_wording(dialogue):
    first, second, third = dialogue.turns
    assert first.state == {PORT: "Oban", TIME: "six in the evening"}
    assert third.state == first.state | {RIDERS: "2", RING: "6 pm"}
    assert second.requests == (("Ferries_1", "fare"),)
    assert (second.acts["yes"], second.acts["no"], third.acts) == (True, False, {})
    assert third.domains == ("Clock_1",)


def test_dialogues_with_the_same_services_share_a_schema(archive):
    alone, one, other = read_dialogues(archive)
    assert (alone.split, one.split) == ("train", "validation")
    assert list(alone.schema.domains) == ["Ferries_1"]
    assert one.schema is other.schema


def test_the_layout_reads_unpacked_by_folder_or_by_file(archive, tmp_path):
    zipfile.ZipFile(archive).extractall(tmp_path / "out")
    top, expected = tmp_path / "out/sgd-master", list(read_dialogues(archive, ["dev"]))
    for path in (top.parent, top, top / "dev"):
        assert list(read_dialogues(path, ["dev"])) == expected
    assert list(read_dialogues(top / "dev/dialogues_002.json")) == expected[1:]


def test_multiwoz22_has_one_schema_and_a_frame_for_every_service(tmp_path):
    turn = user("To Oban", "Ferries_1", {"port": ["Oban"]})
    idle = {"active_intent": "NONE", "requested_slots": [], "slot_values": {}}
    turn["frames"].append({"service": "Clock_1", "actions": [], "state": idle})
    entry = {"dialogue_id": "A.json", "services": [], "turns": [turn]}
    files = {"schema.json": [FERRY, ALARM], "test/dialogues_001.json": [entry]}
    (read,) = read_dialogues(pack(tmp_path / "woz.zip", files), ["test"])
    assert read.turns[0].frames == {"Ferries_1": {"port": ("Oban",)}}


def test_training_takes_the_train_and_dev_splits(archive):
    data = gather(archive, [], [], "utf-8")
    assert (len(data.corpus), [len(held) for held in data.validation]) == (1, [2])
    schema = choose_schema(data.corpus, read_ontology(archive, "utf-8"), read_schema([ALARM]))
    assert schema.domains == read_schema([FERRY]).domains


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"dev/schema.json": [FERRY]}, r"dialogues_001.json\), line 2: Unknown service 'Clock_1'"),
        ({"dev/schema.json": [FERRY, FERRY]}, "Ferries_1 is defined twice"),
        ({"dev/schema.json": [{"slots": []}]}, "0.service_name"),
        ({"dev/dialogues_002.json": [{"dialogue_id": "a", "turns": []}]}, "line 2: services"),
        ({"dev/dialogues_002.json": DIALOGUE}, "must hold a list"),
    ],
)
def test_a_fault_is_named(tmp_path, change, fault):
    with pytest.raises(JodemError, match=fault):
        list(read_dialogues(pack(tmp_path / "sgd.zip", FILES | change), ["dev"]))


def test_a_missing_split_lists_the_others(archive):
    with pytest.raises(JodemError, match="Choose from: train, validation"):
        list(read_dialogues(archive, ["test"]))


@pytest.mark.parametrize(
    ("names", "text", "act", "label"),
    [
        (["NEGATE", "THANK_YOU"], "No, thanks", "thank", True),
        (["NEGATE", "THANK_YOU"], "No, I'm done", "thank", None),
        (["INFORM"], "Yes, with a cabin", "yes", None),
        (["INFORM"], "With a cabin", "yes", False),
        (["SELECT"], "That suits me", "yes", True),
        (["SELECT", "INFORM_INTENT"], "Okay, find me a bus", "yes", None),
        (["REQUEST_ALTS"], "Keep looking", "another", True),
        (["REQUEST_ALTS", "INFORM"], "Try Monday", "another", None),
    ],
)
def test_an_act_is_labelled_only_where_plan_and_words_agree(names, text, act, label):
    assert user_acts(names, text).get(act) is label


def test_free_values_come_out_as_said_and_categorical_ones_as_listed(dialogue):
    assert as_said(dialogue, updates(*RIGHT))[-1].state == {
        "Ferries_1": {"port": "oban", "sailing_time": "six in the evening", "riders": "2"},
        "Clock_1": {"ring": "six in the evening"},
    }


def test_a_frame_scores_the_product_of_its_slots(dialogue, archive):
    seen = services_of(archive, "train")
    assert score_frames([(dialogue, updates(*RIGHT))], seen)["joint_goal_accuracy"] == 100
    near = [(PORT, "obah", Evidence(0)), RIGHT[0][1]], [(RIDERS, "3", Evidence(1))], RIGHT[2]
    result = score_frames([(dialogue, updates(*near))], seen)
    assert result["joint_goal_accuracy_seen"] == pytest.approx((75 + 0) / 2)
    assert result["joint_goal_accuracy_unseen"] == 100
    assert result["joint_goal_accuracy"] == pytest.approx(175 / 3)


def test_the_corpus_is_fetched(mirror, jodem):
    pack(mirror / CORPORA["sgd"].name)
    result = jodem("data", "fetch", "sgd")
    assert result.status == 0
    assert result.out.strip().endswith("sgd.zip")


def test_convlabs_predictions_file_is_refused(archive, jodem, tmp_path):
    assert "track --json" in jodem("evaluate", archive, "--predictions", tmp_path / "p").refusal()


def test_the_commands_print_and_score_the_words_as_said(archive, jodem, monkeypatch):
    def tracked(dialogues, *_, **__):
        return read_schema([ALARM]), ((dialogue, updates(*RIGHT)) for dialogue in dialogues)

    monkeypatch.setattr("jodem_dst.cli.tracking.tracked", tracked)
    options = archive, "--split", "dev"
    rows = jodem("track", *options, "--json").lines()
    assert rows[0]["state"]["Ferries_1"]["sailing_time"] == "six in the evening"
    result = jodem("evaluate", *options, "--json").json()
    assert result["service_accuracy"] == {"Clock_1": 100, "Ferries_1": 100}
    assert "SGD's rule" in jodem("evaluate", *options).out
    assert "Ferries_1-riders" in jodem("track", *options, "--csv").out.splitlines()[0]
