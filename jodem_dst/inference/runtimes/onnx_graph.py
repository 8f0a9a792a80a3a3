"""An exported graph with its weights, and its sessions on ONNX Runtime."""

import os
import threading
from typing import Any

import numpy as np

from jodem_dst.errors import JodemError
from jodem_dst.model.inputs import GRAPH_INPUTS
from jodem_dst.model.integrity import damaged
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
_THREAD = threading.local()


def work_alone() -> None:
    """Have the calling thread run graphs by itself from now on."""
    _THREAD.threads = 1


class Graph:
    """Call it with the arrays that `GRAPH_INPUTS` names, from any thread."""

    def __init__(self, name: str, data: bytes, weights: Weights) -> None:
        self._inputs = GRAPH_INPUTS[name]
        model = _with_weights(onnx.load_from_string(data), len(self._inputs), weights)
        self._widths = {
            x.name: x.type.tensor_type.shape.dim[-1].dim_value for x in model.graph.input
        }
        self._model = model.SerializeToString()
        self._live_threads = min(usable_cores(), MOST_LIVE_THREADS)
        self._sessions: dict[tuple[int, int], Any] = {}
        self._opening = threading.Lock()

    def width(self, name: str) -> int:
        """Return the last dimension of an input."""
        return int(self._widths[name])

    def __call__(self, *arrays: np.ndarray) -> list[Any]:
        outputs: list[Any] = self._session().run(None, dict(zip(self._inputs, arrays, strict=True)))
        return outputs

    def _session(self) -> Any:
        # A forked process has none of its parent's threads, so it opens its own session.
        threads = getattr(_THREAD, "threads", self._live_threads)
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


def _with_weights(model: onnx.ModelProto, inputs: int, stored: Weights) -> onnx.ModelProto:
    """Turn the inputs that stand for weights, which follow the first `inputs`, into constants."""
    wanted = model.graph.input[inputs:]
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
            raise damaged(stored.path, "the weights do not fit the config")
        model.graph.initializer.append(
            onnx.numpy_helper.from_array(weights[entry.name], entry.name)
        )
    del model.graph.input[inputs:]
    return model
