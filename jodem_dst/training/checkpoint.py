"""A run's progress in one safetensors file, which is replaced whole or not at all."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from jodem_dst.errors import JodemError
from jodem_dst.utils.files import atomic_path

FORMAT = "1"


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    fingerprint: str
    """Identifies the data and settings, so that one run never goes on from another's weights."""

    def save(self, step: int, network: torch.nn.Module, optimizer: torch.optim.Optimizer) -> None:
        tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
        header = {"format": FORMAT, "fingerprint": self.fingerprint, "step": str(step)}
        with atomic_path(self.path) as temporary:
            save_file(tensors, temporary, header)

    def restore(self, network: torch.nn.Module, optimizer: torch.optim.Optimizer) -> int:
        """Return the number of steps already taken."""
        if not self.path.exists():
            return 0
        try:
            with safe_open(self.path, "pt") as file:
                header = file.metadata() or {}
        except SafetensorError:
            raise JodemError(f"{self.path} is damaged. Delete it to start afresh.") from None
        if (header.get("format"), header.get("fingerprint")) != (FORMAT, self.fingerprint):
            raise JodemError(
                f"{self.path} is from a run with other data or settings. "
                "Repeat that run's command to go on, or delete the file to start afresh."
            )
        weights, saved = {}, optimizer.state_dict()
        for name, value in load_file(self.path).items():
            owner, _, rest = name.partition("/")
            if owner == "network":
                weights[rest] = value
            else:
                index, _, field = rest.partition("/")
                saved["state"].setdefault(int(index), {})[field] = value
        network.load_state_dict(weights)
        optimizer.load_state_dict(saved)
        return int(header["step"])

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
