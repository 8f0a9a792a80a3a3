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
from jodem_dst.inference.runtimes.cuda import CudaRuntime
from jodem_dst.inference.runtimes.torch import TorchRuntime
from jodem_dst.inference.tracking import track_all
from jodem_dst.model.config import find_config
from jodem_dst.model.folder import GRAPH
from jodem_dst.model.weights import quantise
from jodem_dst.training.build import build

TURNS = [Turn("a small pizza " * (n % 4) + "with ham", "fine " * (n % 3)) for n in range(12)]
SWITCHES = [
    ("default", {}),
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


def assert_close(turns, others, tolerance=2e-3):
    for scores, other in zip(turns, others, strict=True):
        for ours, theirs in zip(scores, other, strict=True):
            np.testing.assert_allclose(ours.clip(-100), theirs.clip(-100), atol=tolerance)


@pytest.mark.parametrize(("name", "switches"), SWITCHES)
def test_live_bulk_and_padded_steps_give_the_same_scores(toy, name, switches):
    network, tokenize = random_network(toy, name, **switches)
    chunks = tokenize.conversation(TURNS)
    live = list(TorchRuntime(network).steps(chunks))
    assert_close(live, TorchRuntime(network).score_all([chunks[:2], chunks, []])[1])
    assert_close(live, CudaRuntime(network).steps(chunks))
    half = CudaRuntime(network.half())
    assert_close(live, half.steps(chunks), 0.1)
    assert_close(live, half.score_all([chunks])[0], 0.1)


@pytest.mark.parametrize("carry_domain", [True, False])
def test_gamma_scales_the_domain_logits_by_the_last_turns_distribution(toy, carry_domain):
    network, tokenize = random_network(toy, "paper", carry_domain=carry_domain)
    first, second = TorchRuntime(network).steps(tokenize.conversation([TURNS[0]] * 2))
    gamma = 1 + torch.tensor(first.domain).softmax(0).numpy() * carry_domain
    np.testing.assert_allclose(second.domain, gamma * first.domain, atol=1e-5)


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
    with pytest.raises(JodemError, match="pip install onnx"):
        Tracker.load(device="cpu")


def test_cuda_without_a_gpu_is_an_error_and_auto_takes_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(JodemError, match="no such GPU"):
        Tracker.load(device="cuda")
    assert type(Tracker.load().predictor.runtime).__name__ == "OnnxRuntime"


def test_running_out_of_gpu_memory_names_the_batch_size(toy):
    def run_out(*_):
        raise torch.OutOfMemoryError

    network, tokenize = random_network(toy, "default")
    network.register_forward_pre_hook(run_out)
    with pytest.raises(JodemError, match="--batch-size"):
        TorchRuntime(network).score_all([tokenize.conversation(TURNS)])


def test_half_precision_gives_the_same_states():
    """The CUDA path, but for the capture, can run on a CPU."""
    half, full = (Tracker.load(device="cpu", precision="fp32") for _ in range(2))
    half.predictor.runtime = CudaRuntime(half.predictor.runtime.network.half())
    texts = ["A cheap guesthouse in the north.", "And a train to Ely on Monday."]
    dialogues = half.start(), full.start()
    for text in texts:
        ours, theirs = (dialogue.update(text).state for dialogue in dialogues)
        assert ours == theirs
    [updates] = half.track([[{"speaker": "user", "utterance": texts[0]}]])
    assert updates[0].state == {"hotel": theirs["hotel"]}
