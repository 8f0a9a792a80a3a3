"""Ways to run the one network, and the choice between them."""

import ctypes
import sys
import warnings
from importlib.util import find_spec

from jodem_dst.errors import JodemError, unknown
from jodem_dst.inference.runtimes.base import Runtime
from jodem_dst.model.folder import Folder

PRECISIONS = ("auto", "int8", "fp16", "fp32")


def has_cuda() -> bool:
    """Ask torch only if there is a driver, because importing torch takes seconds."""
    if "torch" not in sys.modules:
        try:
            ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        except OSError:
            return False
        if not find_spec("torch"):  # A tracking-only install.
            return False
    import torch

    return torch.cuda.is_available()


def _has_kernels() -> bool:
    from jodem_dst.inference.runtimes.gpu import has_kernels

    if not (works := has_kernels()):
        warnings.warn("This build of torch cannot run on the GPU. Using the CPU.", stacklevel=2)
    return works


def find_device(device: str) -> str:
    """Resolve `auto`, and raise for a device that is not there."""
    if device == "auto":
        return "cuda" if has_cuda() and _has_kernels() else "cpu"
    if device == "cpu":
        return device
    kind, _, index = device.partition(":")
    if kind != "cuda" or not (index or "0").isdecimal():
        raise unknown("device", device, ["auto", "cpu", "cuda", "cuda:N"])
    if has_cuda():
        import torch

        if int(index or 0) < torch.cuda.device_count():
            return device
    raise JodemError(
        f"The device {device!r} was asked for, but torch finds no such GPU. "
        "Use the device 'cpu' or 'auto', or install a CUDA build of torch and its driver."
    )


def open_runtime(folder: Folder, device: str, precision: str) -> Runtime:
    """Load a model. By default it runs in 8 bits on a CPU, and in half precision on CUDA."""
    if precision not in PRECISIONS:
        raise unknown("precision", precision, PRECISIONS)
    device = find_device("cpu" if (device, precision) == ("auto", "int8") else str(device))
    fastest = "int8" if device == "cpu" else "fp16"
    if precision not in ("auto", "fp32", fastest):
        raise JodemError(
            f"The precision {precision} does not run on {device}. Use {fastest} or fp32."
        )
    if precision != "fp32" and device == "cpu":
        from jodem_dst.inference.runtimes.onnx import DescribedOnnxRuntime, OnnxRuntime

        return (DescribedOnnxRuntime if folder.config.network.is_described else OnnxRuntime)(folder)
    import torch

    from jodem_dst.inference.runtimes.cuda import CudaRuntime
    from jodem_dst.inference.runtimes.gpu import exclusive
    from jodem_dst.inference.runtimes.torch import TorchRuntime
    from jodem_dst.model.loading import load_network

    network = load_network(folder)
    with exclusive(torch.device(device)):
        network.to(device)
        return TorchRuntime(network) if precision == "fp32" else CudaRuntime(network.half())
