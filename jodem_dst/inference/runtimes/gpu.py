"""The right to use the GPU, which one thread of the process has at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

_LOCK = threading.RLock()
_KERNELS = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""cuDNN's attention builds a plan for every new shape, and flash attention takes no mask."""


@contextmanager
def exclusive(device: torch.device, *, even_on_cpu: bool = False) -> Iterator[None]:
    """PyTorch allows one graph capture in a process, and no other CUDA work meanwhile."""
    if device.type == "cuda":
        with _LOCK, torch.cuda.device(device), sdpa_kernel(_KERNELS):
            yield
    elif even_on_cpu:
        with _LOCK:
            yield
    else:
        yield


def has_kernels() -> bool:
    """Say whether this build of torch can compute on the default GPU, by trying."""
    try:
        with _LOCK:
            return bool(torch.ones(1, device="cuda").add(1).item() == 2)
    except RuntimeError:
        return False
