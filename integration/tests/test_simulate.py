import json
from importlib.metadata import version
from pathlib import Path

import pytest

from jodem_dst.data.readers import read_dialogues
from jodem_pipelines import simulate
from jodem_pipelines.setup import install
from jodem_pipelines.simulation import run as simulation
from jodem_pipelines.simulation.outcomes import summarise, wilson
from jodem_pipelines.simulation.setups import Setup, unseen_wording


@pytest.mark.parametrize(
    ("user", "policy"),
    [("templates", "rule"), ("noisy", "rule"), ("human", "rule"), ("templates", "mle")],
)
def test_every_user_and_policy_mostly_succeeds(jodem, user, policy):
    options = "--user", user, "--policy", policy, "--wording", "validation"
    result = jodem("simulate", "--dialogues", 12, "--json", *options).json()
    low, high = result["intervals"]["success"]
    assert low < result["success"] <= high
    assert result["success"] > 60
    assert result["crashes"] == []
    templated = result["template_share"]
    assert templated < 20 if user == "human" else templated == 100
    assert result["joint_goal_accuracy_with_offers"] >= result["joint_goal_accuracy"]
    assert result["convlab_version"] == version("convlab")
    assert list(Path().iterdir()) == []


def test_a_seed_fixes_the_result_whatever_the_processes():
    alone = simulate(8, seed=3, user="noisy")
    assert alone == simulate(8, seed=3, user="noisy", processes=2)
    assert alone["turns"] != simulate(8, seed=4, user="noisy")["turns"]


def test_the_oracle_is_right_and_gets_the_same_goals():
    ours, oracle = (list(simulation.play(Setup(tracker=t), 6, 0, 1)) for t in ("jodem", "oracle"))
    assert [outcome.goal for outcome in ours] == [outcome.goal for outcome in oracle]
    assert summarise(oracle)["joint_goal_accuracy"] == 100


def test_convlabs_rule_tracker_is_given_acts_and_leaves_no_log(jodem):
    result = jodem(
        "simulate", "--dialogues=12", "--json", "--tracker=convlab.dst.rule.multiwoz.RuleDST"
    )
    assert result.json()["success"] > 80
    assert "true acts" in result.err
    assert list(Path().iterdir()) == []


def test_a_policy_is_taken_by_its_class_path():
    named, by_path = (
        simulate(2, tracker="oracle", policy=name) for name in ("rule", "jodem_pipelines.RuleBot")
    )
    assert by_path == named | {"policy": "jodem_pipelines.RuleBot"}


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "describes no policy"),
        ('{"vectorizer_sys": {"v": {}}}', "vectorizer_sys.v.class_path"),
        ('{"policy_sys": {"p": {"class_path": "no.Such"}}}', "Unknown class_path"),
    ],
)
def test_a_bad_config_names_its_fault(jodem, config, cause):
    Path("c.json").write_text(config, encoding="utf-8-sig")
    assert cause in jodem("simulate", "--tracker=oracle", "--policy=c.json").refusal()


def test_a_crash_counts_as_a_failure_and_is_reported(jodem):
    Path("brittle.py").write_text(
        "from jodem_dst.convlab import JoDeMDST\n"
        "class Brittle(JoDeMDST):\n"
        "    def update(self, text): print('noise'); raise KeyError('<b>')\n"
    )
    options = "--tracker=brittle.Brittle", "--report=r.html"
    result = jodem("simulate", "--dialogues=2", "--json", *options).json()
    assert (result["success"], len(result["crashes"])) == (0, 2)
    assert "crashed with KeyError: &#39;&lt;b&gt;" in Path("r.html").read_text()


def test_ctrl_c_prints_the_figures_so_far(jodem, monkeypatch):
    one, budget = simulation._one, iter(range(3))

    def until_interrupted(*arguments):
        if next(budget, None) is None:
            raise KeyboardInterrupt
        return one(*arguments)

    monkeypatch.setattr(simulation, "_one", until_interrupted)
    result = jodem("simulate", "--tracker=oracle", "--json")
    assert (result.status, json.loads(result.out)["dialogues"]) == (130, 3)


def test_the_interval_is_wilsons():
    assert wilson(92, 100) == pytest.approx((85.00, 95.89), abs=0.01)
    assert (wilson(0, 12)[0], wilson(12, 12)[1]) == (0, 100)


def test_human_wording_is_not_in_the_training_split():
    wording = unseen_wording("validation")
    training = read_dialogues(install.require_convlab(), ["train"])
    seen = {wording.skeleton(turn.user) for dialogue in training for turn in dialogue.turns}
    kept = [" ".join(s.parts[::2]) for group in wording.sentences.values() for s in group]
    assert len(kept) > 1000
    assert seen.isdisjoint(map(wording.skeleton, kept))


@pytest.mark.parametrize(
    ("option", "choices"),
    [
        ("--user=robot", "templates, noisy, human"),
        ("--policy=ppo", "rule, mle"),
        ("--policy=no.such.Policy", "rule, mle, a ConvLab config"),
        ("--policy=pathlib.Path", "not a policy"),
        ("--policy=absent.json", "Cannot read absent.json"),
        ("--tracker=trade", "jodem, oracle"),
        ("--tracker=no.such.DST", "jodem, oracle"),
        ("--report=absent/r.html", "does not exist"),
    ],
)
def test_an_unknown_choice_lists_the_valid_ones(jodem, option, choices):
    assert choices in jodem("simulate", option).refusal()


def test_a_model_of_another_schema_is_refused(jodem, toy_model):
    assert "other slots" in jodem("simulate", "--model", toy_model).refusal()
