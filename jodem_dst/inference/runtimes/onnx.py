"""The network in 8 bits on ONNX Runtime. It starts without importing torch."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from jodem_dst.errors import JodemError
from jodem_dst.inference.decoding import Floats
from jodem_dst.inference.runtimes.base import Memory, Runtime
from jodem_dst.model.folder import WEIGHTS, Folder, damaged
from jodem_dst.model.inputs import GRAPH_INPUTS, Chunk
from jodem_dst.model.onnx_cache import find_graph
from jodem_dst.model.scores import Scores
from jodem_dst.model.weights import Weights
from jodem_dst.utils.cpu import usable_cores

try:
    import onnx
    import onnxruntime
except ImportError as error:
    raise JodemError(
        f"The int8 runtime is absent ({error}). "
        "Run `pip install onnx onnxruntime`, or choose the precision fp32."
    ) from None

MOST_LIVE_THREADS = 4
"""One turn is too little work to share among more."""
_SLOWER = ["SkipLayerNormFusion"]
"""The fused kernel takes several times as long as the two that it replaces."""


class OnnxRuntime(Runtime):
    """Activations are scaled for each turn alone, so bulk and live results are the same."""

    def __init__(self, folder: Folder) -> None:
        super().__init__(folder.config.network.window)
        model = _with_weights(onnx.load_from_string(find_graph(folder)), folder)
        width = (
            model.graph.input[GRAPH_INPUTS.index("cache")].type.tensor_type.shape.dim[2].dim_value
        )
        self._model = model.SerializeToString()
        self._no_cache = np.zeros((1, 0, width), np.float32)
        self._no_domain = np.zeros(len(folder.config.slot_schema.domains), np.float32)
        self._sessions: dict[tuple[int, int], Any] = {}
        self._opening, self._thread = threading.Lock(), threading.local()
        self._cores = usable_cores()
        self.batch_size = 64 * self._cores

    def score(self, chunk: Chunk, memory: Memory) -> tuple[Scores[Floats], Floats]:
        domain = self._no_domain if memory.domain is None else memory.domain
        arrays = (
            np.array([[chunk.ids], [chunk.roles]]),
            np.concatenate([self._no_cache, *memory.caches], 1),
            memory.tokens(),
            domain[None],
        )
        *scores, cache = self._session().run(None, dict(zip(GRAPH_INPUTS, arrays, strict=True)))
        return Scores(*scores), cache

    def score_all(self, dialogues: Sequence[Sequence[Chunk]]) -> Iterator[list[Scores[Floats]]]:
        """A dialogue for each core is quicker than all cores on each turn."""

        def work_alone() -> None:
            self._thread.threads = 1

        with ThreadPoolExecutor(self._cores, initializer=work_alone) as pool:
            # The caller decodes each dialogue while the later ones are still being scored.
            yield from pool.map(lambda chunks: list(self.steps(chunks)), dialogues)

    def _session(self) -> Any:
        # A forked process has none of its parent's threads, so it opens its own session.
        threads = getattr(self._thread, "threads", min(self._cores, MOST_LIVE_THREADS))
        key = os.getpid(), threads
        with self._opening:
            if key not in self._sessions:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = threads
                options.log_severity_level = 3
                options.enable_mem_pattern = False  # It keeps a plan for every length it sees.
                options.add_session_config_entry("session.force_spinning_stop", "1")
                self._sessions[key] = onnxruntime.InferenceSession(
                    self._model, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER
                )
        return self._sessions[key]


def _with_weights(model: onnx.ModelProto, folder: Folder) -> onnx.ModelProto:
    """Turn the inputs that stand for weights into constants."""
    stored, wanted = Weights(folder.path / WEIGHTS), model.graph.input[len(GRAPH_INPUTS) :]
    weights: dict[str, np.ndarray] = {}
    for entry in (entry for entry in wanted if entry.name in stored.names):
        if entry.type.tensor_type.elem_type == onnx.TensorProto.INT8:
            scale = entry.name.removesuffix("weight") + "scale"
            weights[entry.name], weights[scale] = stored.in_8_bits(entry.name)
        else:
            weights[entry.name] = stored.in_floats(entry.name)
    for entry in wanted:
        shape = tuple(size.dim_value for size in entry.type.tensor_type.shape.dim)
        if entry.name not in weights or weights[entry.name].shape != shape:
            raise damaged(folder.path / WEIGHTS, "the weights do not fit the config")
        model.graph.initializer.append(
            onnx.numpy_helper.from_array(weights[entry.name], entry.name)
        )
    del model.graph.input[len(GRAPH_INPUTS) :]
    return model
