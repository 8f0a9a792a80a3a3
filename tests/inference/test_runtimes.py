"""Each fast path against the fp32 network, and the network's own switches."""

import shutil
import sys
from itertools import islice

import numpy as np
import pytest
import torch

from jodem_dst import JodemError, Tracker
from jodem_dst.data.dialogues import Turn
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_dst.data.readers import read_dialogues
from jodem_dst.data.schemas import read_schema
from jodem_dst.inference.predictor import Predictor
from jodem_dst.inference.runtimes import find_device
from jodem_dst.inference.runtimes.cuda import CudaRuntime, captured
from jodem_dst.inference.runtimes.torch import TorchRuntime
from jodem_dst.inference.tracking import track_all
from jodem_dst.model.config import find_config
from jodem_dst.model.descriptions import schema_texts
from jodem_dst.model.inputs import Role
from jodem_dst.model.scores import DescribedScores
from jodem_dst.model.weights import quantise
from jodem_dst.training.build import build
from tests.tiny import PIZZERIA

GRAPH = "graph.onnx"
TURNS = [Turn("a small pizza " * (n % 4) + "with ham", "fine " * (n % 3)) for n in range(12)]
SWITCHES = [
    ("default", {}),
    ("default", {"heads": "described"}),
    ("paper", {}),
    ("paper", {"attention": "self"}),
    ("paper", {"attention": "none"}),
    ("paper", {"carry_domain": False}),
]


def random_network(toy, name, **switches):
    config = find_config(str(toy / f"{name}.json"))
    config = config.model_copy(update={"network": config.network.model_copy(update=switches)})
    torch.manual_seed(0)
    network, tokenize = build(config, multiwoz_schema(), None)
    return network.eval(), tokenize


def opened(kind, network, tokenize):
    """With few enough slots that all are active, random weights cannot reorder them by a hair."""
    if not network.config.is_described:
        return kind(network)
    schema = read_schema(PIZZERIA)
    texts, index = schema_texts(schema)
    return kind(network).with_schema([tokenize.description(text) for text in texts], index)


def by_slot(scores):
    if not isinstance(scores, DescribedScores):
        return scores
    order = scores.active.argsort()
    return [scores.relevance, scores.acts, *(score[order] for score in scores[1:-1])]


def assert_close(turns, others, tolerance=2e-3):
    for scores, other in zip(map(by_slot, turns), map(by_slot, others), strict=True):
        for ours, theirs in zip(scores, other, strict=True):
            np.testing.assert_allclose(ours.clip(-100), theirs.clip(-100), atol=tolerance)


@pytest.mark.parametrize(("name", "switches"), SWITCHES)
def test_live_bulk_and_padded_steps_give_the_same_scores(toy, name, switches):
    network, tokenize = random_network(toy, name, **switches)
    chunks = tokenize.conversation(TURNS)
    eager = opened(TorchRuntime, network, tokenize)
    live = list(eager.steps(chunks))
    assert_close(live, eager.score_all([chunks[:2], chunks, []])[1])
    assert_close(live, opened(CudaRuntime, network, tokenize).steps(chunks))
    half = opened(CudaRuntime, network.half(), tokenize)
    assert_close(live, half.steps(chunks), 0.1)
    assert_close(live, half.score_all([chunks])[0], 0.1)


@pytest.mark.parametrize("carry_domain", [True, False])
def test_gamma_scales_the_domain_logits_by_the_last_turns_distribution(toy, carry_domain):
    network, tokenize = random_network(toy, "paper", carry_domain=carry_domain)
    first, second = TorchRuntime(network).steps(tokenize.conversation([TURNS[0]] * 2))
    gamma = 1 + torch.tensor(first.domain).softmax(0).numpy() * carry_domain
    np.testing.assert_allclose(second.domain, gamma * first.domain, atol=1e-5)


@pytest.mark.parametrize(("attention", "reads_system"), [("user", False), ("memory", True)])
def test_equation_3_lets_tokens_attend_to_the_users_alone(toy, attention, reads_system):
    network, _ = random_network(toy, "paper", attention=attention)
    role = torch.tensor([[Role.CLS, Role.SYSTEM, Role.SYSTEM, Role.USER, Role.USER]])
    hidden, past = torch.randn(1, 5, 32), network.no_past(1)

    def summary(changed_token):
        moved = hidden + (torch.arange(5) == changed_token)[:, None] * torch.linspace(-2, 2, 32)
        return network.contextualise(moved, torch.zeros_like(role), role, 1, past)[0][0, 0]

    assert not torch.allclose(summary(-1), summary(3), atol=1e-4)
    assert torch.allclose(summary(-1), summary(1), atol=1e-4) != reads_system


def test_bulk_and_live_states_agree_in_fp32_and_int8_is_close(data, tracker, fp32):
    dialogues = list(islice(read_dialogues(data("multiwoz24/data.zip"), ["validation"]), 40))
    exact, fast = (
        [u for _, us in track_all(t.predictor, dialogues) for u in us] for t in (fp32, tracker)
    )
    live = []
    for recorded in dialogues[:12]:
        dialogue = fp32.start()
        live += [dialogue.update(turn.user, turn.system).state for turn in recorded.turns]
    assert live == [update.state for update in exact[: len(live)]]
    moves = [[[(c.slot, c.new) for c in u.changes] for u in side] for side in (exact, fast)]
    assert np.mean([a == b for a, b in zip(*moves, strict=True)]) > 0.97


def test_quantised_weights_cannot_saturate_without_vnni():
    matrix = np.random.default_rng(0).normal(size=(8, 64)).astype(np.float32)
    whole, scale = quantise(matrix)
    assert 2 * 255 * int(np.abs(whole).max()) < 2**15
    assert (np.abs(whole * scale - matrix) <= scale * 0.501).all()


def test_a_damaged_graph_is_rebuilt_once_and_outside_the_folder(toy_model, tmp_path, capsys):
    folder = shutil.copytree(toy_model, tmp_path / "model")
    damaged = (folder / GRAPH).read_bytes().replace(b"Softmax", b"Softmix")
    (folder / GRAPH).write_bytes(damaged)
    for _ in range(2):
        update = Tracker.load(folder, "cpu").start().update("a large pizza")
        assert update.state == {"order": {"size": "large"}}
    assert capsys.readouterr().err.count("Rebuilding") == 1
    assert (folder / GRAPH).read_bytes() == damaged


def test_an_absent_runtime_is_an_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.delitem(sys.modules, "jodem_dst.inference.runtimes.onnx", raising=False)
    monkeypatch.delitem(sys.modules, "jodem_dst.inference.runtimes.onnx_graph", raising=False)
    with pytest.raises(JodemError, match="pip install onnx"):
        Tracker.load(device="cpu")


def test_cuda_without_a_gpu_is_an_error_and_auto_takes_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(JodemError, match="no such GPU"):
        Tracker.load(device="cuda")
    assert type(Tracker.load().predictor.runtime).__name__.endswith("OnnxRuntime")


def test_running_out_of_gpu_memory_names_the_batch_size(toy):
    def run_out(*_):
        raise torch.OutOfMemoryError

    network, tokenize = random_network(toy, "default")
    network.encoder.register_forward_pre_hook(run_out)
    with pytest.raises(JodemError, match="--batch-size"):
        TorchRuntime(network).score_all([tokenize.conversation(TURNS)])


def test_half_precision_gives_the_same_states():
    """The CUDA path, but for the capture, can run on a CPU."""
    half, full = (Tracker.load(device="cpu", precision="fp32") for _ in range(2))
    old = half.predictor
    half.predictor = Predictor(old.config, old.tokenize, CudaRuntime(old.runtime.network.half()))
    texts = ["A cheap guesthouse in the north.", "And a train to Ely on Monday."]
    dialogues = half.start(), full.start()
    for text in texts:
        ours, theirs = (dialogue.update(text).state for dialogue in dialogues)
        assert ours == theirs
    [updates] = half.track([[{"speaker": "user", "utterance": texts[0]}]])
    assert updates[0].state == {"hotel": theirs["hotel"]}


def test_auto_leaves_a_gpu_that_torch_has_no_kernels_for(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    with pytest.warns(UserWarning, match="Using the CPU"):
        assert find_device("auto") == "cpu"


def test_a_failed_capture_leaves_the_eager_step(monkeypatch):
    def fail():
        raise RuntimeError("operation not permitted when stream is capturing")

    monkeypatch.setattr(torch.cuda, "Stream", fail)
    with pytest.warns(UserWarning, match="No CUDA graph"):
        assert captured(list) is list


@pytest.mark.parametrize("heads", ["query", "described"])
def test_every_attention_mask_has_the_layout_that_fused_kernels_take(toy, heads, monkeypatch):
    network, tokenize = random_network(toy, "default", heads=heads)
    attend, strides = torch.nn.functional.scaled_dot_product_attention, set()

    def spy(query, key, value, attn_mask, **options):
        strides.add(attn_mask.stride(-1))
        return attend(query, key, value, attn_mask, **options)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", spy)
    opened(TorchRuntime, network, tokenize).score_all([tokenize.conversation(TURNS)])
    assert strides == {1}
